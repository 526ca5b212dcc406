// The forms that probes give a method, byte for byte.
#include "cil/rewrite.h"
#include "support/il_text.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

// Each addition pushes its own number and pops it, so that it can be told in the output.
static const uint8_t PROLOGUE[] = {0x17, 0x26}, HANDLER[] = {0x18, 0x26};
static const uint8_t EPILOGUE[] = {0x19, 0x26}, INSERTED[] = {0x1A, 0x26};

static struct il_additions counted(void)
{
    return (struct il_additions){.prologue = {PROLOGUE, sizeof PROLOGUE}, .extra_stack = 1};
}

static struct il_additions timed(uint32_t result_local)
{
    struct il_additions additions = counted();
    additions.on_exception = (struct span){HANDLER, sizeof HANDLER};
    additions.epilogue = (struct span){EPILOGUE, sizeof EPILOGUE};
    additions.result_local = result_local;
    additions.locals_token = 0x11000009;
    return additions;
}

// The result lasts until the next call.
static struct il_additions inserted_at(uint32_t first, uint32_t second)
{
    static struct il_insertion insertions[2];
    insertions[0] = (struct il_insertion){first, {INSERTED, sizeof INSERTED}};
    insertions[1] = (struct il_insertion){second, {INSERTED, sizeof INSERTED}};
    struct il_additions additions = counted();
    additions.insertions = insertions;
    additions.insertion_count = COUNT_OF(insertions);
    return additions;
}

static bool rewrite(const char *body_hex, struct il_additions additions, struct buffer *out,
                    struct buffer *map)
{
    struct buffer bytes = il_from_hex(body_hex);
    struct method_body body;
    assert_true(method_body_read(buffer_span(&bytes), &body));
    bool is_rewritten = il_rewrite(&body, &additions, out, map);
    buffer_free(&bytes);
    return is_rewritten;
}

static void expect_body(const char *body_hex, struct il_additions additions, const char *new_hex)
{
    struct buffer out = {0}, expected = il_from_hex(new_hex);
    assert_true(rewrite(body_hex, additions, &out, NULL));
    assert_int_equal(out.size, expected.size);
    assert_memory_equal(out.data, expected.data, out.size);
    buffer_free(&out);
    buffer_free(&expected);
}

static void expect_refusal(const char *body_hex, struct il_additions additions)
{
    struct buffer out = {0};
    assert_false(rewrite(body_hex, additions, &out, NULL));
    buffer_free(&out);
}

static void a_prologue_alone_leaves_returns_as_they_are(void **state)
{
    (void)state;
    expect_body("0A 02 2A", counted(), "0330 0900 04000000 00000000 1726 02 2A");
}

static void a_method_without_a_result_leaves_the_protected_region(void **state)
{
    (void)state;
    expect_body("06 2A", timed(IL_NO_RESULT),
                "0B30 0900 0D000000 09000011 1726 DD03000000 1826 DC 1926 2A 000000"
                "411C0000 04000000 02000000 05000000 07000000 03000000 00000000");
}

static void each_return_stores_the_result(void **state)
{
    (void)state;
    expect_body("1E 02 2C02 03 2A 04 2A", timed(0x102),
                "0B30 0900 26000000 09000011 1726 02 390A000000"
                "03 FE0E0201 DD0D000000 04 FE0E0201 DD03000000"
                "1826 DC 1926 FE0C0201 2A 0000"
                "411C0000 04000000 02000000 1A000000 1C000000 03000000 00000000");
}

static void a_method_that_only_throws_is_protected_too(void **state)
{
    (void)state;
    expect_body("0A 14 7A", timed(0),
                "0B30 0900 0E000000 09000011 1726 14 7A 1826 DC 1926 FE0C0000 2A 0000"
                "411C0000 04000000 02000000 02000000 04000000 03000000 00000000");
}

static void a_switch_follows_its_targets_both_ways(void **state)
{
    (void)state;
    expect_body("42 02 45 02000000 F2FFFFFF 01000000 2A 2A", timed(IL_NO_RESULT),
                "0B30 0900 20000000 09000011 1726 02 45 02000000 F2FFFFFF 05000000"
                "DD08000000 DD03000000 1826 DC 1926 2A"
                "411C0000 04000000 02000000 18000000 1A000000 03000000 00000000");
}

// try { try { leave } filter { pop; 1 } { pop; leave } } finally { } ret
static void nested_clauses_and_a_filter_stay_inside_the_new_one(void **state)
{
    (void)state;
    expect_body("1B30 0100 0B000000 01000011 DE08 26 17 FE11 26 DE01 DC 2A 00"
                "011C0000 0100 0000 02 0600 03 02000000 0200 0000 09 0900 01 00000000",
                timed(IL_NO_RESULT),
                "1B30 0200 1D000000 09000011 1726 DD0B000000 26 17 FE11 26 DD01000000 DC"
                "DD03000000 1826 DC 1926 2A 000000 414C0000"
                "01000000 02000000 05000000 0B000000 06000000 07000000"
                "02000000 02000000 0F000000 11000000 01000000 00000000"
                "04000000 02000000 15000000 17000000 03000000 00000000");
}

static void a_branch_runs_the_insertion_at_its_target_but_not_the_prologue(void **state)
{
    (void)state;
    expect_body("1A 02 2C02 2BFB 2A", inserted_at(0, 5),
                "0330 0900 12000000 00000000 1726 1A26 02 3905000000 38F3FFFFFF 1A26 2A");
}

static void an_insertion_belongs_to_the_region_of_its_instruction(void **state)
{
    (void)state;
    expect_body("1B30 0100 04000000 01000011 DE01 DC 2A 01100000 0200 0000 02 0200 01 00000000",
                inserted_at(2, 3),
                "1B30 0200 0D000000 01000011 1726 DD03000000 1A26 DC 1A26 2A 000000"
                "411C0000 02000000 02000000 05000000 07000000 03000000 00000000");
}

static void the_map_has_every_old_instruction(void **state)
{
    (void)state;
    static const struct il_move EXPECTED[] = {{0, 2, 1},  {1, 3, 1},  {3, 8, 1},
                                              {4, 11, 1}, {5, 20, 1}, {6, 23, 1}};
    struct il_additions additions = timed(0);
    additions.insertions = inserted_at(3, 5).insertions;
    additions.insertion_count = 2;
    struct buffer out = {0}, map = {0};
    assert_true(rewrite("1E 02 2C02 03 2A 04 2A", additions, &out, &map));
    assert_int_equal(map.size, sizeof EXPECTED);
    assert_memory_equal(map.data, EXPECTED, sizeof EXPECTED);
    buffer_free(&out);
    buffer_free(&map);
}

static void tail_calls_take_a_prologue_and_no_handler(void **state)
{
    (void)state;
    expect_body("22 FE14 2801000006 2A", counted(),
                "0330 0900 0A000000 00000000 1726 FE14 2801000006 2A");
    expect_body("16 2701000006", counted(), "0330 0900 07000000 00000000 1726 2701000006");
    expect_refusal("22 FE14 2801000006 2A", timed(IL_NO_RESULT));
    expect_refusal("16 2701000006", timed(0));
}

static void an_operand_that_looks_like_a_tail_call_is_none(void **state)
{
    (void)state;
    static const uint8_t CODE[] = {0x20, 0xFE, 0x14, 0x27, 0x00, 0x2A};
    assert_false(il_has_tail_call((struct span){CODE, sizeof CODE}));
}

static void misplaced_insertions_and_clauses_are_refused(void **state)
{
    (void)state;
    expect_refusal("0E 1F05 2A", inserted_at(0, 1));
    expect_refusal("0E 1F05 2A", inserted_at(2, 0));
    expect_refusal("0E 1F05 2A", inserted_at(0, 3));
    expect_refusal("1B30 0100 04000000 00000000 DE01 DC 2A 01100000 0200 0000 01 0200 01 00000000",
                   timed(IL_NO_RESULT));
}

static void the_stack_size_does_not_wrap(void **state)
{
    (void)state;
    expect_body("0330 FFFF 01000000 00000000 2A", counted(), "0330 FFFF 03000000 00000000 1726 2A");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_prologue_alone_leaves_returns_as_they_are),
        cmocka_unit_test(a_method_without_a_result_leaves_the_protected_region),
        cmocka_unit_test(each_return_stores_the_result),
        cmocka_unit_test(a_method_that_only_throws_is_protected_too),
        cmocka_unit_test(a_switch_follows_its_targets_both_ways),
        cmocka_unit_test(nested_clauses_and_a_filter_stay_inside_the_new_one),
        cmocka_unit_test(a_branch_runs_the_insertion_at_its_target_but_not_the_prologue),
        cmocka_unit_test(an_insertion_belongs_to_the_region_of_its_instruction),
        cmocka_unit_test(the_map_has_every_old_instruction),
        cmocka_unit_test(tail_calls_take_a_prologue_and_no_handler),
        cmocka_unit_test(an_operand_that_looks_like_a_tail_call_is_none),
        cmocka_unit_test(misplaced_insertions_and_clauses_are_refused),
        cmocka_unit_test(the_stack_size_does_not_wrap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
