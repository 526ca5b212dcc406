// Recordings made up record by record, in a temporary folder.
#pragma once

#include "record/records.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define SYNTHETIC_START_NS UINT64_C(1700000000000000000)
#define SYNTHETIC_TEST(test) \
    cmocka_unit_test_setup_teardown(test, synthetic_setup, synthetic_teardown)
#define ADD(synthetic, record_type, member, ...)                                    \
    record_encode(&(struct record){.type = (record_type), .member = {__VA_ARGS__}}, \
                  &(synthetic)->bytes)
#define ADD_COMPILATION(synthetic, ...) ADD(synthetic, RECORD_COMPILATION, compilation, __VA_ARGS__)

struct synthetic {
    char root[64];
    char process[128]; // the folder of the latest process
    char path[192];
    uint64_t pid;
    uint64_t started_unix_ns;
    uint64_t segment;
    struct buffer bytes; // of the latest segment
};

int synthetic_setup(void **state);
int synthetic_teardown(void **state);

// Each saves the segment so far, and begins a new one.
void synthetic_begin_process(struct synthetic *synthetic, uint64_t pid, uint64_t offset_ns);
void synthetic_begin_segment(struct synthetic *synthetic);
void synthetic_save(struct synthetic *synthetic);
void synthetic_save_first(struct synthetic *synthetic, size_t size);

// Paths in the latest process's folder. They last until the next call.
const char *synthetic_path(struct synthetic *synthetic, const char *name);
const char *synthetic_segment_path(struct synthetic *synthetic, uint64_t segment);
void synthetic_write_file(const char *path, struct span contents);

// A seeded generator; `seed` must not be 0.
uint64_t synthetic_random(uint64_t *seed);
