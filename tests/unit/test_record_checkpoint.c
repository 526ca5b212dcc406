#include "record/checkpoint.h"
#include "record/cursor.h"
#include "support/synthetic.h"

#include <unistd.h>

enum {
    CREATORS = 12
};

static void apply_at_random(struct ledger *ledger, uint64_t seed, uint64_t first, uint64_t count)
{
    const struct record_image image = {.flags = IMAGE_COLLECTIBLE, .name = span_of("Plugin")};
    for (uint64_t id = first; id < first + count; id++) {
        uint64_t creator = synthetic_random(&seed) % CREATORS;
        uint64_t dice = synthetic_random(&seed) % 16;
        uint64_t now = id * 7000000;
        uint64_t epoch = id / 100;
        struct record record = {
            RECORD_COMPILATION,
            .compilation = {.id = id,
                            .kind = dice % 2,
                            .creator = creator,
                            .start_ns = now,
                            .code_bytes = 1 + seed % 900,
                            .jit_ns = seed % 100000,
                            .body = seed,
                            .shape = seed << 62 | 1,
                            .epoch = epoch,
                            .flags = dice == 14 ? COMPILED_CREATOR_IS_FIRST_USE : 0,
                            .pattern = span_of(creator == 3 ? "^a+$" : "")}};
        if (dice < 4)
            record = (struct record){RECORD_FREE,
                                     .free = {id, now, KIND_DYNAMIC, 40, creator, id / 130}};
        else if (dice == 4)
            record =
                (struct record){RECORD_MODULE_LOAD, .module_load = {id, 1, now, creator, epoch}};
        else if (dice == 5)
            record =
                (struct record){RECORD_MODULE_UNLOAD, .module_unload = {id - seed % 20, 1, now}};
        else if (dice == 6)
            record = (struct record){RECORD_COLLECTED, .collected = {now, epoch, epoch % 2}};
        assert_true(ledger_apply(ledger, &record, &image));
    }
}

static void assert_same(const struct map *a, const struct map *b, size_t size)
{
    assert_true(a->count > 0);
    assert_int_equal(a->count, b->count);
    for (const struct map_slot *slot = NULL; (slot = map_next(a, slot));)
        assert_memory_equal(slot->pointer, map_get(b, slot->key), size);
}

static void a_loaded_ledger_carries_on_like_the_stored_one(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 20; seed++) {
        struct ledger stored = {.most_creators = seed % 2 ? CREATORS / 2 : 0};
        struct ledger loaded = {0};
        struct buffer bytes = {0};
        apply_at_random(&stored, seed, 100, seed * 100);
        checkpoint_store_ledger(&stored, &bytes);
        assert_true(checkpoint_load_ledger(&loaded, buffer_span(&bytes)));
        apply_at_random(&stored, seed + 99, 100 + seed * 100, 50);
        apply_at_random(&loaded, seed + 99, 100 + seed * 100, 50);
        assert_memory_equal(&stored.clock, &loaded.clock, sizeof stored.clock);
        assert_same(&stored.creators, &loaded.creators, sizeof(struct creator_stats));
        assert_same(&stored.modules, &loaded.modules, offsetof(struct live_module, is_counted) + 1);
        ledger_free(&stored);
        ledger_free(&loaded);
        buffer_free(&bytes);
    }
}

static void a_full_ledger_counts_new_creators_and_their_frees_as_unknown(void **state)
{
    (void)state;
    struct ledger ledger = {.most_creators = 3};
    for (uint64_t id = 1; id <= 10; id++) {
        struct record made = {RECORD_COMPILATION,
                              .compilation = {id, KIND_DYNAMIC, .code_bytes = 8, .creator = id}};
        assert_true(ledger_apply(&ledger, &made, NULL));
    }
    struct record freed = {RECORD_FREE, .free = {9, 0, KIND_DYNAMIC, 8, 9}};
    assert_true(ledger_apply(&ledger, &freed, NULL));
    assert_int_equal(ledger.creators.count, 4);
    for (struct ledger_entry entry = {0}; ledger_next(&ledger, &entry);)
        assert_int_equal(population_live(&entry.stats->methods), entry.creator ? 1 : 6);

    struct buffer bytes = {0};
    checkpoint_store_ledger(&ledger, &bytes);
    assert_true(bytes.size < 4 * 50);
    buffer_free(&bytes);
    ledger_free(&ledger);
}

static void garbled_ledgers_are_safe_to_use(void **state)
{
    (void)state;
    struct ledger ledger = {0};
    struct buffer bytes = {0};
    uint64_t seed = 5;
    apply_at_random(&ledger, 3, 100, 300);
    checkpoint_store_ledger(&ledger, &bytes);
    for (size_t i = 0; i < bytes.size; i++) {
        uint8_t original = bytes.data[i];
        bytes.data[i] = (uint8_t)synthetic_random(&seed);
        assert_true(checkpoint_load_ledger(&ledger, buffer_span(&bytes)));
        bytes.data[i] = original;
        apply_at_random(&ledger, seed, 5000, 30);
        struct creator_stats sum = {0};
        for (struct ledger_entry entry = {0}; ledger_next(&ledger, &entry);)
            creator_stats_merge(&sum, entry.stats);
        assert_true(population_is_sound(&sum.methods));
    }
    buffer_free(&bytes);
    ledger_free(&ledger);
}

// Each of three segments has one compilation, and the second also finishes one from the first.
static void write_three_segments(struct synthetic *made)
{
    synthetic_begin_process(made, 1, 0);
    ADD_COMPILATION(made, .id = 1);
    ADD_COMPILATION(made, .id = 2, .status = STATUS_UNFINISHED);
    for (uint64_t segment = 2; segment <= 3; segment++) {
        struct running_totals totals = {.statuses[STATUS_OK] = segment == 2 ? 1 : 3};
        struct buffer bytes = {0};
        running_totals_fields(&(struct codec){.out = &bytes}, &totals);
        synthetic_begin_segment(made);
        ADD(made, RECORD_CHECKPOINT, checkpoint, .totals = buffer_span(&bytes));
        if (segment == 2)
            ADD_COMPILATION(made, .id = 2);
        ADD_COMPILATION(made, .id = segment + 1);
        buffer_free(&bytes);
    }
    synthetic_save(made);
}

static void a_segment_that_vanishes_during_the_reading_is_made_up_for(void **state)
{
    struct synthetic *made = *state;
    write_three_segments(made);
    for (uint64_t vanishes = 0; vanishes <= 1; vanishes++) {
        struct cursor *cursor = cursor_open(made->process, CURSOR_SKIP_BODIES);
        uint64_t rows = 0, missed = 0, checkpoints = 0;
        for (struct record record; cursor_next(cursor, &record);) {
            if (vanishes)
                (void)unlink(synthetic_segment_path(made, 2));
            rows += record.type == RECORD_COMPILATION;
            checkpoints += record.type == RECORD_CHECKPOINT;
            if (record.type == RECORD_CHECKPOINT)
                missed += running_totals_compilations(cursor_missed(cursor));
        }
        assert_int_equal(checkpoints, vanishes);
        assert_int_equal(missed, 2 * vanishes);
        assert_int_equal(rows + missed, 4);
        assert_int_equal(cursor_health(cursor).missing_segments, 0);
        cursor_close(cursor);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loaded_ledger_carries_on_like_the_stored_one),
        cmocka_unit_test(a_full_ledger_counts_new_creators_and_their_frees_as_unknown),
        cmocka_unit_test(garbled_ledgers_are_safe_to_use),
        SYNTHETIC_TEST(a_segment_that_vanishes_during_the_reading_is_made_up_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
