#include "agent/probes/probe_progress.h"

#include "agent/core/session_state.h"
#include "agent/journal/journal.h"
#include "agent/probes/rejit.h"

#define PROGRESS_GAP_NS (250 * NS_PER_MS)

struct progress {
    struct record_probe_set record;
    uint64_t next_ns;
    uint64_t begun_ns, longest_ns;
    bool is_late;
};

static void write_progress(struct progress *progress, uint64_t done, uint64_t total)
{
    struct record_probe_set *record = &progress->record;
    record->time_ns = session_now();
    if (record->time_ns < progress->next_ns && done < total)
        return;
    progress->next_ns = record->time_ns + PROGRESS_GAP_NS;
    record->done = done;
    record->total = total;
    journal_write(&(struct record){.type = RECORD_PROBE_SET, .probe_set = *record}, NULL);
}

static bool follow(void *context, uint64_t done, uint64_t total)
{
    struct progress *progress = context;
    write_progress(progress, done, total);
    progress->is_late =
        progress->longest_ns && session_now() - progress->begun_ns >= progress->longest_ns;
    return !progress->is_late;
}

bool probes_apply_with_progress(uint64_t set, bool is_removing, uint64_t longest_ns)
{
    uint64_t now = session_now();
    struct progress progress = {
        {.set = set, .is_removing = is_removing}, now + PROGRESS_GAP_NS, now, longest_ns, false};
    rejit_apply(follow, &progress);
    if (progress.record.done < progress.record.total)
        write_progress(&progress, progress.record.total, progress.record.total);
    return !progress.is_late;
}
