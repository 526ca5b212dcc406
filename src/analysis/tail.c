#include "analysis/tail.h"

#include "analysis/audit_gaps.h"
#include "base/clock.h"
#include "base/hash.h"
#include "record/folder.h"
#include "record/layout.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    RECORDS_PER_TURN = 10000,
    // A missing lock proves little: a process holds none between segments, nor does a copy.
    SILENT_SECONDS_TO_END = 60,
    ROUNDS_PER_SECOND_LOOK = 30,
    MOST_WARNINGS = 100
};

struct reading {
    struct recorded_process process;
    struct survey survey;
    struct reducer reducer;
    struct cursor *cursor;
    struct sites *sites;
};

// How far a process's files go.
struct extent {
    uint64_t mark; // changes when they grow
    time_t modified;
};

struct tailed {
    struct reading *reading; // NULL while it is let go
    uint64_t mark;           // as of then
    uint64_t listed_round;
};

static struct extent extent_of(const struct recorded_process *process)
{
    struct buffer numbers = {0};
    uint64_t newest = 0;
    if (folder_list_segments(process->folder, 0, &numbers) == 0 && numbers.size)
        memcpy(&newest, numbers.data + numbers.size - sizeof newest, sizeof newest);
    buffer_free(&numbers);
    char name[32];
    (void)snprintf(name, sizeof name, SEGMENT_FILE_FORMAT, (unsigned long long)newest);
    struct stat status = {.st_mtime = (time_t)(process->started_unix_ns / NS_PER_SECOND)};
    int file = folder_open_file(process->folder, name);
    if (file >= 0) {
        (void)fstat(file, &status);
        (void)close(file);
    }
    return (struct extent){hash_pair(newest, (uint64_t)status.st_size), status.st_mtime};
}

static void reading_close(struct tail *tail, struct reading *reading)
{
    if (!reading)
        return;
    if (reading->reducer.state)
        tail->close(reading->reducer.state);
    sites_close(reading->sites);
    cursor_close(reading->cursor);
    survey_free(&reading->survey);
    free(reading->process.folder);
    free(reading);
}

static struct reading *reading_open(struct tail *tail, const struct recorded_process *process)
{
    struct reading *reading = calloc(1, sizeof *reading);
    if (!reading)
        return NULL;
    reading->process = *process;
    reading->process.folder = strdup(process->folder);
    reading->cursor = cursor_open(process->folder, CURSOR_SKIP_BODIES);
    reading->reducer = tail->open(tail->context, &reading->survey);
    if (reading->process.folder && reading->cursor && reading->reducer.state &&
        survey_begin_process(&reading->survey, process))
        reading->sites = sites_open(&reading->process, reading->cursor, &tail->selection);
    if (reading->sites)
        return reading;
    reading_close(tail, reading);
    return NULL;
}

static bool seems_ended(const struct reading *reading, struct extent extent)
{
    const struct process_summary *summary = reading->survey.processes;
    return summary->orderly_exit || summary->detached ||
           time(NULL) - extent.modified > SILENT_SECONDS_TO_END;
}

static enum reduction feed(struct tail *tail, struct reading *reading, size_t most, size_t *count,
                           bool (*next)(struct cursor *, struct record *))
{
    const struct pass pass = {
        .selection = tail->selection, .reducers = &reading->reducer, .reducer_count = 1};
    struct record record;
    struct event event = {&reading->process, reading->cursor, reading->sites, .record = &record};
    enum reduction result = REDUCE_MORE;
    for (; result == REDUCE_MORE && *count < most && next(reading->cursor, &record); ++*count)
        result = pass_feed(&pass, &reading->survey, reading->survey.processes, &event);
    bool failed = reading->survey.out_of_memory || cursor_health(reading->cursor).out_of_memory;
    return failed ? REDUCE_OUT_OF_MEMORY : result;
}

static struct event event_of(const struct reading *reading)
{
    return (struct event){&reading->process, reading->cursor, reading->sites,
                          .time_ns = reading->survey.processes->end_ns};
}

static enum reduction let_go(struct tail *tail, struct tailed *tailed)
{
    struct reading *reading = tailed->reading;
    size_t count = 0;
    enum reduction result = feed(tail, reading, SIZE_MAX, &count, cursor_next);
    struct event event = event_of(reading);
    if (result == REDUCE_MORE)
        result = reading->reducer.end_process(reading->reducer.state, &event);
    struct cursor_health health = cursor_health(reading->cursor);
    survey_end_process(&reading->survey, reading->survey.processes, &health);
    for (const struct warning *warning = reading->survey.warnings;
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
    bool is_running = audit_process_is_running(&reading->process);
    struct extent extent = is_running ? (struct extent){0} : extent_of(&reading->process);
    size_t count = 0;
    enum reduction result = feed(tail, reading, RECORDS_PER_TURN, &count, cursor_poll);
    if (result != REDUCE_MORE)
        return result;
    if (count == RECORDS_PER_TURN) {
        tail->is_behind = true;
    } else if (!is_running && seems_ended(reading, extent)) {
        tailed->mark = extent.mark;
        return let_go(tail, tailed);
    }
    struct event event = event_of(reading);
    return count ? tail->review(reading->reducer.state, &event) : REDUCE_MORE;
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
        if (!is_new &&
            (tail->rounds % ROUNDS_PER_SECOND_LOOK || extent_of(process).mark == tailed->mark))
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
        slot = NULL;
    }
    return result;
}

bool tail_read(struct tail *tail, struct error *error)
{
    struct recording recording;
    if (!recording_open(&recording, tail->path, error))
        return false;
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
}
