#include "agent/core/thread.h"
#include "os/own_threads.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

// cmocka's assertions work only on the main thread, so the others leave what they saw here.
static struct {
    uint64_t id;
    bool was_unknown, was_zeroed, is_on_own_stack, compiles_in_background;
    uint64_t value_at_end;
    int ends;
} seen;

static void ended(UNUSED struct thread *thread, void *state)
{
    seen.value_at_end = *(uint64_t *)state;
    seen.ends++;
}

static struct thread_part odd = {.size = 3};
static struct thread_part number = {.size = sizeof(uint64_t), .end = ended};

static void *use_parts(void *name)
{
    own_thread_set_name(name);
    seen.was_unknown = !thread_if_known();
    const struct thread *thread = thread_current();
    uint64_t *value = thread_part_of(thread, &number);
    uintptr_t here = (uintptr_t)CURRENT_NATIVE_FRAME();
    seen.id = thread->id;
    seen.was_zeroed = *value == 0;
    seen.is_on_own_stack = here >= thread->stack_low && here < thread->stack_high;
    seen.compiles_in_background = thread->compiles_in_background;
    *value = 42;
    memset(thread_part_of(thread_current(), &odd), 0xFF, odd.size);
    return NULL;
}

static void run_thread(char *name)
{
    pthread_t thread;
    memset(&seen, 0, sizeof seen);
    assert_int_equal(pthread_create(&thread, NULL, use_parts, name), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
}

// Every test adds the parts again, as an attach does that is retried.
static int add_parts(UNUSED void **state)
{
    thread_part_add(&odd);
    thread_part_add(&number);
    return threads_init() ? 0 : -1;
}

static void only_the_tiering_thread_compiles_in_the_background(UNUSED void **state)
{
    run_thread(".NET TP Worker");
    assert_false(seen.compiles_in_background);
    run_thread(".NET Tiered Com");
    assert_true(seen.compiles_in_background);
}

static void each_thread_gets_zeroed_parts_that_end_once_with_it(UNUSED void **state)
{
    for (int i = 0; i < 2; i++) {
        run_thread("any");
        assert_true(seen.was_unknown && seen.was_zeroed && seen.is_on_own_stack);
        assert_true(seen.id && seen.id != own_thread_id());
        assert_int_equal(seen.ends, 1);
        assert_int_equal(seen.value_at_end, 42);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(only_the_tiering_thread_compiles_in_the_background, add_parts),
        cmocka_unit_test_setup(each_thread_gets_zeroed_parts_that_end_once_with_it, add_parts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
