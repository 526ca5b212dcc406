#include "agent/journal/checkpoint_state.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static struct checkpoint_state kept;
static struct buffer encoded;

static int reset(UNUSED void **state)
{
    checkpoint_state_clear(&kept);
    return 0;
}

static void apply(struct record_compilation row, struct definition *creator)
{
    checkpoint_state_apply(&kept, &(struct record){.type = RECORD_COMPILATION, .compilation = row},
                           &(struct journal_needs){.definitions = {creator}});
}

// Its spans last until the next call.
static struct record_checkpoint checkpoint(void)
{
    struct record record;
    buffer_clear(&encoded);
    checkpoint_state_encode(&kept, &encoded);
    struct span bytes = buffer_span(&encoded);
    assert_true(record_take(&bytes, &record));
    assert_int_equal(record.type, RECORD_CHECKPOINT);
    return record.checkpoint;
}

static size_t count_records(struct span records)
{
    size_t count = 0;
    for (struct record record; record_take(&records, &record);)
        count++;
    assert_int_equal(records.size, 0);
    return count;
}

static void a_final_row_replaces_an_unfinished_one(UNUSED void **state)
{
    apply((struct record_compilation){.id = 4, .status = STATUS_UNFINISHED}, NULL);
    apply((struct record_compilation){.id = 4, .status = STATUS_UNFINISHED}, NULL);
    assert_int_equal(count_records(checkpoint().unfinished), 1);
    assert_int_equal(checkpoint().highest_id, 0);
    assert_int_equal(running_totals_compilations(&kept.totals), 0);

    apply((struct record_compilation){.id = 4, .status = STATUS_OK}, NULL);
    apply((struct record_compilation){.id = 2, .status = STATUS_OK}, NULL);
    assert_int_equal(count_records(checkpoint().unfinished), 0);
    assert_int_equal(checkpoint().highest_id, 4);
    assert_int_equal(running_totals_compilations(&kept.totals), 2);
}

static void its_time_follows_the_latest_record_and_not_the_clock(UNUSED void **state)
{
    apply((struct record_compilation){.id = 1, .start_ns = 70}, NULL);
    apply((struct record_compilation){.id = 2, .start_ns = 50}, NULL);
    assert_int_equal(checkpoint().time_ns, 71);
}

static void unfinished_rows_and_notices_are_bounded(UNUSED void **state)
{
    for (uint64_t id = 1; id <= 1000; id++) {
        apply((struct record_compilation){.id = id, .status = STATUS_UNFINISHED}, NULL);
        checkpoint_state_apply(&kept,
                               &(struct record){.type = RECORD_NOTICE,
                                                .notice.text = span_of("Something is missing.")},
                               NULL);
    }
    assert_int_equal(count_records(checkpoint().unfinished), 256);
    assert_in_range(count_records(checkpoint().notices), 100, 999);
    assert_int_equal(checkpoint().flags, 0);
}

static void a_creator_is_retained_once_for_as_long_as_the_state(UNUSED void **state)
{
    struct definition *stack = definition_intern(&(struct record){.type = RECORD_STACK}, NULL, 0);
    size_t references = stack->references;
    for (uint64_t id = 1; id <= 3; id++)
        apply((struct record_compilation){.id = id,
                                          .kind = KIND_DYNAMIC,
                                          .address = id,
                                          .code_bytes = 8,
                                          .creator = stack->id},
              stack);
    assert_ptr_equal(map_get(&kept.definitions, stack->id), stack);
    assert_int_equal(stack->references, references + 1);

    struct buffer creators = {0};
    checkpoint_list_creators(checkpoint().ledger, &creators);
    assert_int_equal(creators.size, sizeof stack->id);
    assert_memory_equal(creators.data, &stack->id, sizeof stack->id);
    buffer_free(&creators);

    checkpoint_state_clear(&kept);
    assert_int_equal(stack->references, references);
}

static void a_checkpoint_says_when_creators_were_folded(UNUSED void **state)
{
    for (uint64_t id = 1; id <= 9000; id++) {
        apply(
            (struct record_compilation){
                .id = id, .kind = KIND_DYNAMIC, .address = id, .code_bytes = 8, .creator = id},
            NULL);
        if (id == 8000)
            assert_int_equal(checkpoint().flags, 0);
    }
    assert_int_equal(checkpoint().flags, CHECKPOINT_FOLDED);
    assert_int_equal(running_totals_compilations(&kept.totals), 9000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_final_row_replaces_an_unfinished_one, reset),
        cmocka_unit_test_setup(its_time_follows_the_latest_record_and_not_the_clock, reset),
        cmocka_unit_test_setup(unfinished_rows_and_notices_are_bounded, reset),
        cmocka_unit_test_setup(a_creator_is_retained_once_for_as_long_as_the_state, reset),
        cmocka_unit_test_setup(a_checkpoint_says_when_creators_were_folded, reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
