#include "export/clickhouse_follow.h"

#include "analysis/read/tail.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>

enum {
    ROUND_MS = 1000,
    BATCH_BYTES = 1024 * 1024
};

// After a stop is asked for, the rows that are already recorded may be sent for this long.
#define GRACE_NS (2 * NS_PER_SECOND)

struct follow {
    struct clickhouse_sink sink; // first, so that row_done can cast its address to the whole
    uint64_t deadline_ns;        // 0 until a stop is noticed
    bool has_given_up;
};

struct followed_process {
    struct view_filter filter; // first, because the tail passes its address as the state
    struct reducer reducer;
    struct clickhouse_rows rows;
};

static bool is_out_of_time(struct follow *follow)
{
    if (!*follow->sink.job->stop)
        return false;
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    if (!follow->deadline_ns)
        follow->deadline_ns = now_ns + GRACE_NS;
    return now_ns > follow->deadline_ns;
}

// Waits one round at most, and is false if none of `events` came. With no events it just sleeps,
// but still notices when the reader has gone.
static bool await_output(struct output *output, short events)
{
    struct pollfd watch = {.fd = output->file.descriptor, .events = events};
    if (poll(&watch, 1, ROUND_MS) > 0 && watch.revents & (POLLERR | POLLHUP | POLLNVAL))
        output->failure = watch.revents & POLLNVAL ? EBADF : EPIPE;
    return !output->failure && watch.revents & events;
}

// A pipe with room takes PIPE_BUF bytes without waiting, so a stalled reader cannot delay a stop.
static struct span next_piece(struct span rest)
{
    if (rest.size <= PIPE_BUF)
        return rest;
    const uint8_t *end = memrchr(rest.data, '\n', PIPE_BUF);
    return (struct span){rest.data, end ? (size_t)(end + 1 - rest.data) : PIPE_BUF};
}

static bool can_go_on(const struct follow *follow)
{
    return !follow->sink.job->output->failure && !follow->has_given_up;
}

static void send_batch(struct follow *follow)
{
    struct output *output = follow->sink.job->output;
    if (output->pending.size)
        buffer_append_u8(&output->pending, '\n');
    if (output->pending.failed)
        output->failure = ENOMEM;
    if (output->is_appending) // a file never stalls, and takes back a batch that fails
        (void)output_flush(output);
    struct span rest = buffer_span(&output->pending);
    for (bool is_mid_line = false; rest.size && can_go_on(follow);) {
        bool has_room = await_output(output, POLLOUT);
        follow->has_given_up = is_out_of_time(follow) && !(has_room && is_mid_line);
        if (!has_room || follow->has_given_up)
            continue;
        struct span piece = next_piece(rest);
        output->failure = descriptor_write_whole(output->file.descriptor, piece);
        is_mid_line = piece.data[piece.size - 1] != '\n';
        rest = (struct span){rest.data + piece.size, rest.size - piece.size};
    }
    buffer_truncate(&output->pending, 0);
}

static enum reduction row_done(struct clickhouse_sink *sink)
{
    struct follow *follow = (struct follow *)sink;
    const struct buffer *pending = &sink->job->output->pending;
    sink->job->rows++;
    if (pending->size >= BATCH_BYTES || pending->failed)
        send_batch(follow);
    return can_go_on(follow) ? REDUCE_MORE : REDUCE_ENOUGH;
}

static struct reducer open_process(void *context, const struct survey *survey)
{
    struct clickhouse_sink *sink = context;
    struct followed_process *process = malloc(sizeof *process);
    if (!process)
        return (struct reducer){0};
    process->rows = (struct clickhouse_rows){.sink = sink, .survey = survey};
    process->reducer = clickhouse_rows_reducer(&process->rows);
    process->filter = (struct view_filter){&sink->job->view, &process->reducer, 1};
    return view_filter_reducer(&process->filter);
}

static enum reduction review_process(void *state, const struct event *event)
{
    struct followed_process *process = state;
    return clickhouse_rows_review(&process->rows, event);
}

static void close_process(void *state)
{
    struct followed_process *process = state;
    clickhouse_rows_free(&process->rows);
    free(process);
}

bool clickhouse_follow(struct export_job *job, const struct selection *whole_time, json_t *labels,
                       struct error *error)
{
    struct follow follow = {.sink = {job, labels, row_done}};
    struct tail tail = {
        .path = job->view.recording->path,
        .selection = *whole_time,
        .survey = &job->view.survey,
        .context = &follow.sink,
        .open = open_process,
        .review = review_process,
        .close = close_process,
    };
    bool done = true;
    while (done && can_go_on(&follow) && !is_out_of_time(&follow)) {
        bool is_last = *job->stop;
        done = tail_read(&tail, error);
        send_batch(&follow);
        if (is_last && !tail.is_behind)
            break;
        if (done && can_go_on(&follow) && !tail.is_behind && !*job->stop)
            (void)await_output(job->output, 0);
    }
    tail_close(&tail);
    // Ctrl-C ends the whole pipeline, and may reach the reader first. A broken pipe is then no
    // error.
    if (*job->stop && job->output->failure == EPIPE)
        job->output->failure = 0;
    return done;
}
