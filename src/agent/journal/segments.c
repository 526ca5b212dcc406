#include "agent/journal/segments.h"

#include "agent/core/session_state.h"
#include "agent/journal/launcher_socket.h"
#include "control/launch.h"
#include "record/retention.h"
#include "record/ring_recovery.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/resource.h>

enum {
    SMALLEST_SEGMENT = 4096,
    SEGMENTS_PER_CAP = 8,
    WRITE_BYTES = 64 * 1024,
    ONE_EVENT = 0, // in place of WRITE_BYTES
    KEPT_BUFFER_BYTES = 256 * 1024,
    SEND_MS = 100,
    SIZE_BITS = 32
};

// Changes whenever earlier definitions cannot be relied on: a new segment, a failed write.
// Definitions outlast a session, and so does this.
static uint64_t epoch = 1;

struct segments *segments_new(const struct journal_settings *settings,
                              const struct record_process *process, const struct ring *ring)
{
    struct segments *segments = calloc(1, sizeof *segments);
    if (!segments)
        return NULL;
    uint64_t cap = settings->max_bytes < LEAST_MAX_BYTES ? LEAST_MAX_BYTES : settings->max_bytes;
    uint64_t segment_bytes =
        settings->segment_bytes < SMALLEST_SEGMENT ? SMALLEST_SEGMENT : settings->segment_bytes;
    if (segment_bytes > cap / SEGMENTS_PER_CAP)
        segment_bytes = cap / SEGMENTS_PER_CAP;
    segments->ring = ring;
    segments->process = *process;
    segments->segment_bytes = segment_bytes;
    // This leaves room for the open segment to grow, and for one more until it is trimmed.
    segments->trimmed_bytes = cap - 2 * segment_bytes;
    buffer_append_text(&segments->recording, settings->directory);
    (void)buffer_text(&segments->recording);
    if (writer_init(&segments->writer, settings->directory, process->pid,
                    process->started_unix_ns) &&
        !segments->recording.failed)
        return segments;
    segments_free(segments);
    return NULL;
}

void segments_free(struct segments *segments)
{
    writer_free(&segments->writer);
    buffer_free(&segments->recording);
    buffer_free(&segments->out);
    checkpoint_state_clear(&segments->checkpoint_state);
    free(segments);
}

static void publish_progress(struct segments *segments)
{
    segments->progress.segment = segments->writer.segment;
    segments->progress.segment_size = segments->writer.size;
    ring_publish_progress(segments->ring, &segments->progress);
}

static void send_loss(struct segments *segments)
{
    if (segments->loss_unsent)
        segments->loss_unsent = !launcher_socket_send((struct trouble_message){
            .kind = TROUBLE_WRITING,
            .error = (uint32_t)segments->loss.error,
            .lost_compilations = segments->loss.compilations,
            .lost_other_records = segments->loss.other_records,
        });
}

static void report_losses(struct segments *segments, bool is_last_chance)
{
    const struct ring_header *header = segments->ring->header;
    const struct ring_progress *progress = &segments->progress;
    struct record_loss loss = {
        .time_ns = session_now(),
        .compilations = progress->lost_compilations + header->dropped_compilations,
        .other_records = progress->lost_other_records + header->dropped_other_records,
        .error = progress->error ? progress->error : header->drop_error};
    if (loss.compilations != segments->loss.compilations ||
        loss.other_records != segments->loss.other_records) {
        segments->loss = loss;
        segments->loss_unwritten = segments->loss_unsent = true;
        (void)writer_store_status(&segments->writer, &loss);
    }
    send_loss(segments);
    // The socket holds only a few messages, so it may be full for a moment.
    for (int waited = 0; is_last_chance && segments->loss_unsent && waited < SEND_MS; waited++) {
        (void)poll(NULL, 0, 1);
        send_loss(segments);
    }
}

// Stacks need functions, which need images: the recursion is three deep.
// NOLINTNEXTLINE(misc-no-recursion)
static void put_definition(struct segments *segments, struct definition *definition)
{
    if (!definition || definition->written_in == epoch)
        return;
    for (size_t i = 0; i < definition->need_count; i++)
        put_definition(segments, definition->needs[i]);
    buffer_append_span(&segments->out, definition->encoded);
    definition->written_in = epoch;
}

// The descriptor is checked at the last moment, because the program may close it and reuse its
// number at any time.
static int write_out(struct segments *segments)
{
    int error = ENOMEM;
    if (!segments->out.failed)
        error = writer_is_intact(&segments->writer)
                    ? writer_append(&segments->writer, buffer_span(&segments->out))
                    : EBADF;
    if (segments->out.capacity > KEPT_BUFFER_BYTES)
        buffer_free(&segments->out);
    return error;
}

// A segment is sound without a checkpoint. So none is written if it would take more than half of
// the process's limit on the size of a file.
static void write_checkpoint(struct segments *segments)
{
    buffer_clear(&segments->out);
    for (const struct map_slot *slot = NULL;
         (slot = map_next(&segments->checkpoint_state.definitions, slot));)
        put_definition(segments, slot->pointer);
    checkpoint_state_encode(&segments->checkpoint_state, &segments->out);
    struct rlimit limit;
    bool fits = getrlimit(RLIMIT_FSIZE, &limit) != 0 || segments->out.size <= limit.rlim_cur / 2;
    if (!fits || write_out(segments))
        epoch++;
}

static int make_folder(struct segments *segments)
{
    struct writer *writer = &segments->writer;
    if (writer->folder_made)
        return 0;
    int error = writer_make_folder(writer);
    struct process_id process = {segments->process.pid, segments->process.started_unix_ns};
    if (!error)
        ring_file_write(segments->ring, process, (const char *)writer->folder.data);
    return error;
}

static int start_segment(struct segments *segments)
{
    struct record opening = {.type = RECORD_PROCESS, .process = segments->process};
    opening.process.segment = segments->writer.segment + 1;
    buffer_clear(&segments->out);
    record_encode(&opening, &segments->out);
    int error = segments->out.failed ? ENOMEM : make_folder(segments);
    if (!error)
        error = writer_start_segment(&segments->writer, buffer_span(&segments->out));
    if (error)
        return error;
    epoch++;
    if (segments->writer.segment > 1)
        write_checkpoint(segments);
    segments->new_segments++;
    segments->opening_bytes = segments->writer.size;
    segments->loss_unwritten = segments->loss.error != 0;
    publish_progress(segments);
    return 0;
}

// A segment takes at least as many bytes of records as it opened with, so that large checkpoints
// never make up more than half of what is written.
static uint64_t room_in_segment(const struct segments *segments)
{
    uint64_t opening = segments->opening_bytes;
    uint64_t full =
        opening + (opening > segments->segment_bytes ? opening : segments->segment_bytes);
    return full > segments->writer.size ? full - segments->writer.size : 0;
}

static void note_body(struct segments *segments, const struct batch *batch, uint64_t hash,
                      struct span encoded)
{
    struct map_slot *slot = map_insert(&segments->bodies, hash);
    if (slot)
        slot->number = (uint64_t)(encoded.data - batch->records.data) << SIZE_BITS | encoded.size;
}

static void put_body(struct segments *segments, const struct batch *batch, uint64_t hash)
{
    uint64_t *recent = &segments->recent_bodies[hash % SEGMENT_RECENT_BODIES];
    const struct map_slot *slot =
        *recent == hash + epoch ? NULL : map_find(&segments->bodies, hash);
    if (!slot)
        return;
    buffer_append(&segments->out, batch->records.data + (slot->number >> SIZE_BITS),
                  (uint32_t)slot->number);
    *recent = hash + epoch;
}

static struct journal_needs needs_of(const struct segments *segments, const struct record *record)
{
    struct journal_needs needs = {0};
    uint64_t ids[RECORD_MOST_REFERENCES];
    record_references(record, ids);
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        needs.definitions[i] = map_get(&segments->definitions, ids[i]);
    return needs;
}

static void put_event(struct segments *segments, const struct batch *batch,
                      const struct record *record, struct span encoded)
{
    struct journal_needs needs = needs_of(segments, record);
    for (size_t i = 0; i < COUNT_OF(needs.definitions); i++)
        put_definition(segments, needs.definitions[i]);
    if (record->type == RECORD_COMPILATION)
        put_body(segments, batch, record->compilation.body);
    buffer_append_span(&segments->out, encoded);
}

// Fills `out` from the start of `rest`, up to the first event that takes it past `most_bytes`.
// Returns how much of `rest` that was.
static size_t put_records(struct segments *segments, const struct batch *batch, struct span rest,
                          uint64_t most_bytes)
{
    const uint8_t *start = rest.data;
    buffer_clear(&segments->out);
    if (segments->loss_unwritten)
        record_encode(&(struct record){.type = RECORD_LOSS, .loss = segments->loss},
                      &segments->out);
    struct record record;
    for (const uint8_t *at = start; record_take(&rest, &record); at = rest.data) {
        struct span encoded = {at, (size_t)(rest.data - at)};
        // An image may come without an event, for the sake of stacks that were recorded earlier.
        if (record.type == RECORD_IMAGE)
            put_definition(segments, map_get(&segments->definitions, record.image.id));
        if (record.type == RECORD_BODY)
            note_body(segments, batch, record.body.hash, encoded);
        if (!record_is_among(&record, RING_EVENTS))
            continue;
        put_event(segments, batch, &record, encoded);
        if (segments->out.failed || segments->out.size >= most_bytes)
            break;
    }
    return (size_t)(rest.data - start);
}

static int try_writing(struct segments *segments, const struct batch *batch, struct span rest,
                       uint64_t most_bytes, size_t *taken)
{
    int error = segments->writer.descriptor < 0 ? start_segment(segments) : 0;
    // If the next segment cannot be started, this one grows, which is better than losing records.
    if (!error && !room_in_segment(segments))
        (void)start_segment(segments);
    uint64_t room = room_in_segment(segments);
    *taken = put_records(segments, batch, rest, room && room < most_bytes ? room : most_bytes);
    if (!error)
        error = write_out(segments);
    if (error)
        epoch++;
    else
        segments->loss_unwritten = false;
    return error;
}

// Call it after the write. The write may start a segment, whose checkpoint must not include the
// records that follow it. Returns how many compilations there were.
static uint64_t account_for(struct segments *segments, struct span records, int error)
{
    uint64_t events = 0;
    uint64_t compilations = 0;
    for (struct record record; record_take(&records, &record);) {
        if (!record_is_among(&record, RING_EVENTS))
            continue;
        struct journal_needs needs = needs_of(segments, &record);
        checkpoint_state_apply(&segments->checkpoint_state, &record, &needs);
        events++;
        compilations += counts_as_compilation(&record);
    }
    segments->progress.events += events;
    if (error) {
        segments->progress.lost_compilations += compilations;
        segments->progress.lost_other_records += events - compilations;
        segments->progress.error = (uint64_t)error;
    }
    publish_progress(segments);
    return compilations;
}

static void trim_after(struct segments *segments, unsigned new_segments)
{
    if (segments->new_segments < new_segments)
        return;
    segments->new_segments = 0;
    retention_enforce((const char *)segments->recording.data, segments->trimmed_bytes);
}

// After a failure the events go one by one, so that all are written that can be. Returns how many
// compilations there were.
static uint64_t write_records(struct segments *segments, const struct batch *batch)
{
    uint64_t compilations = 0;
    uint64_t most_bytes = WRITE_BYTES;
    for (struct span rest = batch->records; rest.size;) {
        size_t taken = 0;
        int error = try_writing(segments, batch, rest, most_bytes, &taken);
        if (error && most_bytes != ONE_EVENT) {
            most_bytes = ONE_EVENT;
            continue;
        }
        bool has_records = segments->writer.size > segments->opening_bytes;
        if (error == EBADF || (error == EFBIG && has_records && start_segment(segments) == 0))
            error = try_writing(segments, batch, rest, ONE_EVENT, &taken);
        if (!taken)
            break;
        compilations += account_for(segments, (struct span){rest.data, taken}, error);
        rest = (struct span){rest.data + taken, rest.size - taken};
        trim_after(segments, 2);
    }
    return compilations;
}

void segments_write(struct segments *segments, const struct batch *batch)
{
    for (struct definition *definition = batch->definitions; definition;
         definition = definition->next_queued[batch->half])
        (void)map_put(&segments->definitions, definition->id, definition);
    struct ring_progress *progress = &segments->progress;
    uint64_t end = progress->events + batch->events;
    uint64_t compilations = write_records(segments, batch);
    // Only something else that wrote into the ring can make its records unreadable.
    if (progress->events < end) {
        uint64_t unread =
            batch->compilations > compilations ? batch->compilations - compilations : 0;
        progress->lost_compilations += unread;
        progress->lost_other_records += end - progress->events - unread;
        progress->error = EIO;
        progress->events = end;
        publish_progress(segments);
    }
    report_losses(segments, batch->ends_recording);
    map_free(&segments->definitions);
    map_free(&segments->bodies);
    trim_after(segments, 1);
}
