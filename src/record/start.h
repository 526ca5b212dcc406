// Finds where a process's start ends, record by record, and sorts the compilations that may belong
// to it. The agent and the readers keep the same clock, so the start's segments can be dropped.
//
// A start ends when the program's host says that it is ready. Without a host, it ends at the first
// pause in compiling, loading and emitting. The structs are plain data, and are not thread-safe.
#pragma once

#include "base/clock.h"
#include "base/codec.h"
#include "record/cost.h"

#define LONGEST_START_NS (60 * NS_PER_SECOND)
#define START_PAUSE_NS (500 * NS_PER_MS)

// Zeroed memory is a clock that has seen nothing.
struct start_clock {
    uint64_t busy_ns; // the end of the latest work before the first pause
    uint64_t has_paused;
    uint64_t ready_ns; // 0 unless the host was ready within LONGEST_START_NS
    uint64_t given_ns; // where the user says that the start ends, or 0; it is not stored
};

enum start_ending {
    START_NOT_OVER, // when the records ended
    START_ENDS_READY,
    START_ENDS_IN_PAUSE,
    START_ENDS_AT_LIMIT,
    START_ENDS_AS_GIVEN,
    START_ENDINGS
};

struct start_end {
    uint64_t time_ns;
    enum start_ending ending;
};

// Whether the clock needs the compilation. Dynamic methods count only if they take long, or a site
// that churns would keep the start from ending.
static inline bool start_clock_needs(const struct record_compilation *compilation)
{
    return compilation->kind == KIND_METHOD || compilation->jit_ns >= START_PAUSE_NS / 5;
}

// Takes a record of any type.
void start_clock_apply(struct start_clock *clock, const struct record *record);
struct start_end start_clock_end(const struct start_clock *clock, uint64_t now_ns);
void start_clock_fields(struct codec *codec, struct start_clock *clock);
// Takes over the clock of a checkpoint, and returns a reader of the classes that follow it. A
// checkpoint of the first release has neither, and its start is the whole first minute.
struct reader start_clock_adopt(struct start_clock *clock, const struct record_checkpoint *from);

// Compilations of one class and image are summed together. A class is a reason, with one more bit.
enum start_class {
    START_CLASS_REASON = 0x0F,
    START_CLASS_AFTER_PAUSE = 0x10, // it is part of the start only if the host gets ready later
};

// False for a compilation that is no part of the start. Apply its record to the clock first.
bool start_class_of(const struct start_clock *clock, const struct record_compilation *compilation,
                    uint64_t *class);
