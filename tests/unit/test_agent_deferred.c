#include "agent/journal/deferred.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static int reset(UNUSED void **state)
{
    deferred_forget();
    return 0;
}

static void add_frees(uint64_t count)
{
    for (uint64_t id = 1; id <= count; id++)
        deferred_add(&(struct record){.type = RECORD_FREE, .free = {.compilation = id}});
}

// Checks that they come in the order of add_frees.
static uint64_t take_all(void)
{
    uint64_t count = 0;
    struct buffer batch = {0};
    for (bool has_more = true; has_more; buffer_clear(&batch)) {
        has_more = deferred_take(&batch);
        for (size_t i = 0; i < batch.size / sizeof(struct record); i++)
            assert_int_equal(((const struct record *)batch.data)[i].free.compilation, ++count);
    }
    buffer_free(&batch);
    return count;
}

static void each_type_comes_back_whole(UNUSED void **state)
{
    const struct record records[] = {
        {.type = RECORD_FREE,
         .free = {.compilation = 1,
                  .time_ns = 2,
                  .kind = KIND_STUB,
                  .code_bytes = 3,
                  .creator = 4,
                  .epoch = 5,
                  .address = 6}},
        {.type = RECORD_COLLECTION, .collection = {7, 2, true, 8}},
        {.type = RECORD_COLLECTED, .collected = {9, 10, true}},
        {.type = RECORD_MEMORY, .memory = {11, 12}},
    };
    struct buffer batch = {0}, given = {0}, taken = {0};
    for (size_t i = 0; i < COUNT_OF(records); i++) {
        deferred_add(&records[i]);
        record_encode(&records[i], &given);
    }
    assert_false(deferred_take(&batch));
    for (size_t i = 0; i < batch.size / sizeof(struct record); i++)
        record_encode((const struct record *)batch.data + i, &taken);
    assert_true(span_equals(buffer_span(&given), buffer_span(&taken)));
    buffer_free(&batch);
    buffer_free(&given);
    buffer_free(&taken);
}

static void order_is_kept_across_pages(UNUSED void **state)
{
    const uint64_t counts[] = {0, 1, 1024, 1025, 5000};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        add_frees(counts[i]);
        assert_int_equal(take_all(), counts[i]);
    }
    assert_int_equal(deferred_take_losses(), 0);
}

static void past_the_cap_the_newest_are_counted_as_lost(UNUSED void **state)
{
    add_frees(512 * 1024 + 3);
    assert_int_equal(deferred_take_losses(), 3);
    assert_int_equal(deferred_take_losses(), 0);
    assert_int_equal(take_all(), 512 * 1024);
    add_frees(1);
    assert_int_equal(take_all(), 1);
}

static void records_that_find_no_room_in_the_batch_are_counted_as_lost(UNUSED void **state)
{
    add_frees(5);
    assert_false(deferred_take(&(struct buffer){.failed = true}));
    assert_int_equal(deferred_take_losses(), 5);
}

static void forgetting_leaves_nothing(UNUSED void **state)
{
    add_frees(3000);
    deferred_forget();
    assert_int_equal(take_all(), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(each_type_comes_back_whole, reset),
        cmocka_unit_test_setup(order_is_kept_across_pages, reset),
        cmocka_unit_test_setup(past_the_cap_the_newest_are_counted_as_lost, reset),
        cmocka_unit_test_setup(records_that_find_no_room_in_the_batch_are_counted_as_lost, reset),
        cmocka_unit_test_setup(forgetting_leaves_nothing, reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
