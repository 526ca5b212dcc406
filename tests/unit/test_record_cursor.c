#include "record/cursor.h"
#include "record/layout.h"
#include "support/synthetic.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    ROWS = 20
};

struct reading {
    uint64_t ids; // a bit for each compilation
    struct cursor_health health;
};

static void add_row(struct synthetic *made, uint64_t id)
{
    ADD_COMPILATION(made, .id = id, .code_bytes = id * 1000, .name = span_of("A\xA7.B"));
}

// Rows 1 to ROWS. `ends[id]` is where that row ends, and `ends[0]` where the process record does.
static void add_rows(struct synthetic *made, size_t ends[ROWS + 1])
{
    synthetic_begin_process(made, 1, 0);
    ends[0] = made->bytes.size;
    for (uint64_t id = 1; id <= ROWS; id++) {
        add_row(made, id);
        ends[id] = made->bytes.size;
    }
}

static uint64_t ids_up_to(size_t last)
{
    return (UINT64_C(2) << last) - 2;
}

static uint64_t drain(struct cursor *cursor, bool (*next)(struct cursor *, struct record *))
{
    uint64_t ids = 0;
    for (struct record record; next(cursor, &record);) {
        if (record.type != RECORD_COMPILATION)
            continue;
        assert_int_equal(record.compilation.code_bytes, record.compilation.id * 1000);
        assert_false(ids >> record.compilation.id & 1);
        ids |= UINT64_C(1) << record.compilation.id;
    }
    return ids;
}

static struct reading read_all(const struct synthetic *made)
{
    struct cursor *cursor = cursor_open(made->process, CURSOR_SKIP_BODIES);
    struct reading reading = {.ids = drain(cursor, cursor_next)};
    reading.health = cursor_health(cursor);
    cursor_close(cursor);
    return reading;
}

static void every_cut_keeps_the_whole_records_before_it(void **state)
{
    struct synthetic *made = *state;
    size_t ends[ROWS + 1];
    add_rows(made, ends);
    for (size_t size = 0, whole = 0; size <= made->bytes.size; size++) {
        whole += whole < ROWS && size == ends[whole + 1];
        synthetic_save_first(made, size);
        struct reading reading = read_all(made);
        assert_int_equal(reading.ids, ids_up_to(whole));
        assert_int_equal(reading.health.torn_segments,
                         size != ends[whole] && size != SEGMENT_HEADER_SIZE);
        assert_int_equal(reading.health.faults.damaged_bytes, 0);
    }
}

static void a_growing_recording_is_followed_byte_by_byte(void **state)
{
    struct synthetic *made = *state;
    size_t ends[ROWS + 1];
    add_rows(made, ends);
    struct cursor *cursor = cursor_open(made->process, CURSOR_SKIP_BODIES);
    assert_int_equal(drain(cursor, cursor_poll), 0);
    for (size_t size = 0, next = 1; size < made->bytes.size; size++) {
        synthetic_save_first(made, size);
        assert_int_equal(drain(cursor, cursor_poll),
                         size == ends[next] ? UINT64_C(1) << next++ : 0);
    }
    synthetic_begin_segment(made);
    add_row(made, ROWS + 1);
    synthetic_save(made);
    assert_int_equal(drain(cursor, cursor_poll), UINT64_C(3) << ROWS);
    assert_int_equal(cursor_health(cursor).torn_segments, 0);
    assert_int_equal(cursor_health(cursor).faults.damaged_bytes, 0);
    cursor_close(cursor);
}

static void corruption_costs_only_the_records_that_it_touches(void **state)
{
    struct synthetic *made = *state;
    size_t ends[ROWS + 1];
    add_rows(made, ends);
    uint64_t seed = 1;
    for (int round = 0; round < 1000; round++) {
        struct buffer damaged = {0};
        buffer_append_span(&damaged, buffer_span(&made->bytes));
        uint64_t expected = ids_up_to(ROWS);
        size_t lost_bytes = 0;
        for (size_t id = 1 + synthetic_random(&seed) % 8; id < ROWS;
             id += 1 + synthetic_random(&seed) % 8) {
            size_t size = ends[id] - ends[id - 1];
            size_t place = ends[id - 1] + synthetic_random(&seed) % size;
            damaged.data[place] ^= 1 + synthetic_random(&seed) % 255;
            expected &= ~(UINT64_C(1) << id);
            lost_bytes += size;
        }
        synthetic_write_file(synthetic_segment_path(made, 1), buffer_span(&damaged));
        buffer_free(&damaged);
        struct reading reading = read_all(made);
        assert_int_equal(reading.ids, expected);
        assert_int_equal(reading.health.faults.damaged_bytes, lost_bytes);
    }
}

// If the scanner believed each of these false lengths, it would checksum 200 GB.
static void a_run_of_false_lengths_is_stepped_over(void **state)
{
    struct synthetic *made = *state;
    synthetic_begin_process(made, 1, 0);
    for (int i = 0; i < 600000; i++)
        buffer_append(&made->bytes, "\xA7\x06\x80\x80\x20", 5);
    add_row(made, 1);
    synthetic_save(made);
    struct reading reading = read_all(made);
    assert_int_equal(reading.ids, ids_up_to(1));
    assert_int_equal(reading.health.faults.damaged_bytes, 3000000);
}

static void unfinished_rows_come_last_unless_replaced(void **state)
{
    static const uint8_t il[1000000] = {0x2A}; // larger than one read
    struct synthetic *made = *state;
    synthetic_begin_process(made, 1, 0);
    ADD(made, RECORD_IMAGE, image, .id = 4, .name = span_of("Shop"));
    ADD(made, RECORD_BODY, body, .hash = 9, .il = {il, sizeof il});
    ADD_COMPILATION(made, .id = 1, .status = STATUS_UNFINISHED);
    ADD_COMPILATION(made, .id = 2, .status = STATUS_UNFINISHED, .body = 9, .name = span_of("Slow"));
    synthetic_begin_segment(made);
    add_row(made, 1);
    synthetic_save(made);

    struct cursor *cursor = cursor_open(made->process, CURSOR_KEEP_BODIES);
    assert_int_equal(drain(cursor, cursor_poll), ids_up_to(1));
    struct record record;
    assert_true(cursor_next(cursor, &record));
    assert_true(span_is(record.compilation.name, "Slow"));
    assert_true(span_equals(cursor_body(cursor, 9)->il, (struct span){il, sizeof il}));
    assert_true(span_is(cursor_image(cursor, 4)->name, "Shop"));
    assert_null(cursor_image(cursor, 5));
    assert_false(cursor_next(cursor, &record));
    assert_false(cursor_next(cursor, &record));
    cursor_close(cursor);
}

static void absent_and_special_files_are_missing_segments(void **state)
{
    struct synthetic *made = *state;
    synthetic_begin_process(made, 1, 0);
    for (uint64_t id = 1; id <= 4; id++) {
        add_row(made, id);
        synthetic_begin_segment(made);
    }
    for (uint64_t segment = 1; segment <= 3; segment++)
        assert_int_equal(unlink(synthetic_segment_path(made, segment)), 0);
    assert_int_equal(mkfifo(synthetic_segment_path(made, 2), 0600), 0);
    assert_int_equal(symlink("/dev/zero", synthetic_segment_path(made, 3)), 0);
    assert_int_equal(mkfifo(synthetic_path(made, STATUS_FILE), 0600), 0);
    struct reading reading = read_all(made);
    assert_int_equal(reading.ids, 1 << 4);
    assert_int_equal(reading.health.missing_segments, 3);
}

static void later_types_and_versions_are_skipped_and_noted(void **state)
{
    struct synthetic *made = *state;
    synthetic_begin_process(made, 1, 0);
    record_encode(&(struct record){.type = 99}, &made->bytes);
    add_row(made, 1);
    synthetic_begin_segment(made);
    made->bytes.data[8] = FORMAT_VERSION + 1;
    add_row(made, 2);
    synthetic_save(made);
    struct reading reading = read_all(made);
    assert_int_equal(reading.ids, ids_up_to(1));
    assert_int_equal(reading.health.faults.unknown_records, 1);
    assert_int_equal(reading.health.faults.newer_version, FORMAT_VERSION + 1);
    assert_int_equal(reading.health.faults.damaged_bytes, 0);
}

static void the_loss_is_the_largest_of_records_and_status(void **state)
{
    struct synthetic *made = *state;
    synthetic_begin_process(made, 1, 0);
    ADD(made, RECORD_LOSS, loss, .time_ns = 1, .compilations = 5, .error = EIO);
    synthetic_save(made);
    assert_int_equal(read_all(made).health.loss.compilations, 5);

    buffer_clear(&made->bytes);
    ADD(made, RECORD_LOSS, loss, .time_ns = 2, .compilations = 8, .error = ENOSPC);
    synthetic_write_file(synthetic_path(made, STATUS_FILE), buffer_span(&made->bytes));
    struct record_loss loss = read_all(made).health.loss;
    assert_int_equal(loss.compilations, 8);
    assert_int_equal(loss.error, ENOSPC);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYNTHETIC_TEST(every_cut_keeps_the_whole_records_before_it),
        SYNTHETIC_TEST(a_growing_recording_is_followed_byte_by_byte),
        SYNTHETIC_TEST(corruption_costs_only_the_records_that_it_touches),
        SYNTHETIC_TEST(a_run_of_false_lengths_is_stepped_over),
        SYNTHETIC_TEST(unfinished_rows_come_last_unless_replaced),
        SYNTHETIC_TEST(absent_and_special_files_are_missing_segments),
        SYNTHETIC_TEST(later_types_and_versions_are_skipped_and_noted),
        SYNTHETIC_TEST(the_loss_is_the_largest_of_records_and_status),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
