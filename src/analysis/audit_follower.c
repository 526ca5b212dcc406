#include "analysis/audit_follower.h"

#include "analysis/audit_reducer.h"
#include "base/hash.h"

#include <stdlib.h>

enum {
    // For a moment, a process that is starting or changing segments holds no lock.
    QUIET_READS_TO_END = 5
};

struct followed {
    struct recorded_process process;
    struct survey survey;
    struct process_summary *summary;
    struct audit_reader reader;
    struct cursor *cursor;
    struct sites *sites;
    unsigned quiet_reads;
};

static void followed_free(struct followed *followed)
{
    if (!followed)
        return;
    sites_close(followed->sites);
    cursor_close(followed->cursor);
    audit_reader_free(&followed->reader);
    survey_free(&followed->survey);
    free(followed->process.folder);
    free(followed);
}

static struct followed *followed_new(struct audit_follower *follower,
                                     const struct recorded_process *process)
{
    struct followed *followed = calloc(1, sizeof *followed);
    if (!followed)
        return NULL;
    followed->process = *process;
    followed->process.folder = strdup(process->folder);
    followed->reader.audit = follower->audit;
    followed->summary = survey_begin_process(&followed->survey, process);
    followed->cursor = cursor_open(process->folder, CURSOR_KEEP_BODIES);
    if (followed->process.folder && followed->summary && followed->cursor)
        followed->sites = sites_open(&followed->process, followed->cursor, &follower->selection);
    if (followed->sites)
        return followed;
    followed_free(followed);
    return NULL;
}

// A process that has ended keeps its slot, without a pointer.
static bool adopt_new_processes(struct audit_follower *follower, struct error *error)
{
    struct recording recording;
    if (!recording_open(&recording, follower->path, error))
        return false;
    audit_gaps_review_recording(&follower->audit->gaps, &recording);
    bool done = true;
    for (size_t i = 0; done && i < recording.process_count; i++) {
        const struct recorded_process *process = &recording.processes[i];
        uint64_t key = hash_key(span_of(process->folder), 0);
        if (!selection_has_pid(&follower->selection, process->pid) ||
            map_find(&follower->processes, key))
            continue;
        struct followed *followed = followed_new(follower, process);
        done = followed && map_put(&follower->processes, key, followed);
        if (!done)
            followed_free(followed);
    }
    recording_close(&recording);
    return done || error_out_of_memory(error);
}

static bool has_ended(const struct followed *followed)
{
    return followed->quiet_reads >= QUIET_READS_TO_END;
}

static bool followed_read(struct audit_follower *follower, struct followed *followed)
{
    struct reducer reducers[2] = {audit_reducer(&followed->reader)};
    if (follower->extra)
        reducers[1] = *follower->extra;
    struct pass pass = {.selection = follower->selection,
                        .reducers = reducers,
                        .reducer_count = COUNT_OF(reducers)};
    // Asked first, so that all that an ended process wrote is read.
    followed->quiet_reads =
        audit_process_is_running(&followed->process) ? 0 : followed->quiet_reads + 1;

    struct record record;
    struct event event = {&followed->process, followed->cursor, followed->sites, .record = &record};
    enum reduction result = REDUCE_MORE;
    while (result == REDUCE_MORE &&
           (has_ended(followed) ? cursor_next : cursor_poll)(followed->cursor, &record))
        result = pass_feed(&pass, &followed->survey, followed->summary, &event);
    audit_gaps_review_process(&follower->audit->gaps, followed->summary, followed->cursor,
                              !has_ended(followed));
    follower->read_anything |= followed->summary->described;
    return result == REDUCE_MORE && !followed->survey.out_of_memory &&
           !cursor_health(followed->cursor).out_of_memory;
}

bool audit_follower_read(struct audit_follower *follower, struct error *error)
{
    if (!adopt_new_processes(follower, error))
        return false;
    follower->running = 0;
    for (struct map_slot *slot = NULL; (slot = map_next(&follower->processes, slot));) {
        if (!slot->pointer)
            continue;
        if (!followed_read(follower, slot->pointer))
            return error_out_of_memory(error);
        if (has_ended(slot->pointer)) {
            followed_free(slot->pointer);
            slot->pointer = NULL;
        } else {
            follower->running++;
        }
    }
    return true;
}

void audit_follower_close(struct audit_follower *follower)
{
    for (struct map_slot *slot = NULL; (slot = map_next(&follower->processes, slot));)
        followed_free(slot->pointer);
    map_free(&follower->processes);
}
