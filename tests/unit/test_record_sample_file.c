#include "cli/cpu/library_map.c" // NOLINT(bugprone-suspicious-include): src/cli is not a library
#include "record/layout.h"
#include "record/sample_file.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

static struct sample_file read_back(struct buffer *bytes)
{
    int descriptor = memfd_create("samples", 0);
    assert_int_equal(pwrite(descriptor, bytes->data, bytes->size, 0), bytes->size);
    buffer_free(bytes);
    struct sample_file file = {0};
    assert_true(sample_file_read(&file, descriptor));
    return file;
}

static void stacks_share_frames_and_samples_come_by_time(UNUSED void **state)
{
    struct sample_encoder encoder = {0};
    struct buffer bytes = {0};
    for (uint64_t round = 0; round < 2; round++) {
        uint64_t outer = sample_encoder_frame(
            &encoder, 0, sample_encoder_library(&encoder, span_of("libc.so.6")));
        sample_encoder_add(&encoder, 9000 - round * 2000,
                           sample_encoder_frame(&encoder, outer, sample_place_of_address(round)));
        sample_encoder_flush(&encoder, !round, 1000000 << round, 3, &bytes);
    }
    sample_encoder_free(&encoder);
    struct sample_file file = read_back(&bytes);
    const struct sample *samples = (const struct sample *)file.samples.data;
    const struct sample_frame *frames = (const struct sample_frame *)file.frames.data;
    assert_false(file.is_damaged);
    assert_int_equal(file.lost, 6);
    assert_int_equal(file.frames.size, 3 * sizeof *frames);
    assert_memory_equal(samples, ((struct sample[]){{7000, 3, 2000}, {9000, 2, 1000}}),
                        2 * sizeof *samples);
    assert_true(frames[2].caller == 1 && frames[2].place == 2 &&
                sample_place_is_library(frames[0].place));
    assert_true(span_is(*(const struct span *)file.libraries.data, "libc.so.6"));
    sample_file_free(&file);
}

static void whatever_a_record_holds_no_number_points_outside(UNUSED void **state)
{
    unsigned seed = 1;
    size_t sample_count = 0;
    for (int round = 0; round < 3000; round++) {
        uint8_t noise[12];
        for (size_t i = 0; i < sizeof noise; i++)
            noise[i] = (uint8_t)(rand_r(&seed) % 4);
        struct buffer bytes = {0};
        buffer_append_text(&bytes, SEGMENT_MAGIC);
        buffer_append_u32(&bytes, FORMAT_VERSION);
        record_encode(
            &(struct record){RECORD_SAMPLES,
                             .samples = {1000, 0, 0, {noise, 2}, {noise + 2, 4}, {noise + 6, 6}}},
            &bytes);
        struct sample_file file = read_back(&bytes);
        const struct sample_frame *frames = (const struct sample_frame *)file.frames.data;
        size_t count = file.frames.size / sizeof *frames;
        for (size_t i = 0; i < count; i++) {
            assert_true(frames[i].caller <= i);
            assert_true(!sample_place_is_library(frames[i].place) ||
                        frames[i].place / 2 < file.libraries.size / sizeof(struct span));
        }
        for (size_t i = 0; i < file.samples.size / sizeof(struct sample); i++, sample_count++)
            assert_in_range(((const struct sample *)file.samples.data)[i].frame, 1, count);
        sample_file_free(&file);
    }
    assert_true(sample_count > 100);
}

static void a_mapping_replaces_others_and_joins_its_own_file(UNUSED void **state)
{
    struct library_map map = {0};
    library_map_put(&map, 500, 100, span_of("/lib/b.so"));
    library_map_put(&map, 100, 100, span_of("/lib/a.so"));
    library_map_put(&map, 120, 10, span_of("/lib/a.so"));
    assert_true(span_is(library_map_find(&map, 100), "a.so") &&
                span_is(library_map_find(&map, 199), "a.so"));
    assert_true(!library_map_find(&map, 200).size && span_is(library_map_find(&map, 500), "b.so"));
    library_map_put(&map, 150, 10, (struct span){0});
    assert_true(!library_map_find(&map, 155).size && span_is(library_map_find(&map, 599), "b.so"));
    library_map_free(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stacks_share_frames_and_samples_come_by_time),
        cmocka_unit_test(whatever_a_record_holds_no_number_points_outside),
        cmocka_unit_test(a_mapping_replaces_others_and_joins_its_own_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
