#include "analysis/source/sites.h"
#include "record/frames.h"
#include "support/synthetic.h"

enum {
    CORE = 1,
    APP,
    INIT,
    HELPER,
    LOOP,
    EARLY,        // made before the entry assembly was loaded
    NEVER_USED,   // no record uses it, so the search for its first use reads to the end
    FIRST_TIER,   // Init, Helper, Loop
    INLINED,      // Init, Loop
    AFTER_A_LOOP, // Init, and a later statement of Loop
};

static void add_stack(struct synthetic *synthetic, uint64_t id, const struct stack_frame *callers,
                      size_t count)
{
    struct buffer frames = {0};
    stack_frame_append(&frames, (struct stack_frame){.function = INIT});
    for (size_t i = 0; i < count; i++)
        stack_frame_append(&frames, callers[i]);
    ADD(synthetic, RECORD_STACK, stack, .id = id, .frames = buffer_span(&frames));
    if (id != NEVER_USED)
        ADD_COMPILATION(synthetic, .id = id, .kind = KIND_DYNAMIC, .creator = id);
    buffer_free(&frames);
}

static void make_recording(struct synthetic *synthetic)
{
    synthetic_begin_process(synthetic, 1, 0);
    ADD(synthetic, RECORD_IMAGE, image, .id = CORE, .name = span_of("System.Private.CoreLib"));
    ADD(synthetic, RECORD_FUNCTION, function, INIT, CORE, 1,
        span_of("System.Reflection.Emit.DynamicMethod.Init"));
    add_stack(synthetic, EARLY, NULL, 0);
    add_stack(synthetic, NEVER_USED, NULL, 0);
    ADD(synthetic, RECORD_IMAGE, image, .id = APP, .flags = IMAGE_ENTRY, .name = span_of("App"));
    ADD(synthetic, RECORD_FUNCTION, function, HELPER, APP, 1, span_of("App.Helper"));
    ADD(synthetic, RECORD_FUNCTION, function, LOOP, APP, 2, span_of("App.Loop"));
    add_stack(synthetic, FIRST_TIER, (struct stack_frame[]){{HELPER, 0, false}, {LOOP, 9, false}},
              2);
    add_stack(synthetic, INLINED, &(struct stack_frame){LOOP, 9, true}, 1);
    add_stack(synthetic, AFTER_A_LOOP, &(struct stack_frame){LOOP, 40, true}, 1);
    synthetic_save(synthetic);
}

static void expect_site(struct sites *sites, uint64_t stack)
{
    const char *method = stack <= NEVER_USED    ? "System.Reflection.Emit.DynamicMethod.Init"
                         : stack < AFTER_A_LOOP ? "App.Helper"
                                                : "App.Loop";
    const struct origin *origin = sites_origin(sites, stack);
    assert_true(origin && span_is(origin->site.method, method));
}

static void answers_do_not_depend_on_the_order_of_asking(void **state)
{
    struct synthetic *synthetic = *state;
    make_recording(synthetic);
    struct recorded_process process = {.folder = synthetic->process};
    struct selection selection = {0};
    for (int as_they_come = 0; as_they_come < 2; as_they_come++) {
        struct cursor *cursor = cursor_open(process.folder, CURSOR_SKIP_BODIES);
        struct sites *sites = sites_open(&process, cursor, &selection);
        for (struct record record; cursor_next(cursor, &record);)
            if (as_they_come && record.type == RECORD_STACK)
                expect_site(sites, record.stack.id);
        for (uint64_t stack = AFTER_A_LOOP; stack >= EARLY; stack--)
            expect_site(sites, stack);
        assert_null(sites_origin(sites, 0));
        assert_null(sites_stack(sites, AFTER_A_LOOP + 1));
        sites_close(sites);
        cursor_close(cursor);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYNTHETIC_TEST(answers_do_not_depend_on_the_order_of_asking)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
