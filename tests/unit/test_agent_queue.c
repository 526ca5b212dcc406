#include "agent/journal/queue.h"
#include "support/synthetic.h"

#include <errno.h>

static struct ring ring;

static int reset(UNUSED void **state)
{
    if (ring.header)
        ring_close(&ring);
    if (!ring_create(&ring, "/", (struct process_id){0}))
        return 1;
    ring_remove(&ring);
    queue_open(&ring);
    return 0;
}

static bool add(struct record record, struct journal_needs needs)
{
    struct buffer encoded = {0};
    struct buffer body = {0};
    record_encode(&record, &encoded);
    if (needs.body)
        record_encode(needs.body, &body);
    bool is_settled = queue_add(
        &(struct queue_entry){&record, &needs, buffer_span(&encoded), buffer_span(&body)});
    buffer_free(&encoded);
    buffer_free(&body);
    return is_settled;
}

static struct record row(uint64_t body)
{
    return (struct record){.type = RECORD_COMPILATION, .compilation = {.id = 1, .body = body}};
}

// Takes a batch, and spells the numbers of its records' types.
static const char *take(void)
{
    static char types[64];
    size_t count = 0;
    struct batch batch = queue_take();
    struct record record;
    for (struct span rest = batch.records; record_take(&rest, &record) && count < 63;)
        types[count++] = (char)('0' + record.type);
    types[count] = '\0';
    queue_finish(&batch);
    return types;
}

static void each_batch_defines_what_it_uses_once(UNUSED void **state)
{
    struct definition *image = definition_intern(&(struct record){.type = RECORD_IMAGE}, NULL, 0);
    struct definition *function =
        definition_intern(&(struct record){.type = RECORD_FUNCTION}, &image, 1);
    struct definition *stack =
        definition_intern(&(struct record){.type = RECORD_STACK}, &function, 1);
    size_t references = image->references;
    struct journal_needs needs = {{image, stack}, &(struct record){RECORD_BODY, .body.hash = 7}};
    for (int batch = 0; batch < 3; batch++) {
        assert_true(add(row(7), needs));
        assert_true(add(row(7), needs));
        assert_string_equal(take(), "234566");
    }
    assert_int_equal(image->references, references);
}

static void a_row_without_its_body_is_sent_back_unless_the_batch_has_that(UNUSED void **state)
{
    struct record body = {RECORD_BODY, .body.hash = 7};
    assert_false(add(row(7), (struct journal_needs){0}));
    assert_true(add(row(7), (struct journal_needs){.body = &body}));
    assert_true(add(row(7), (struct journal_needs){0}));
    assert_string_equal(take(), "566");
    assert_false(add(row(7), (struct journal_needs){0}));
}

static void a_full_ring_drops_and_counts_but_still_takes_the_end(UNUSED void **state)
{
    enum {
        ROWS = 8000
    };
    static const uint8_t name[4000];
    struct record large = row(0);
    large.compilation.name = (struct span){name, sizeof name};
    for (int i = 0; i < ROWS; i++)
        assert_true(add(large, (struct journal_needs){0}));
    add((struct record){.type = RECORD_END}, (struct journal_needs){0});

    struct batch batch = queue_take();
    assert_in_range(batch.compilations, 6000, ROWS - 1);
    assert_int_equal(batch.compilations + ring.header->dropped_compilations, ROWS);
    assert_int_equal(batch.events, batch.compilations + 1);
    assert_int_equal(ring.header->dropped_other_records, 0);
    assert_int_equal(ring.header->drop_error, ENOBUFS);
    queue_finish(&batch);
    add(large, (struct journal_needs){0});
    assert_string_equal(take(), "6");
}

static void a_wait_for_a_writer_that_never_comes_ends_at_its_deadline(UNUSED void **state)
{
    add(row(0), (struct journal_needs){0});
    queue_wait(1);
    assert_string_equal(take(), "6");
}

static void nothing_is_added_after_the_last_batch(UNUSED void **state)
{
    add(row(0), (struct journal_needs){0});
    queue_close();
    add(row(0), (struct journal_needs){0});
    struct batch batch = queue_take();
    assert_true(batch.is_last);
    assert_int_equal(batch.events, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(each_batch_defines_what_it_uses_once, reset),
        cmocka_unit_test_setup(a_row_without_its_body_is_sent_back_unless_the_batch_has_that,
                               reset),
        cmocka_unit_test_setup(a_full_ring_drops_and_counts_but_still_takes_the_end, reset),
        cmocka_unit_test_setup(a_wait_for_a_writer_that_never_comes_ends_at_its_deadline, reset),
        cmocka_unit_test_setup(nothing_is_added_after_the_last_batch, reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
