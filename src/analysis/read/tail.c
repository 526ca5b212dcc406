#include "analysis/read/tail.h"

#include "analysis/common/liveness.h"
#include "analysis/read/process_reader.h"
#include "base/hash.h"

#include <stdlib.h>

enum {
    RECORDS_PER_TURN = 10000,
    // A missing lock does not prove that a process has ended: it holds none between two segments,
    // and a copy of its folder has none. So it must also have been silent for this long.
    SILENT_SECONDS_TO_END = 60,
    ROUNDS_PER_RECHECK = 30, // how often the files of retired processes are checked for growth
    MOST_WARNINGS = 100
};

struct reading {
    struct process_reader reader;
    struct reducer reducer;
};

struct followed {
    struct reading *reading; // NULL while the process is retired
    uint64_t mark;           // of the process's extent when it was retired
    uint64_t listed_round;   // the last round in which the recording held the process
};

static void reading_close(struct tail *tail, struct reading *reading)
{
    if (!reading)
        return;
    if (reading->reducer.state)
        tail->close(reading->reducer.state);
    process_reader_close(&reading->reader);
    free(reading);
}

static struct reading *reading_open(struct tail *tail, const struct recorded_process *process)
{
    struct reading *reading = calloc(1, sizeof *reading);
    if (!reading)
        return NULL;
    if (process_reader_open(&reading->reader, process, &tail->selection, CURSOR_SKIP_BODIES))
        reading->reducer = tail->open(tail->context, &reading->reader.survey);
    if (reading->reducer.state)
        return reading;
    reading_close(tail, reading);
    return NULL;
}

static bool seems_ended(const struct reading *reading, struct extent extent)
{
    const struct process_summary *summary = reading->reader.summary;
    return summary->orderly_exit || summary->detached ||
           time(NULL) - extent.modified > SILENT_SECONDS_TO_END;
}

static enum reduction retire(struct tail *tail, struct followed *followed)
{
    struct reading *reading = followed->reading;
    struct process_reader *reader = &reading->reader;
    enum reduction result = process_reader_drain(reader, &reading->reducer, 1);
    struct event event = process_reader_event(reader);
    if (result == REDUCE_MORE)
        result = reading->reducer.end_process(reading->reducer.state, &event);
    struct cursor_health health = cursor_health(reader->cursor);
    survey_end_process(&reader->survey, reader->summary, &health);
    for (const struct warning *warning = reader->survey.warnings;
         warning && tail->warnings < MOST_WARNINGS; warning = warning->next, tail->warnings++)
        survey_warn(tail->survey, "%s", warning->text);
    reading_close(tail, reading);
    followed->reading = NULL;
    return result;
}

static enum reduction take_turn(struct tail *tail, struct followed *followed)
{
    struct reading *reading = followed->reading;
    // Ask before reading. If the process has ended by now, the reading is sure to see all that it
    // wrote.
    bool is_running = liveness_is_running(&reading->reader.process);
    struct extent extent =
        is_running ? (struct extent){0} : liveness_extent(&reading->reader.process);
    size_t allowance = RECORDS_PER_TURN;
    enum reduction result = process_reader_poll(&reading->reader, &reading->reducer, 1, &allowance);
    if (result != REDUCE_MORE)
        return result;
    process_reader_note_asides(&reading->reader, tail->survey);
    if (!allowance) {
        tail->is_behind = true;
    } else if (!is_running && seems_ended(reading, extent)) {
        followed->mark = extent.mark;
        return retire(tail, followed);
    }
    struct event event = process_reader_event(&reading->reader);
    return allowance < RECORDS_PER_TURN ? tail->review(reading->reducer.state, &event)
                                        : REDUCE_MORE;
}

static enum reduction visit(struct tail *tail, const struct recorded_process *process)
{
    uint64_t key = hash_key(span_of(process->folder), 0);
    struct followed *followed = map_get(&tail->processes, key);
    bool is_new = !followed;
    if (is_new &&
        !((followed = calloc(1, sizeof *followed)) && map_put(&tail->processes, key, followed))) {
        free(followed);
        return REDUCE_OUT_OF_MEMORY;
    }
    followed->listed_round = tail->rounds;
    if (!followed->reading) {
        if (!is_new &&
            (tail->rounds % ROUNDS_PER_RECHECK || liveness_extent(process).mark == followed->mark))
            return REDUCE_MORE;
        followed->reading = reading_open(tail, process);
    }
    return followed->reading ? take_turn(tail, followed) : REDUCE_OUT_OF_MEMORY;
}

// Forgets the processes whose folders are gone, as when the size cap removes them. The rest of a
// segment that is already open can still be read, so each is retired first.
static enum reduction forget_removed(struct tail *tail)
{
    enum reduction result = REDUCE_MORE;
    struct map_slot *slot = NULL;
    while (result == REDUCE_MORE && (slot = map_next(&tail->processes, slot))) {
        struct followed *followed = slot->pointer;
        if (followed->listed_round == tail->rounds)
            continue;
        if (followed->reading)
            result = retire(tail, followed);
        free(map_remove(&tail->processes, slot->key));
        // Empty this cache too, or it would grow for as long as processes come and go.
        map_free(&tail->checked_folders);
        tail->checked_folders = (struct map){0};
        slot = NULL; // a removal invalidates the slots, so start again
    }
    return result;
}

bool tail_read(struct tail *tail, struct error *error)
{
    struct recording recording;
    if (!recording_reopen(&recording, tail->path, &tail->checked_folders, error))
        return false;
    survey_note_recording(tail->survey, &recording);
    tail->rounds++;
    tail->is_behind = false;
    enum reduction result = REDUCE_MORE;
    for (size_t i = 0; result == REDUCE_MORE && i < recording.process_count; i++)
        if (selection_has_pid(&tail->selection, recording.processes[i].pid))
            result = visit(tail, &recording.processes[i]);
    recording_close(&recording);
    if (result == REDUCE_MORE)
        result = forget_removed(tail);
    return result != REDUCE_OUT_OF_MEMORY || error_out_of_memory(error);
}

void tail_close(struct tail *tail)
{
    for (struct map_slot *slot = NULL; (slot = map_next(&tail->processes, slot));)
        reading_close(tail, ((struct followed *)slot->pointer)->reading);
    map_free_with_values(&tail->processes);
    map_free(&tail->checked_folders);
}
