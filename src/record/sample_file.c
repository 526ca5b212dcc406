#include "record/sample_file.h"

#include "base/hash.h"
#include "record/layout.h"
#include "record/scanner.h"

#include <stdlib.h>

enum {
    MOST_KNOWN_FRAMES = 512 * 1024, // after which frames are defined anew
    NS_PER_US = 1000,
};

void sample_encoder_free(struct sample_encoder *encoder)
{
    map_free(&encoder->frames);
    map_free(&encoder->libraries);
    buffer_free(&encoder->new_libraries);
    buffer_free(&encoder->new_frames);
    buffer_free(&encoder->samples);
    *encoder = (struct sample_encoder){0};
}

uint64_t sample_encoder_library(struct sample_encoder *encoder, struct span name)
{
    struct map_slot *slot = map_insert(&encoder->libraries, hash_key(name, 0));
    if (slot && !slot->number) {
        slot->number = (encoder->libraries.count - 1) << 1 | 1;
        buffer_append_counted(&encoder->new_libraries, name);
    }
    encoder->samples.failed |= !slot;
    return slot ? slot->number : 0;
}

uint64_t sample_encoder_frame(struct sample_encoder *encoder, uint64_t caller, uint64_t place)
{
    if (encoder->frames.count == MOST_KNOWN_FRAMES)
        map_free(&encoder->frames);
    struct map_slot *slot = map_insert(&encoder->frames, hash_pair(caller, place));
    if (slot && !slot->number) {
        slot->number = ++encoder->frame_count;
        buffer_append_varint(&encoder->new_frames, slot->number - caller);
        buffer_append_varint(&encoder->new_frames, place);
    }
    encoder->samples.failed |= !slot;
    return slot ? slot->number : 0;
}

void sample_encoder_add(struct sample_encoder *encoder, uint64_t time_ns, uint64_t frame)
{
    buffer_append_varint(&encoder->samples, time_ns / NS_PER_US);
    buffer_append_varint(&encoder->samples, frame);
}

void sample_encoder_flush(struct sample_encoder *encoder, bool is_first, uint64_t interval_ns,
                          uint64_t lost, struct buffer *out)
{
    if (is_first) {
        buffer_append_text(out, SEGMENT_MAGIC);
        buffer_append_u32(out, FORMAT_VERSION);
    }
    struct buffer *parts[] = {&encoder->new_libraries, &encoder->new_frames, &encoder->samples};
    record_encode(
        &(struct record){RECORD_SAMPLES, .samples = {interval_ns, lost, encoder->written_frames,
                                                     buffer_span(parts[0]), buffer_span(parts[1]),
                                                     buffer_span(parts[2])}},
        out);
    encoder->written_frames = encoder->frame_count;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        out->failed |= parts[i]->failed;
        buffer_clear(parts[i]);
    }
}

static bool add_frames(struct sample_file *file, struct span bytes)
{
    for (struct reader frames = reader_of(bytes); reader_left(&frames) && !file->frames.failed;) {
        uint64_t own = file->frames.size / sizeof(struct sample_frame) + 1;
        uint64_t distance = reader_varint(&frames);
        uint64_t place = reader_varint(&frames);
        if (frames.failed || !distance || distance > own || own > UINT32_MAX ||
            (sample_place_is_library(place) &&
             place >> 1 >= file->libraries.size / sizeof(struct span)))
            return false;
        buffer_append(&file->frames, &(struct sample_frame){(uint32_t)(own - distance), place},
                      sizeof(struct sample_frame));
    }
    return true;
}

// False if the record does not fit what came before.
static bool add_record(struct sample_file *file, const struct record_samples *record)
{
    if (record->first_frame != file->frames.size / sizeof(struct sample_frame) ||
        record->interval_ns / NS_PER_US > UINT32_MAX)
        return false;
    file->lost += record->lost;
    for (struct reader names = reader_of(record->libraries); reader_left(&names);) {
        struct span name = arena_copy(&file->arena, reader_counted(&names));
        buffer_append(&file->libraries, &name, sizeof name);
        file->libraries.failed |= !name.data;
    }
    if (!add_frames(file, record->frames))
        return false;
    for (struct reader samples = reader_of(record->samples); reader_left(&samples);) {
        uint64_t time_ns = reader_varint(&samples) * NS_PER_US;
        uint64_t frame = reader_varint(&samples);
        if (!frame || frame > file->frames.size / sizeof(struct sample_frame))
            return false;
        buffer_append(
            &file->samples,
            &(struct sample){time_ns, (uint32_t)frame, (uint32_t)(record->interval_ns / NS_PER_US)},
            sizeof(struct sample));
    }
    return true;
}

static int earliest_first(const void *left, const void *right)
{
    const struct sample *a = left, *b = right;
    return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

bool sample_file_read(struct sample_file *file, int descriptor)
{
    struct scanner scanner = {0};
    scanner_start(&scanner, descriptor);
    for (struct record record; !file->is_damaged && scanner_next(&scanner, &record);)
        file->is_damaged = scanner.faults.damaged_bytes ||
                           (record.type == RECORD_SAMPLES && !add_record(file, &record.samples));
    file->is_damaged |=
        scanner.faults.damaged_bytes || scanner.faults.error || scanner.faults.newer_version;
    scanner_free(&scanner);
    if (file->samples.size)
        qsort(file->samples.data, file->samples.size / sizeof(struct sample), sizeof(struct sample),
              earliest_first);
    return !file->libraries.failed && !file->frames.failed && !file->samples.failed;
}

void sample_file_free(struct sample_file *file)
{
    buffer_free(&file->libraries);
    buffer_free(&file->frames);
    buffer_free(&file->samples);
    arena_free(&file->arena);
    *file = (struct sample_file){0};
}
