#include "agent/probes/probe_progress.h"

#include "agent/core/session_state.h"
#include "agent/journal/journal.h"
#include "agent/probes/rejit.h"

#define PROGRESS_GAP_NS (250 * NS_PER_MS)

struct progress {
    struct record_probe_set record;
    uint64_t next_ns;
};

static void write_progress(void *context, uint64_t done, uint64_t total)
{
    struct progress *progress = context;
    struct record_probe_set *record = &progress->record;
    record->time_ns = session_now();
    if (record->time_ns < progress->next_ns && done < total)
        return;
    progress->next_ns = record->time_ns + PROGRESS_GAP_NS;
    record->done = done;
    record->total = total;
    journal_write(&(struct record){.type = RECORD_PROBE_SET, .probe_set = *record}, NULL);
}

void probes_apply_with_progress(uint64_t set, bool is_removing)
{
    struct progress progress = {{.set = set, .is_removing = is_removing},
                                session_now() + PROGRESS_GAP_NS};
    rejit_apply(write_progress, &progress);
    if (progress.record.done < progress.record.total)
        write_progress(&progress, progress.record.total, progress.record.total);
}
