#include "agent/jit/lifetimes.h"
#include "agent/journal/queue.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static struct ring ring;

static int reset(UNUSED void **state)
{
    lifetimes_reset(false);
    queue_open(&ring);
    return 0;
}

static struct record row(uint64_t id)
{
    return (struct record){.type = RECORD_COMPILATION,
                           .compilation = {.id = id,
                                           .kind = KIND_DYNAMIC,
                                           .address = id << 12,
                                           .code_bytes = 48,
                                           .creator = 9,
                                           .epoch = 3}};
}

static void begin(function_id function, uint64_t id)
{
    struct record record = row(id);
    lifetime_begin(function, &record.compilation);
}

static void begin_earlier(function_id function, uint64_t id)
{
    struct record record = row(id);
    lifetime_begin_earlier(function, &record, NULL);
}

// The one free that waits to be written, or a zeroed one if there is none.
static struct record_free take_free(void)
{
    queue_end_recording();
    struct batch batch = queue_take();
    struct record_free found = {0};
    struct record record;
    for (struct span rest = batch.records; record_take(&rest, &record);) {
        if (record.type != RECORD_FREE)
            continue;
        assert_int_equal(found.compilation, 0);
        found = record.free;
    }
    queue_finish(&batch);
    return found;
}

static uint64_t end(function_id function)
{
    lifetime_end(function);
    return take_free().compilation;
}

static void a_free_is_recorded_once_with_the_facts_of_its_row(UNUSED void **state)
{
    begin(100, 5);
    assert_int_equal(take_free().compilation, 0);
    lifetime_end(100);
    struct record_free event = take_free();
    assert_int_equal(event.compilation, 5);
    assert_int_equal(event.kind, KIND_DYNAMIC);
    assert_int_equal(event.address, 5 << 12);
    assert_int_equal(event.code_bytes, 48);
    assert_int_equal(event.creator, 9);
    assert_int_equal(event.epoch, 3);
    assert_int_equal(end(100), 0);
}

static void a_method_without_code_is_counted_but_not_recorded(UNUSED void **state)
{
    uint64_t before = lifetimes_ended();
    lifetime_begin(100, &(struct record_compilation){.id = 5});
    assert_int_equal(end(100), 0);
    assert_int_equal(lifetimes_ended(), before + 1);
}

static void a_reused_id_frees_the_method_that_had_it(UNUSED void **state)
{
    begin(100, 5);
    begin(100, 6);
    assert_int_equal(take_free().compilation, 5);
    assert_int_equal(end(100), 6);
}

static void a_new_session_records_no_free_of_the_last(UNUSED void **state)
{
    begin(100, 5);
    lifetimes_reset(false);
    assert_int_equal(end(100), 0);
}

static void a_rundown_is_believed_only_about_ids_that_nothing_has_touched(UNUSED void **state)
{
    lifetimes_reset(true);
    lifetime_expect(101);
    lifetime_end(102);
    begin(103, 5);
    for (function_id function = 100; function <= 103; function++)
        begin_earlier(function, function);
    begin_earlier(100, 6);
    assert_int_equal(end(100), 100);
    assert_int_equal(end(101), 0);
    assert_int_equal(end(102), 0);
    assert_int_equal(end(103), 5);
}

static void a_rundown_is_ignored_once_it_is_no_longer_awaited(UNUSED void **state)
{
    lifetimes_reset(true);
    assert_true(lifetimes_await_earlier());
    lifetimes_end_earlier();
    assert_false(lifetimes_await_earlier());
    begin_earlier(100, 5);
    assert_int_equal(end(100), 0);
}

static void too_many_touched_ids_end_the_wait_for_a_rundown(UNUSED void **state)
{
    lifetimes_reset(true);
    for (function_id function = 1; function <= (function_id)512 * 1024; function++)
        lifetime_expect(function);
    assert_true(lifetimes_await_earlier());
    lifetime_expect(UINT32_MAX);
    assert_false(lifetimes_await_earlier());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_free_is_recorded_once_with_the_facts_of_its_row, reset),
        cmocka_unit_test_setup(a_method_without_code_is_counted_but_not_recorded, reset),
        cmocka_unit_test_setup(a_reused_id_frees_the_method_that_had_it, reset),
        cmocka_unit_test_setup(a_new_session_records_no_free_of_the_last, reset),
        cmocka_unit_test_setup(a_rundown_is_believed_only_about_ids_that_nothing_has_touched,
                               reset),
        cmocka_unit_test_setup(a_rundown_is_ignored_once_it_is_no_longer_awaited, reset),
        cmocka_unit_test_setup(too_many_touched_ids_end_the_wait_for_a_rundown, reset),
    };
    if (!ring_create(&ring, "/", (struct process_id){0}))
        return 1;
    ring_remove(&ring);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
