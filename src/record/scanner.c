#include "record/scanner.h"

#include "base/reader.h"
#include "record/layout.h"

#include <errno.h>
#include <unistd.h>

// In damaged bytes, every marker byte can look like the start of a huge record, and checksumming
// them all would take quadratic time. So each false record is charged to an allowance, which grows
// as the scanner advances. While the allowance is used up, only small records are tried. That keeps
// the work linear in the file's size.
enum {
    READ_SIZE = 128 * 1024,
    FIRST_ALLOWANCE = 4 * RECORD_MAX_PAYLOAD,
    ALLOWANCE_PER_BYTE = 16,
    SMALL_PAYLOAD = 1024
};

void scanner_start(struct scanner *scanner, int file)
{
    scanner_stop(scanner);
    scanner->file = file;
    scanner->is_open = true;
    scanner->past_header = false;
    scanner->allowance = FIRST_ALLOWANCE;
}

void scanner_stop(struct scanner *scanner)
{
    if (scanner->is_open)
        (void)close(scanner->file);
    scanner->is_open = false;
    scanner->offset = 0;
    scanner->position = 0;
    buffer_clear(&scanner->window);
}

void scanner_free(struct scanner *scanner)
{
    scanner_stop(scanner);
    buffer_free(&scanner->window);
}

static struct span unread(const struct scanner *scanner)
{
    if (scanner->offset == scanner->window.size)
        return (struct span){0};
    return (struct span){scanner->window.data + scanner->offset,
                         scanner->window.size - scanner->offset};
}

static void consume(struct scanner *scanner, size_t size)
{
    scanner->offset += size;
    scanner->position += size;
    scanner->allowance += (int64_t)size * ALLOWANCE_PER_BYTE;
}

static void consume_damage(struct scanner *scanner, size_t size)
{
    scanner->faults.damaged_bytes += size;
    consume(scanner, size);
}

// Returns false if the file has no more bytes.
static bool read_more(struct scanner *scanner)
{
    struct span kept = unread(scanner);
    if (scanner->window.data && kept.data && scanner->offset)
        memmove(scanner->window.data, kept.data, kept.size);
    scanner->offset = 0;
    buffer_truncate(&scanner->window, kept.size);

    void *room = buffer_extend(&scanner->window, READ_SIZE);
    ssize_t size = -1;
    if (room)
        size = TEMP_FAILURE_RETRY(read(scanner->file, room, READ_SIZE));
    if (size < 0) {
        scanner->faults.error = room ? errno : ENOMEM;
        scanner_stop(scanner);
        return false;
    }
    buffer_truncate(&scanner->window, kept.size + (size_t)size);
    return size > 0;
}

static bool read_header(struct scanner *scanner)
{
    while (unread(scanner).size < SEGMENT_HEADER_SIZE)
        if (!read_more(scanner))
            return false;
    struct reader header = reader_of(unread(scanner));
    bool is_ours = span_is(reader_take(&header, sizeof SEGMENT_MAGIC - 1), SEGMENT_MAGIC);
    uint32_t version = reader_u32(&header);
    if (is_ours && version > FORMAT_VERSION) {
        scanner->faults.newer_version = version;
        scanner_stop(scanner);
        return false;
    }
    // Records have checksums of their own, so reading goes on after a damaged header.
    if (is_ours && version == FORMAT_VERSION)
        consume(scanner, SEGMENT_HEADER_SIZE);
    else
        consume_damage(scanner, SEGMENT_HEADER_SIZE);
    scanner->past_header = true;
    return true;
}

static uint64_t claimed_payload(struct span bytes)
{
    struct reader frame = reader_of(bytes);
    (void)reader_u16(&frame);
    uint64_t size = reader_varint(&frame);
    return size <= RECORD_MAX_PAYLOAD ? size : 0;
}

static inline enum record_decoding decode(struct scanner *scanner, struct span bytes,
                                          struct record *record, size_t *size)
{
    if (scanner->allowance < 0 && claimed_payload(bytes) > SMALL_PAYLOAD)
        return DECODED_DAMAGED;
    enum record_decoding result = record_decode_unless(scanner->unwanted, bytes, record, size);
    if (result == DECODED_DAMAGED && bytes.data && bytes.data[0] == RECORD_MARKER)
        scanner->allowance -= (int64_t)claimed_payload(bytes);
    return result;
}

// The offset of the next marker after `offset`, or the size.
static size_t next_marker(struct span bytes, size_t offset)
{
    if (!bytes.data)
        return 0;
    const uint8_t *marker = memchr(bytes.data + offset + 1, RECORD_MARKER, bytes.size - offset - 1);
    return marker ? (size_t)(marker - bytes.data) : bytes.size;
}

// A record that runs past the end of the file is usually still being written, or was cut off. But
// if an undamaged record starts inside it, then its length is damaged, and this skips to that
// record.
static bool skip_false_length(struct scanner *scanner)
{
    struct span bytes = unread(scanner);
    if (!bytes.data)
        return false;
    for (size_t at = next_marker(bytes, 0); at < bytes.size; at = next_marker(bytes, at)) {
        struct record record;
        size_t size = 0;
        struct span rest = {bytes.data + at, bytes.size - at};
        if (decode(scanner, rest, &record, &size) == DECODED) {
            consume_damage(scanner, at);
            scanner->allowance -= (int64_t)bytes.size;
            return true;
        }
    }
    return false;
}

bool scanner_next(struct scanner *scanner, struct record *record)
{
    if (!scanner->is_open || (!scanner->past_header && !read_header(scanner)))
        return false;
    for (;;) {
        struct span bytes = unread(scanner);
        if (!bytes.data) {
            if (!read_more(scanner))
                return false;
            continue;
        }
        size_t size = 0;
        switch (decode(scanner, bytes, record, &size)) {
        case DECODED:
            consume(scanner, size);
            if (!record_is_among(record, scanner->unwanted))
                return true;
            break;
        case DECODED_UNKNOWN_TYPE:
            scanner->faults.unknown_records++;
            consume(scanner, size);
            break;
        case DECODED_DAMAGED:
            consume_damage(scanner, next_marker(bytes, 0));
            break;
        case DECODED_TOO_FEW_BYTES:
            if (!read_more(scanner) && !skip_false_length(scanner))
                return false;
            break;
        }
    }
}

void scanner_skip_to(struct scanner *scanner, uint64_t position)
{
    consume(scanner, position - scanner->position);
    scanner->offset = 0;
    buffer_clear(&scanner->window);
    if (lseek(scanner->file, (off_t)position, SEEK_SET) < 0) {
        scanner->faults.error = errno;
        scanner_stop(scanner);
    }
}

bool scanner_is_torn(const struct scanner *scanner)
{
    return scanner->is_open && (!scanner->past_header || unread(scanner).size);
}
