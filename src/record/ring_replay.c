#include "record/ring_replay.h"

#include "base/files.h"
#include "os/files.h"
#include "record/layout.h"
#include "record/scanner.h"
#include "record/writer.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum {
    FILE_MODE = 0600,
    NAME_SIZE = 48,
    LARGEST_ERRNO = 4095
};

// A private copy of the ring, which nobody can change between a check and its use.
struct contents {
    struct process_id process;
    struct ring_progress progress;
    struct record_loss loss;
    uint64_t first_events[2]; // the older batch comes first
    struct buffer batches[2];
};

struct last_segment {
    struct scanner scanner; // stands after the last whole record
    uint64_t later_events;  // written after the writer last noted its progress
};

static bool copy_contents(const struct ring *ring, struct contents *copy)
{
    const struct ring_header *header = ring->header;
    copy->process = header->process;
    uint64_t taken = header->events_taken;
    copy->progress = header->progress[header->current_progress % COUNT_OF(header->progress)];
    copy->loss = (struct record_loss){
        .compilations = copy->progress.lost_compilations + header->dropped_compilations,
        .other_records = copy->progress.lost_other_records + header->dropped_other_records,
        .error = copy->progress.error ? copy->progress.error : header->drop_error};
    size_t older = header->halves[1].first_event < header->halves[0].first_event;
    for (size_t i = 0; i < COUNT_OF(copy->batches); i++) {
        uint64_t size = header->halves[older ^ i].size;
        if (size > ring->half_bytes)
            return false;
        copy->first_events[i] = header->halves[older ^ i].first_event;
        buffer_append(&copy->batches[i], ring->halves[older ^ i], size);
    }
    // A process that had stopped answering may have gone on meanwhile, and reused a half.
    atomic_thread_fence(memory_order_acquire);
    bool is_consistent = header->events_taken == taken;
    for (size_t i = 0; i < COUNT_OF(copy->batches); i++)
        is_consistent &= header->halves[older ^ i].first_event == copy->first_events[i];
    return is_consistent && !copy->batches[0].failed && !copy->batches[1].failed &&
           copy->loss.error <= LARGEST_ERRNO;
}

static const char *segment_name(uint64_t number, char name[NAME_SIZE])
{
    (void)snprintf(name, NAME_SIZE, SEGMENT_FILE_FORMAT, (unsigned long long)number);
    return name;
}

static int open_segment(int folder, uint64_t number, int flags)
{
    char name[NAME_SIZE];
    struct stat status;
    bool exists =
        file_describe_at(folder, segment_name(number, name), AT_SYMLINK_NOFOLLOW, &status);
    if (exists && !S_ISREG(status.st_mode))
        return -1;
    flags |= O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY;
    return file_above_standard_streams(openat(folder, name, flags, FILE_MODE));
}

static bool is_opening(const struct record *record, uint64_t segment, struct process_id process)
{
    return record->type == RECORD_PROCESS && record->process.segment == segment &&
           process_id_equals(
               (struct process_id){record->process.pid, record->process.started_unix_ns}, process);
}

// Reads the segment to its end. False unless it is this process's and a record ends at
// `known_size`, which is 0 if the writer had noted nothing of this segment.
static bool scan(struct last_segment *last, const struct contents *contents, uint64_t number,
                 uint64_t known_size)
{
    struct scanner *scanner = &last->scanner;
    struct record record;
    if (!scanner_next(scanner, &record) || !is_opening(&record, number, contents->process))
        return false;
    bool is_past = !known_size || scanner->position == known_size;
    while (scanner_next(scanner, &record)) {
        last->later_events += is_past && record_is_among(&record, RING_EVENTS);
        is_past |= scanner->position == known_size;
    }
    return is_past && scanner->is_open;
}

// The disk was blocked from the start, so the first batch is still in the ring.
static bool start_first_segment(const struct contents *contents, int folder)
{
    struct buffer start = {0};
    for (size_t i = 0; i < COUNT_OF(contents->batches) && !start.size; i++) {
        struct span batch = buffer_span(&contents->batches[i]);
        struct record record;
        if (record_take(&batch, &record) && is_opening(&record, 1, contents->process)) {
            buffer_append_text(&start, SEGMENT_MAGIC);
            buffer_append_u32(&start, FORMAT_VERSION);
            record_encode(&record, &start);
        }
    }
    int file = start.size && !start.failed ? open_segment(folder, 1, O_CREAT | O_EXCL) : -1;
    bool is_written = file >= 0 && writer_write_at(file, buffer_span(&start), 0) == 0;
    if (file >= 0)
        (void)close(file);
    buffer_free(&start);
    return is_written;
}

static bool scan_file(struct last_segment *last, const struct contents *contents, int folder,
                      uint64_t number, uint64_t known_size)
{
    int file = open_segment(folder, number, 0);
    scanner_stop(&last->scanner);
    if (file < 0)
        return false;
    scanner_start(&last->scanner, file);
    return scan(last, contents, number, known_size);
}

static bool find_last_segment(struct last_segment *last, const struct contents *contents,
                              int folder)
{
    // The writer may have died while it began the next segment.
    uint64_t noted = contents->progress.segment;
    if (scan_file(last, contents, folder, noted + 1, 0))
        return true;
    if (last->scanner.is_open) {
        char name[NAME_SIZE];
        bool holds_no_record = last->scanner.position <= SEGMENT_HEADER_SIZE;
        if (!holds_no_record || unlinkat(folder, segment_name(noted + 1, name), 0) != 0)
            return false;
    }
    if (noted)
        return scan_file(last, contents, folder, noted, contents->progress.segment_size);
    return start_first_segment(contents, folder) && scan_file(last, contents, folder, 1, 0);
}

// Adds the batch's events from number `*wanted` on, and the definitions before them. False if the
// batch is damaged or begins too late.
static bool take_missing(struct span batch, uint64_t first_event, uint64_t *wanted,
                         struct buffer *missing)
{
    if (batch.size && first_event > *wanted)
        return false;
    size_t needed = missing->size;
    struct record record;
    for (struct span rest = batch; record_take(&rest, &record); batch = rest) {
        bool is_event = record_is_among(&record, RING_EVENTS);
        if (is_event ? first_event++ < *wanted : !record_is_among(&record, RING_DEFINITIONS))
            continue;
        buffer_append(missing, batch.data, batch.size - rest.size);
        if (is_event) {
            needed = missing->size;
            ++*wanted;
        }
    }
    buffer_truncate(missing, needed);
    return !batch.size;
}

static bool append(const struct scanner *scanner, struct span records)
{
    off_t end = (off_t)scanner->position;
    if (scanner_is_torn(scanner) && ftruncate(scanner->file, end) != 0)
        return false;
    if (writer_write_at(scanner->file, records, scanner->position) == 0)
        return true;
    (void)!ftruncate(scanner->file, end);
    return false;
}

static bool add_missing(const struct last_segment *last, const struct contents *contents)
{
    struct buffer missing = {0};
    if (contents->loss.compilations || contents->loss.other_records)
        record_encode(&(struct record){.type = RECORD_LOSS, .loss = contents->loss}, &missing);
    uint64_t wanted = contents->progress.events + last->later_events;
    bool is_whole = true;
    for (size_t i = 0; is_whole && i < COUNT_OF(contents->batches); i++)
        is_whole = take_missing(buffer_span(&contents->batches[i]), contents->first_events[i],
                                &wanted, &missing);
    is_whole &= !missing.failed && append(&last->scanner, buffer_span(&missing));
    buffer_free(&missing);
    return is_whole;
}

bool ring_replay(const struct ring *ring, int folder)
{
    struct contents contents = {0};
    struct last_segment last = {0};
    bool is_done = copy_contents(ring, &contents) && find_last_segment(&last, &contents, folder) &&
                   add_missing(&last, &contents);
    scanner_free(&last.scanner);
    for (size_t i = 0; i < COUNT_OF(contents.batches); i++)
        buffer_free(&contents.batches[i]);
    return is_done;
}
