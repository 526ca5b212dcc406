#include "cil/body.h"
#include "cil/check.h"
#include "cil/emit.h"
#include "cil/opcodes.h"
#include "support/il_text.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

// Tokens, as they appear in code.
#define NOT_KNOWN " 00000000 "
#define NOTHING " 01000000 "
#define STATIC_2 " 02000000 "   // int (int, int)
#define INSTANCE_1 " 03000000 " // void (this, int)
#define FIELD " 04000000 "
#define TYPE " 05000000 "
#define SIGNATURE " 06000000 " // int (int)

#define CATCH(...)                   \
    {                                \
        CLAUSE_CATCH, __VA_ARGS__, 5 \
    }
#define FILTER(...)                \
    {                              \
        CLAUSE_FILTER, __VA_ARGS__ \
    }
#define FINALLY(...)                   \
    {                                  \
        CLAUSE_FINALLY, __VA_ARGS__, 0 \
    }

// A body for `int f(int)` with one local and a max stack of 3.
struct sample {
    const char *rule; // NULL if it is sound
    uint32_t offset;
    const char *hex;
    struct il_clause clauses[2];
};

static struct il_token look_up(const void *context, uint32_t token)
{
    (void)context;
    static const struct il_token TOKENS[] = {
        {.kind = IL_TOKEN_UNKNOWN},
        {.kind = IL_TOKEN_INVALID},
        {.kind = IL_TOKEN_METHOD, .effect_known = true, .returns_value = true, .parameters = 2},
        {.kind = IL_TOKEN_METHOD, .effect_known = true, .has_this = true, .parameters = 1},
        {.kind = IL_TOKEN_FIELD},
        {.kind = IL_TOKEN_TYPE},
        {.kind = IL_TOKEN_SIGNATURE, .effect_known = true, .returns_value = true, .parameters = 1},
    };
    return TOKENS[token];
}

static enum il_verdict check_body(struct span code, struct span clauses, struct il_fault *fault)
{
    struct il_method method = {.code = code,
                               .clauses = clauses,
                               .max_stack = 3,
                               .arguments = 1,
                               .locals = 1,
                               .results = 1,
                               .lookup = look_up};
    return il_check(&method, fault);
}

static enum il_verdict check_sample(const struct sample *sample, struct il_fault *fault)
{
    struct buffer il = il_from_hex(sample->hex);
    size_t count = (sample->clauses[0].handler_size > 0) + (sample->clauses[1].handler_size > 0);
    struct span clauses = {(const uint8_t *)sample->clauses, count * sizeof(struct il_clause)};
    enum il_verdict verdict = check_body(buffer_span(&il), clauses, fault);
    buffer_free(&il);
    return verdict;
}

static void expect_all(const struct sample *samples, size_t count)
{
    for (const struct sample *sample = samples; sample < samples + count; sample++) {
        struct il_fault fault;
        enum il_verdict verdict = check_sample(sample, &fault);
        bool is_right = sample->rule ? verdict == IL_BROKEN && fault.offset == sample->offset &&
                                           strcmp(fault.rule, sample->rule) == 0
                                     : verdict == IL_SOUND;
        if (!is_right)
            fail_msg("%s: verdict %d at %u: %s", sample->hex, verdict, fault.offset, fault.message);
    }
}

#define BROKEN(name, at, code, ...) \
    {                               \
        name, at, code,             \
        {                           \
            __VA_ARGS__             \
        }                           \
    }
#define PLAIN(name, at, code)                         \
    {                                                 \
        .rule = (name), .offset = (at), .hex = (code) \
    }
#define SOUND(code, ...) BROKEN(NULL, 0, code, __VA_ARGS__)

static void layout(void **state)
{
    (void)state;
    static const struct sample SAMPLES[] = {
        PLAIN("bad-opcode", 1, "02 A6 2A"),
        PLAIN("bad-opcode", 0, "FE08 2A"),
        PLAIN("bad-opcode", 2, "02 2A FE"),
        PLAIN("cut-off-operand", 0, "20 0100"),
        PLAIN("cut-off-operand", 1, "02 45 FFFFFFFF 2A"),
        PLAIN("branch-out-of-body", 0, "2B02 02 2A"),
        PLAIN("branch-out-of-body", 0, "2BFD"),
        PLAIN("branch-out-of-body", 1, "02 45 02000000 00000000 FFFFFF7F 02 2A"),
        PLAIN("branch-into-instruction", 0, "2B01 1F00 2A"),
        PLAIN("falls-off-end", 0, ""),
        PLAIN("falls-off-end", 1, "02 2CFD"),
        PLAIN("falls-off-end", 2, "02 2A 00"),
        PLAIN(NULL, 0, "2BFE"),
    };
    expect_all(SAMPLES, COUNT_OF(SAMPLES));
}

static void stack(void **state)
{
    (void)state;
    static const struct sample SAMPLES[] = {
        PLAIN("stack-underflow", 1, "02 58 2A"),
        PLAIN("stack-underflow", 1, "02 28" STATIC_2 "2A"),
        PLAIN("stack-underflow", 1, "02 6F" INSTANCE_1 "02 2A"),
        PLAIN("stack-underflow", 1, "02 29" SIGNATURE "2A"),
        PLAIN("stack-underflow", 2, "2B02 58 2A 2BFC"),
        PLAIN(NULL, 0, "02 73" INSTANCE_1 "2A"),
        PLAIN(NULL, 0, "02 02 29" SIGNATURE "2A"),
        PLAIN(NULL, 0, "02 2A 58 28" NOTHING "2A"),
        PLAIN("ret-depth", 0, "2A"),
        PLAIN("ret-depth", 2, "02 02 2A"),
        PLAIN("join-depth", 5, "02 02 2C01 02 2A"),
        PLAIN("join-depth", 0, "02 2BFD"),
        PLAIN("max-stack", 3, "02 02 02 02 58 58 58 2A"),
        PLAIN("stack-not-empty", 2, "02 02 FE0F 26 2A"),
        PLAIN("stack-not-empty", 1, "02 27" STATIC_2),
        BROKEN("try-depth", 1, "02 DE01 DC 02 2A", FINALLY(1, 2, 3, 1)),
        BROKEN("stack-underflow", 3, "DE04 26 26 DE00 02 2A", CATCH(0, 2, 2, 4)),
        SOUND("02 02 DE01 DC 02 2A", FINALLY(0, 4, 4, 1)),
    };
    expect_all(SAMPLES, COUNT_OF(SAMPLES));
}

static void operands(void **state)
{
    (void)state;
    static const struct sample SAMPLES[] = {
        PLAIN("bad-token", 0, "72" NOTHING "2A"),
        PLAIN("bad-token", 0, "28" FIELD "2A"),
        PLAIN("bad-token", 0, "7E" TYPE "2A"),
        PLAIN("bad-token", 0, "D0" SIGNATURE "2A"),
        PLAIN(NULL, 0, "D0" FIELD "2A"),
        PLAIN(NULL, 0, "7E" NOT_KNOWN "2A"),
        BROKEN("bad-token", 2, "DE02 DE00 02 2A", {CLAUSE_CATCH, 0, 2, 2, 2, 1}),
        PLAIN("bad-local", 0, "07 2A"),
        PLAIN("bad-local", 1, "02 0B 02 2A"),
        PLAIN("bad-local", 0, "FE0D 0001 2A"),
        PLAIN("bad-local", 2, "02 2A 1205 2A"),
        PLAIN(NULL, 0, "02 2A 1105 2A"),
        PLAIN("bad-argument", 0, "03 2A"),
        PLAIN("bad-argument", 1, "02 1001 02 2A"),
        PLAIN(NULL, 0, "02 0A 1100 2A"),
    };
    expect_all(SAMPLES, COUNT_OF(SAMPLES));
}

static void regions(void **state)
{
    (void)state;
    static const struct sample SAMPLES[] = {
        BROKEN("illegal-exit", 1, "02 2A DC", FINALLY(0, 2, 2, 1)),
        BROKEN("illegal-exit", 0, "2B01 DC 02 2A", FINALLY(0, 2, 2, 1)),
        BROKEN("illegal-exit", 2, "DE01 26 02 2A", CATCH(0, 2, 2, 1)),
        BROKEN("illegal-exit", 2, "DE02 DE00 02 2A", FINALLY(0, 2, 2, 2)),
        BROKEN("illegal-exit", 2, "DE06 DE04 FE11 DE00 02 2A", FILTER(0, 2, 6, 2, 2)),
        BROKEN("illegal-entry", 0, "2B01 00 DE01 DC 02 2A", FINALLY(2, 3, 5, 1)),
        BROKEN("illegal-entry", 0, "2B02 DE01 DC 02 2A", FINALLY(2, 2, 4, 1)),
        BROKEN("illegal-entry", 0, "DC DE00 02 2A", FINALLY(1, 2, 0, 1)),
        PLAIN("misplaced-instruction", 0, "DC"),
        PLAIN("misplaced-instruction", 1, "02 FE11"),
        BROKEN("misplaced-instruction", 2, "DE02 FE1A 02 2A", FINALLY(0, 2, 2, 2)),
        SOUND("DE02 FE1A 02 2A", CATCH(0, 2, 2, 2)),
        SOUND("DE04 FE11 DE00 02 2A", FILTER(0, 2, 4, 2, 2)),
        // A catch handler may leave into its own try block, which another also guards.
        SOUND("00 DE04 DEFC DEFA 02 2A", CATCH(0, 3, 3, 2), CATCH(0, 3, 5, 2)),
    };
    expect_all(SAMPLES, COUNT_OF(SAMPLES));
}

static void clauses(void **state)
{
    (void)state;
    static const struct sample SAMPLES[] = {
        BROKEN("bad-clause", 0, "DE01 DC 02 2A", {3, 0, 2, 2, 1, 0}),
        BROKEN("bad-clause", 0, "DE01 DC 02 2A", FINALLY(0, 0, 2, 1)),
        BROKEN("bad-clause", 0, "DE01 DC 02 2A", FINALLY(0, 1, 2, 1)),
        BROKEN("bad-clause", 2, "DE01 DC 02 2A", FINALLY(0, 2, 2, UINT32_MAX)),
        BROKEN("bad-clause", 2, "DE01 DC 02 2A", FINALLY(0, 3, 2, 1)),
        BROKEN("bad-clause", 1, "00 00 00 DC DC", FINALLY(0, 2, 3, 1), FINALLY(1, 2, 4, 1)),
        BROKEN("bad-clause", 0, "DE02 DC DC 02 2A", FINALLY(0, 3, 3, 1), FINALLY(0, 2, 2, 1)),
        SOUND("DE02 DC DC 02 2A", FINALLY(0, 2, 2, 1), FINALLY(0, 3, 3, 1)),
    };
    expect_all(SAMPLES, COUNT_OF(SAMPLES));
}

static void the_fault_that_the_jit_meets_first_wins(void **state)
{
    (void)state;
    static const struct sample SAMPLES[] = {
        PLAIN("bad-opcode", 1, "58 A6"),
        PLAIN("falls-off-end", 1, "58 00"),
        PLAIN("max-stack", 3, "02 02 02 02 2A"),
        PLAIN("ret-depth", 6, "72" NOTHING "02 2A"),
    };
    expect_all(SAMPLES, COUNT_OF(SAMPLES));
}

static void an_unknown_call_hides_the_depth_until_a_known_path_joins(void **state)
{
    (void)state;
    static const struct sample HIDDEN = PLAIN(NULL, 0, "28" NOT_KNOWN "58 58 2A");
    struct il_fault fault;
    assert_int_equal(check_sample(&HIDDEN, &fault), IL_PARTLY_CHECKED);
    static const struct sample SAMPLES[] = {
        PLAIN("stack-underflow", 8, "02 2C07 28" NOT_KNOWN "58 2A 2BFC"),
        PLAIN("bad-local", 5, "28" NOT_KNOWN "07 2A"),
    };
    expect_all(SAMPLES, COUNT_OF(SAMPLES));
}

static void deep_nesting_needs_no_recursion(void **state)
{
    (void)state;
    const uint32_t depth = 100000, leave_size = 5;
    struct buffer il = {0}, list = {0};
    emit(&il, OP_LEAVE, depth);
    for (uint32_t i = 0; i < depth; i++) {
        emit(&il, OP_ENDFINALLY, 0);
        struct il_clause clause = FINALLY(0, leave_size + i, leave_size + i, 1);
        buffer_append(&list, &clause, sizeof clause);
    }
    emit(&il, OP_LDARG_0, 0);
    emit(&il, OP_RET, 0);
    struct il_fault fault;
    assert_int_equal(check_body(buffer_span(&il), buffer_span(&list), &fault), IL_SOUND);
    buffer_free(&il);
    buffer_free(&list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layout),
        cmocka_unit_test(stack),
        cmocka_unit_test(operands),
        cmocka_unit_test(regions),
        cmocka_unit_test(clauses),
        cmocka_unit_test(the_fault_that_the_jit_meets_first_wins),
        cmocka_unit_test(an_unknown_call_hides_the_depth_until_a_known_path_joins),
        cmocka_unit_test(deep_nesting_needs_no_recursion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
