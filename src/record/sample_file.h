// Writes and reads the samples of one process. Their stacks form a tree of frames, so a sample is
// only a time and its innermost frame. docs/format.md has the bytes. Each struct is for one thread.
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "record/records.h"

// A place is where a frame was: an address in code that no file holds, or else a library as a
// whole.
static inline uint64_t sample_place_of_address(uint64_t address)
{
    return address << 1;
}

static inline bool sample_place_is_library(uint64_t place)
{
    return place & 1;
}

// Zeroed memory is empty.
struct sample_encoder {
    struct map frames, libraries; // their numbers, by a hash
    uint64_t frame_count, written_frames;
    struct buffer new_libraries, new_frames, samples;
};

void sample_encoder_free(struct sample_encoder *encoder);
uint64_t sample_encoder_library(struct sample_encoder *encoder, struct span name);
// Returns the number of the frame at `place` that `caller` has called. The outermost has caller 0.
uint64_t sample_encoder_frame(struct sample_encoder *encoder, uint64_t caller, uint64_t place);
// The time is on the process's clock.
void sample_encoder_add(struct sample_encoder *encoder, uint64_t time_ns, uint64_t frame);
// Appends one record with all that is new, and a file's header before the first.
void sample_encoder_flush(struct sample_encoder *encoder, bool is_first, uint64_t interval_ns,
                          uint64_t lost, struct buffer *out);

struct sample_frame {
    uint32_t caller; // a number from 1, which is below the frame's own; or 0
    uint64_t place;
};

struct sample {
    uint64_t time_ns;
    uint32_t frame; // a number from 1
    uint32_t interval_us;
};

// Zeroed memory is empty.
struct sample_file {
    struct buffer libraries; // of struct span
    struct buffer frames;    // of struct sample_frame
    struct buffer samples;   // of struct sample, by time
    uint64_t lost;
    bool is_damaged; // so the later samples are missing
    struct arena arena;
};

// Takes over the descriptor. False when memory runs out.
bool sample_file_read(struct sample_file *file, int descriptor);
void sample_file_free(struct sample_file *file);
