#include "analysis/audit/audit_follower.h"

#include "analysis/audit/audit_reducer.h"
#include "analysis/common/liveness.h"
#include "analysis/read/process_reader.h"
#include "base/hash.h"

#include <stdlib.h>

enum {
    // A process that is starting or changing segments briefly seems not to run. So it counts as
    // ended only when it has seemed so in this many reads in a row.
    QUIET_READS_TO_END = 5
};

struct followed {
    struct process_reader reader;
    struct audit_reader facts;
    unsigned quiet_reads;
    bool is_watched; // the follower saw the process start or run
};

static void followed_free(struct followed *followed)
{
    if (!followed)
        return;
    audit_reader_free(&followed->facts);
    process_reader_close(&followed->reader);
    free(followed);
}

static struct followed *followed_new(struct audit_follower *follower,
                                     const struct recorded_process *process)
{
    struct followed *followed = calloc(1, sizeof *followed);
    if (!followed)
        return NULL;
    followed->facts.audit = follower->audit;
    followed->is_watched = follower->has_read;
    if (process_reader_open(&followed->reader, process, &follower->selection, CURSOR_KEEP_BODIES))
        return followed;
    followed_free(followed);
    return NULL;
}

// Opens a reader for each process that is new. A process that has ended stays in the map with a
// NULL pointer, so that it is not taken for a new one.
static bool adopt_new_processes(struct audit_follower *follower, struct error *error)
{
    struct recording recording;
    if (!recording_reopen(&recording, follower->path, &follower->checked_folders, error))
        return false;
    survey_note_recording(follower->survey, &recording);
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
    struct reducer reducers[2] = {audit_reducer(&followed->facts)};
    if (follower->extra)
        reducers[1] = *follower->extra;
    struct process_reader *reader = &followed->reader;
    // Ask before reading. If the process has ended by now, the reading is sure to see all that it
    // wrote.
    followed->quiet_reads = liveness_is_running(&reader->process) ? 0 : followed->quiet_reads + 1;
    followed->is_watched |= !followed->quiet_reads;
    reader->summary->was_running = !has_ended(followed);
    enum reduction result = has_ended(followed)
                                ? process_reader_drain(reader, reducers, COUNT_OF(reducers))
                                : process_reader_poll(reader, reducers, COUNT_OF(reducers), NULL);
    audit_gaps_review_process(&follower->audit->gaps, reader->summary, reader->cursor,
                              followed->is_watched);
    process_reader_note_asides(reader, follower->survey);
    follower->read_anything |= reader->summary->described;
    return result == REDUCE_MORE;
}

bool audit_follower_read(struct audit_follower *follower, struct error *error)
{
    if (!adopt_new_processes(follower, error))
        return false;
    follower->has_read = true;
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
    map_free(&follower->checked_folders);
}
