// A cursor that reads ahead on a second thread must yield just what a plain one does.
#include "record/cursor.h"
#include "support/synthetic.h"

enum {
    ROWS = 60000, // enough for several runs, each of many batches
    ROWS_BETWEEN_ODDITIES = 14000,
    ODDITIES = ROWS / ROWS_BETWEEN_ODDITIES
};

static void add_rows(struct synthetic *made)
{
    static const uint8_t filler[200000];
    synthetic_begin_process(made, 1, 0);
    for (uint64_t id = 1; id <= ROWS; id++) {
        ADD(made, RECORD_BODY, body, .hash = id, .il = {filler, 100});
        ADD_COMPILATION(made, .id = id, .name = {filler, id % 50});
        if (id % ROWS_BETWEEN_ODDITIES == 0)
            buffer_append_text(&made->bytes, "damage");
        if (id == ROWS / 3)
            ADD(made, RECORD_NOTICE, notice, .text = {filler, sizeof filler});
    }
}

static struct cursor *open_hurried(const struct synthetic *made)
{
    struct cursor *cursor = cursor_open(made->process, CURSOR_SKIP_BODIES);
    cursor_ignore(cursor, RECORDS_OF(RECORD_BODY));
    cursor_hurry(cursor);
    return cursor;
}

// Returns the last id.
static uint64_t expect_rows_after(struct cursor *cursor, uint64_t id)
{
    for (struct record record; cursor_poll(cursor, &record);) {
        assert_int_not_equal(record.type, RECORD_BODY);
        if (record.type == RECORD_NOTICE)
            assert_int_equal(id, ROWS / 3);
        if (record.type != RECORD_COMPILATION)
            continue;
        assert_int_equal(record.compilation.id, ++id);
        assert_int_equal(record.compilation.name.size, id % 50);
    }
    return id;
}

static void damage_large_records_and_a_growing_end_are_left_to_the_scanner(void **state)
{
    struct synthetic *made = *state;
    add_rows(made);
    synthetic_save_first(made, made->bytes.size - 1);
    struct cursor *cursor = open_hurried(made);
    assert_int_equal(expect_rows_after(cursor, 0), ROWS - 1);
    assert_int_equal(cursor_health(cursor).torn_segments, 1);
    synthetic_save(made);
    assert_int_equal(expect_rows_after(cursor, ROWS - 1), ROWS);
    struct cursor_health health = cursor_health(cursor);
    assert_int_equal(health.records, ROWS + 2);
    assert_int_equal(health.torn_segments, 0);
    assert_int_equal(health.faults.damaged_bytes, ODDITIES * strlen("damage"));
    cursor_close(cursor);
}

static void it_can_be_closed_in_the_middle_of_a_run(void **state)
{
    struct synthetic *made = *state;
    add_rows(made);
    synthetic_save(made);
    for (uint64_t last = 1; last < ROWS; last *= 4) {
        struct cursor *cursor = open_hurried(made);
        struct record record;
        for (uint64_t i = 0; i <= last; i++)
            assert_true(cursor_next(cursor, &record));
        assert_int_equal(record.compilation.id, last);
        cursor_close(cursor);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYNTHETIC_TEST(damage_large_records_and_a_growing_end_are_left_to_the_scanner),
        SYNTHETIC_TEST(it_can_be_closed_in_the_middle_of_a_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
