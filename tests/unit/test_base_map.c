#include "base/map.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

enum {
    KEY_COUNT = 600,
    STEPS_PER_PHASE = 6000
};

// What the map should hold, by the index of the key. 0 stands for absent.
struct model {
    uint64_t numbers[KEY_COUNT];
    unsigned key_shift;
    unsigned short random[3];
};

static uint64_t model_key(const struct model *model, size_t index)
{
    return (uint64_t)(index + 1) << model->key_shift;
}

static void model_step(struct model *model, struct map *map, long insert_percent)
{
    size_t index = (size_t)nrand48(model->random) % KEY_COUNT;
    uint64_t key = model_key(model, index);
    if (nrand48(model->random) % 100 < insert_percent) {
        struct map_slot *slot = map_insert(map, key);
        assert_non_null(slot);
        assert_int_equal(slot->number, model->numbers[index]);
        slot->number = model->numbers[index] = 1 + (uint64_t)nrand48(model->random);
    } else {
        assert_int_equal((uintptr_t)map_remove(map, key), model->numbers[index]);
        model->numbers[index] = 0;
    }
}

static void model_compare(const struct model *model, const struct map *map)
{
    size_t count = 0;
    for (size_t index = 0; index < KEY_COUNT; index++) {
        const struct map_slot *slot = map_find(map, model_key(model, index));
        assert_int_equal(slot != NULL, model->numbers[index] != 0);
        assert_int_equal(slot ? slot->number : 0, model->numbers[index]);
        count += slot != NULL;
    }
    assert_int_equal(map->count, count);

    size_t visited = 0;
    for (const struct map_slot *slot = NULL; (slot = map_next(map, slot)); visited++)
        assert_ptr_equal(slot, map_find(map, slot->key));
    assert_int_equal(visited, count);
}

static void behaves_like_a_plain_array(void **state)
{
    (void)state;
    // Keys shaped like counters, like aligned addresses, and with only high bits.
    static const unsigned key_shifts[] = {0, 12, 52};
    static const long insert_percents[] = {90, 50, 3, 70, 0};
    for (unsigned short seed = 0; seed < 6; seed++) {
        struct model model = {.key_shift = key_shifts[seed % 3], .random = {1, 2, seed}};
        struct map map = {0};
        for (int step = 0; step < 5 * STEPS_PER_PHASE; step++) {
            model_step(&model, &map, insert_percents[step / STEPS_PER_PHASE]);
            if (step % 50 == 0)
                model_compare(&model, &map);
        }
        map_free(&map);
    }
}

static void zeroed_map_is_empty(void **state)
{
    (void)state;
    struct map map = {0};
    assert_null(map_get(&map, 1));
    assert_null(map_remove(&map, 1));
    assert_null(map_next(&map, NULL));
    map_free(&map);
}

static void key_zero_is_never_stored(void **state)
{
    (void)state;
    struct map map = {0};
    assert_true(map_put(&map, 1, &map));
    assert_false(map_put(&map, 0, &map));
    assert_null(map_find(&map, 0));
    assert_null(map_remove(&map, 0));
    assert_int_equal(map.count, 1);
    map_free(&map);
}

static void putting_again_replaces(void **state)
{
    (void)state;
    int first = 0;
    int second = 0;
    struct map map = {0};
    assert_true(map_put(&map, UINT64_MAX, &first));
    assert_true(map_put(&map, UINT64_MAX, &second));
    assert_ptr_equal(map_get(&map, UINT64_MAX), &second);
    assert_int_equal(map.count, 1);
    map_free(&map);
}

static void memory_follows_the_contents(void **state)
{
    (void)state;
    struct map map = {0};
    for (uint64_t key = 1; key <= 10000; key++)
        assert_non_null(map_insert(&map, key));
    for (uint64_t key = 4; key <= 10000; key++)
        map_remove(&map, key);
    assert_int_equal(map.count, 3);
    assert_true(map.capacity <= 32);
    map_free(&map);
}

// In the sanitized build, a value that is not freed fails this test.
static void values_can_be_freed_with_the_map(void **state)
{
    (void)state;
    struct map map = {0};
    for (uint64_t key = 1; key <= 100; key++)
        assert_true(map_put(&map, key, malloc(8)));
    map_free_with_values(&map);
    assert_int_equal(map.count, 0);
    assert_null(map_get(&map, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(behaves_like_a_plain_array),
        cmocka_unit_test(zeroed_map_is_empty),
        cmocka_unit_test(key_zero_is_never_stored),
        cmocka_unit_test(putting_again_replaces),
        cmocka_unit_test(memory_follows_the_contents),
        cmocka_unit_test(values_can_be_freed_with_the_map),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
