// A ring that anything may have written, replayed into a segment.
//
// The input is eight bytes that stand for numbers in the ring's header, and then pieces. A piece is
// a byte for its place and form, a record's type, a length, and that many bytes. Most pieces get a
// sound frame, because the fuzzer would never find a checksum.
#include "base/hash.h"
#include "record/layout.h"
#include "record/ring_replay.h"
#include "support/fuzz.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    SEGMENT = 2, // the places 0 and 1 are the ring's halves
    NEXT_SEGMENT,
    PLACES,
    UNFRAMED = 0x80,
    HALF_BYTES = 2048
};

static const struct process_id process = {7, 9};

static void open_segment(struct buffer *bytes, uint64_t number)
{
    buffer_append_text(bytes, SEGMENT_MAGIC);
    buffer_append_u32(bytes, FORMAT_VERSION);
    record_encode(
        &(struct record){RECORD_PROCESS, .process = {.segment = number,
                                                     .pid = process.pid,
                                                     .started_unix_ns = process.started_unix_ns}},
        bytes);
}

static void add_piece(struct reader *input, struct buffer places[PLACES])
{
    uint8_t form = reader_u8(input);
    uint8_t type = reader_u8(input);
    struct span payload = reader_take(input, reader_u8(input));
    struct buffer *out = &places[form % PLACES];
    if (form % PLACES == NEXT_SEGMENT && !out->size && !(form & UNFRAMED))
        open_segment(out, 2);
    if (form & UNFRAMED) {
        buffer_append_span(out, payload);
        return;
    }
    size_t start = out->size;
    buffer_append_u8(out, RECORD_MARKER);
    buffer_append_u8(out, type);
    buffer_append_counted(out, payload);
    buffer_append_u32(out,
                      (uint32_t)hash_bytes((struct span){out->data + start, out->size - start}, 0));
}

static void fill_header(struct ring_header *header, struct reader numbers, uint64_t opening_bytes)
{
    header->process = process;
    header->current_progress = reader_u8(&numbers);
    struct ring_progress progress = {.events = (uint64_t)(int8_t)reader_u8(&numbers)};
    progress.segment = (uint64_t)(int8_t)reader_u8(&numbers);
    progress.segment_size = opening_bytes + (uint64_t)(int8_t)reader_u8(&numbers);
    header->progress[0] = header->progress[1] = progress;
    header->dropped_compilations = reader_u8(&numbers);
    header->halves[0].first_event = (uint64_t)(int8_t)reader_u8(&numbers);
    header->halves[1].first_event = (uint64_t)(int8_t)reader_u8(&numbers);
    header->halves[1].size += (uint64_t)(int8_t)reader_u8(&numbers) * 16;
}

// How many bytes at the start are the header and undamaged records.
static size_t sound_size(struct span segment)
{
    struct span rest = {segment.data + SEGMENT_HEADER_SIZE, segment.size - SEGMENT_HEADER_SIZE};
    for (struct record record; record_take(&rest, &record);)
        continue;
    return segment.size - rest.size;
}

static void require_segment_only_grew(struct span before)
{
    static uint8_t bytes[8 * HALF_BYTES];
    int file = open(fuzz_path(SEGMENT_FILE_FORMAT, 1ULL), O_RDONLY);
    ssize_t size = read(file, bytes, sizeof bytes);
    (void)close(file);
    size_t kept = sound_size(before);
    REQUIRE(size >= (ssize_t)kept && memcmp(bytes, before.data, kept) == 0);
    REQUIRE(kept < before.size || size == sizeof bytes ||
            sound_size((struct span){bytes, (size_t)size}) == (size_t)size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct reader input = reader_of((struct span){data, size});
    struct reader numbers = reader_of(reader_take(&input, 8));
    struct buffer places[PLACES] = {0};
    open_segment(&places[SEGMENT], 1);
    size_t opening_bytes = places[SEGMENT].size;
    while (reader_left(&input) && !input.failed && places[SEGMENT].size < HALF_BYTES)
        add_piece(&input, places);

    struct ring ring = {calloc(1, sizeof *ring.header), .half_bytes = HALF_BYTES};
    for (size_t i = 0; i < COUNT_OF(ring.halves); i++) {
        ring.halves[i] = calloc(1, HALF_BYTES);
        ring.header->halves[i].size = places[i].size;
        if (places[i].size)
            memcpy(ring.halves[i], places[i].data,
                   places[i].size < HALF_BYTES ? places[i].size : HALF_BYTES);
    }
    fill_header(ring.header, numbers, opening_bytes);

    fuzz_clear_folder();
    fuzz_write(fuzz_path(SEGMENT_FILE_FORMAT, 1ULL), buffer_span(&places[SEGMENT]));
    if (places[NEXT_SEGMENT].size)
        fuzz_write(fuzz_path(SEGMENT_FILE_FORMAT, 2ULL), buffer_span(&places[NEXT_SEGMENT]));
    int folder = open(fuzz_path("."), O_RDONLY | O_DIRECTORY);
    (void)ring_replay(&ring, folder);
    (void)close(folder);
    require_segment_only_grew(buffer_span(&places[SEGMENT]));

    for (size_t i = 0; i < PLACES; i++)
        buffer_free(&places[i]);
    free(ring.halves[0]);
    free(ring.halves[1]);
    free(ring.header);
    return 0;
}
