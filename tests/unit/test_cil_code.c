// Decoding, emitting, rewriting and identifying IL.
#include "cil/decode.h"
#include "cil/emit.h"
#include "cil/identity.h"
#include "cil/rewrite.h"
#include "support/il_text.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static void every_opcode_decodes_as_emitted(void **state)
{
    (void)state;
    for (unsigned code = 0; code < 0x200; code++) {
        const struct opcode *opcode = opcode_find(code);
        int64_t operand = opcode && opcode->operand && code != OP_SWITCH ? 0x71 : 0;
        struct buffer il = {0};
        emit(&il, code, operand);
        assert_int_equal(il.failed, opcode == NULL);
        struct reader reader = reader_of(buffer_span(&il));
        struct instruction instruction = {0};
        if (opcode) {
            assert_true(instruction_next(&reader, &instruction));
            assert_int_equal(instruction.code, code);
            assert_int_equal(instruction.operand, operand);
            assert_int_equal(instruction.end, il.size);
        }
        buffer_free(&il);
    }
}

static void targets_count_from_the_end_of_the_instruction(void **state)
{
    (void)state;
    struct buffer il = il_from_hex("2BFC 45 02000000 F1FFFFFF 03000000");
    struct reader reader = reader_of(buffer_span(&il));
    struct instruction instruction;
    assert_true(instruction_next(&reader, &instruction));
    assert_int_equal(instruction_target(&instruction, 0), -2);
    assert_true(instruction_next(&reader, &instruction));
    assert_int_equal(instruction_target_count(&instruction), 2);
    assert_int_equal(instruction_target(&instruction, 0), 0);
    assert_int_equal(instruction_target(&instruction, 1), 18);
    assert_false(instruction_next(&reader, &instruction) || reader.failed);
    buffer_free(&il);
}

// Adds "nop" before the body, and "dup pop" at its end. `expected_hex` is NULL for a refusal.
static void expect_rewritten(const char *body_hex, const char *expected_hex)
{
    static const uint8_t PROLOGUE[] = {0}, EPILOGUE[] = {OP_DUP, OP_POP};
    struct il_additions additions = {.prologue = {PROLOGUE, sizeof PROLOGUE},
                                     .epilogue = {EPILOGUE, sizeof EPILOGUE},
                                     .extra_stack = 1};
    struct buffer bytes = il_from_hex(body_hex), out = {0};
    struct buffer expected = il_from_hex(expected_hex ? expected_hex : "");
    struct method_body body;
    assert_true(method_body_read(buffer_span(&bytes), &body));
    assert_int_equal(il_rewrite(&body, &additions, &out, NULL), expected_hex != NULL);
    assert_true(!expected_hex || span_equals(buffer_span(&out), buffer_span(&expected)));
    buffer_free(&bytes);
    buffer_free(&out);
    buffer_free(&expected);
}

static void rewriting_moves_branches_and_sends_returns_to_the_epilogue(void **state)
{
    (void)state;
    expect_rewritten("16 02 2CFD 02 2A", "0330 0900 10000000 00000000"
                                         "00 02 39FAFFFFFF 02 3800000000 25 26 2A");
}

static void rewriting_moves_clauses(void **state)
{
    (void)state;
    expect_rewritten("1B30 0100 05000000 01000011 DE01 DC 02 2A 000000"
                     "01100000 0200 0000 02 0200 01 00000000",
                     "1B30 0200 10000000 01000011 00 DD01000000 DC 02 3800000000 25 26 2A"
                     "411C0000 02000000 01000000 05000000 06000000 01000000 00000000");
}

static void rewriting_refuses_what_it_would_break(void **state)
{
    (void)state;
    expect_rewritten("0A A6 2A", NULL);
    expect_rewritten("16 2B01 1F00 2A", NULL);
    expect_rewritten("0E 2B10 2A", NULL);
    expect_rewritten("22 FE14 2801000006 2A", NULL);
}

// Tokens that differ only in their first byte stand for the same thing.
static uint64_t meaning(const void *context, uint32_t token)
{
    (void)context;
    return token >> 8;
}

static void expect_alike(const char *left, const char *right, bool in_body, bool in_shape)
{
    struct buffer a = il_from_hex(left), b = il_from_hex(right);
    struct il_identity first = il_identify(buffer_span(&a), (struct span){0}, 1, meaning, NULL);
    struct il_identity second = il_identify(buffer_span(&b), (struct span){0}, 1, meaning, NULL);
    assert_int_equal(first.body == second.body, in_body);
    assert_int_equal(first.shape == second.shape, in_shape);
    buffer_free(&a);
    buffer_free(&b);
}

static void identity_follows_meaning_and_shape_ignores_constants(void **state)
{
    (void)state;
    expect_alike("2801000006 2A", "2802000006 2A", true, true);
    expect_alike("2801000006 2A", "2801010006 2A", false, false);
    expect_alike("7201000070 2A", "7201010070 2A", false, true);
    expect_alike("2B01 17 2A", "3805000000 2000100000 2A", false, true);
    expect_alike("1100 2A", "1101 2A", false, false);
    expect_alike("02 03 58 2A", "03 02 58 2A", false, false);
    expect_alike("A6 01", "A6 02", false, false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_opcode_decodes_as_emitted),
        cmocka_unit_test(targets_count_from_the_end_of_the_instruction),
        cmocka_unit_test(rewriting_moves_branches_and_sends_returns_to_the_epilogue),
        cmocka_unit_test(rewriting_moves_clauses),
        cmocka_unit_test(rewriting_refuses_what_it_would_break),
        cmocka_unit_test(identity_follows_meaning_and_shape_ignores_constants),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
