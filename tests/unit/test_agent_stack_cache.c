#include "agent/runtime/modules.h"
#include "agent/stacks/stack_cache.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

// A made-up stack with three linked frames, and room for a return address that the chain skips.
enum {
    INNER = 4,
    MIDDLE = 12,
    HIDDEN = 17,
    OUTER = 24,
    WORDS = 32
};

static uintptr_t words[WORDS];
static struct thread thread;
static struct definition first, second;

static const struct native_frame *frame_at(size_t index)
{
    return (const struct native_frame *)&words[index];
}

// The cache cannot be emptied, so each test gets return addresses of its own.
static int make_stack(UNUSED void **state)
{
    static uintptr_t code = 0;
    code += 0x1000;
    memset(words, 0, sizeof words);
    words[INNER] = (uintptr_t)&words[MIDDLE];
    words[MIDDLE] = (uintptr_t)&words[OUTER];
    words[INNER + 1] = code + 1;
    words[MIDDLE + 1] = code + 2;
    words[HIDDEN] = code + 3;
    words[OUTER + 1] = code + 4;
    thread =
        (struct thread){.stack_low = (uintptr_t)words, .stack_high = (uintptr_t)(words + WORDS)};
    return 0;
}

static struct walked_frame returning_through(size_t index)
{
    uintptr_t slot = (uintptr_t)&words[index];
    return (struct walked_frame){.ip = words[index], .sp = slot + ARCH_CALL_PUSHES_BYTES};
}

static void add(struct definition *stack, bool can_unload)
{
    struct walked_frame frames[] = {returning_through(MIDDLE + 1), returning_through(HIDDEN),
                                    returning_through(OUTER + 1)};
    stack_cache_add(&thread, frame_at(INNER), frames, COUNT_OF(frames), stack, can_unload);
}

static struct definition *find(void)
{
    return stack_cache_find(&thread, frame_at(INNER));
}

static void a_stack_is_known_by_its_return_addresses_and_not_its_locals(UNUSED void **state)
{
    assert_null(find());
    add(&first, false);
    words[MIDDLE + 2] = 42;
    assert_ptr_equal(find(), &first);
    words[OUTER + 1]++;
    assert_null(find());
}

static void callers_that_the_chain_skips_are_told_apart(UNUSED void **state)
{
    add(&first, false);
    words[HIDDEN]++;
    assert_null(find());
    add(&second, false);
    assert_ptr_equal(find(), &second);
    words[HIDDEN]--;
    assert_ptr_equal(find(), &first);
}

static void the_same_chain_at_another_depth_is_another_stack(UNUSED void **state)
{
    add(&first, false);
    thread.stack_high -= sizeof words[0];
    assert_null(find());
}

static void a_frame_that_could_not_be_recognised_keeps_the_stack_out(UNUSED void **state)
{
    struct walked_frame frames[] = {returning_through(HIDDEN), returning_through(HIDDEN),
                                    returning_through(WORDS - 1)};
    frames[0].ip++;
    frames[1].sp = 0;
    frames[2].sp += sizeof words[0];
    for (size_t i = 0; i < COUNT_OF(frames); i++) {
        stack_cache_add(&thread, frame_at(INNER), &frames[i], 1, &first, false);
        assert_null(find());
    }
}

static void nothing_is_kept_for_a_thread_with_unknown_bounds(UNUSED void **state)
{
    thread = (struct thread){0};
    stack_cache_add(&thread, frame_at(INNER), NULL, 0, &first, false);
    assert_null(find());
}

static void an_unload_voids_only_stacks_through_collectible_code(UNUSED void **state)
{
    add(&first, false);
    words[HIDDEN]++;
    add(&second, true);
    assert_ptr_equal(find(), &second);
    module_unloading(1);
    assert_null(find());
    words[HIDDEN]--;
    assert_ptr_equal(find(), &first);
}

static void the_chain_ends_at_a_link_that_does_not_lead_outward(UNUSED void **state)
{
    assert_ptr_equal(native_frame_caller(&thread, frame_at(MIDDLE)), frame_at(OUTER));
    const uintptr_t bad_links[] = {0,
                                   (uintptr_t)&words[INNER],
                                   (uintptr_t)&words[MIDDLE],
                                   (uintptr_t)&words[OUTER] + 1,
                                   (uintptr_t)&words[WORDS - 1],
                                   UINTPTR_MAX - 7};
    for (size_t i = 0; i < COUNT_OF(bad_links); i++) {
        words[MIDDLE] = bad_links[i];
        assert_null(native_frame_caller(&thread, frame_at(MIDDLE)));
    }
}

static void a_full_cache_starts_again(UNUSED void **state)
{
    uintptr_t oldest = words[OUTER + 1];
    add(&first, false);
    for (uintptr_t i = 1; i <= 50000; i++) {
        words[OUTER + 1] = i << 32;
        add(&second, false);
    }
    assert_ptr_equal(find(), &second);
    words[OUTER + 1] = oldest;
    assert_null(find());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_stack_is_known_by_its_return_addresses_and_not_its_locals,
                               make_stack),
        cmocka_unit_test_setup(callers_that_the_chain_skips_are_told_apart, make_stack),
        cmocka_unit_test_setup(the_same_chain_at_another_depth_is_another_stack, make_stack),
        cmocka_unit_test_setup(a_frame_that_could_not_be_recognised_keeps_the_stack_out,
                               make_stack),
        cmocka_unit_test_setup(nothing_is_kept_for_a_thread_with_unknown_bounds, make_stack),
        cmocka_unit_test_setup(an_unload_voids_only_stacks_through_collectible_code, make_stack),
        cmocka_unit_test_setup(the_chain_ends_at_a_link_that_does_not_lead_outward, make_stack),
        cmocka_unit_test_setup(a_full_cache_starts_again, make_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
