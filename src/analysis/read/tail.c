#include "analysis/read/tail.h"

#include "analysis/common/liveness.h"
#include "analysis/read/process_reader.h"
#include "base/hash.h"

#include <stdlib.h>

enum {
    RECORDS_PER_TURN = 10000,
    // A missing lock proves little: a process holds none between segments, and copying drops it.
    SILENT_SECONDS_TO_END = 60,
    ROUNDS_PER_SECOND_LOOK = 30,
    MOST_WARNINGS = 100
};

struct reading {
    struct process_reader reader;
    struct reducer reducer;
};

struct tailed {
    struct reading *reading; // NULL while it is let go
    uint64_t mark;           // as of then
    uint64_t listed_round;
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

static enum reduction let_go(struct tail *tail, struct tailed *tailed)
{
    struct reading *reading = tailed->reading;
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
    tailed->reading = NULL;
    return result;
}

static enum reduction take_turn(struct tail *tail, struct tailed *tailed)
{
    struct reading *reading = tailed->reading;
    // Asked first, so that all that an ended process wrote is read.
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
        tailed->mark = extent.mark;
        return let_go(tail, tailed);
    }
    struct event event = process_reader_event(&reading->reader);
    return allowance < RECORDS_PER_TURN ? tail->review(reading->reducer.state, &event)
                                        : REDUCE_MORE;
}

static enum reduction visit(struct tail *tail, const struct recorded_process *process)
{
    uint64_t key = hash_key(span_of(process->folder), 0);
    struct tailed *tailed = map_get(&tail->processes, key);
    bool is_new = !tailed;
    if (is_new &&
        !((tailed = calloc(1, sizeof *tailed)) && map_put(&tail->processes, key, tailed))) {
        free(tailed);
        return REDUCE_OUT_OF_MEMORY;
    }
    tailed->listed_round = tail->rounds;
    if (!tailed->reading) {
        if (!is_new && (tail->rounds % ROUNDS_PER_SECOND_LOOK ||
                        liveness_extent(process).mark == tailed->mark))
            return REDUCE_MORE;
        tailed->reading = reading_open(tail, process);
    }
    return tailed->reading ? take_turn(tail, tailed) : REDUCE_OUT_OF_MEMORY;
}

// The size cap removes processes. What is left of an open segment can still be read.
static enum reduction forget_removed(struct tail *tail)
{
    enum reduction result = REDUCE_MORE;
    struct map_slot *slot = NULL;
    while (result == REDUCE_MORE && (slot = map_next(&tail->processes, slot))) {
        struct tailed *tailed = slot->pointer;
        if (tailed->listed_round == tail->rounds)
            continue;
        if (tailed->reading)
            result = let_go(tail, tailed);
        free(map_remove(&tail->processes, slot->key));
        // Or it would grow for as long as processes come and go.
        map_free(&tail->checked_folders);
        tail->checked_folders = (struct map){0};
        slot = NULL;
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
        reading_close(tail, ((struct tailed *)slot->pointer)->reading);
    map_free_with_values(&tail->processes);
    map_free(&tail->checked_folders);
}
