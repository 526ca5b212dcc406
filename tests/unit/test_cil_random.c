// Seeded random bodies. Each lies in an allocation of its own size, for the sanitizers.
#include "analysis/il/diagnosis.h"
#include "base/hash.h"
#include "cil/check.h"
#include "cil/identity.h"
#include "cil/rewrite.h"
#include "support/il_text.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

enum {
    ROUNDS = 100000
};

// Sound bodies with their headers and clauses, to be damaged.
static const char *const SEEDS[] = {
    "46 02 45 01000000 02000000 17 2A 02 2DF1 14 7A",
    "1B30 0200 06000000 00000000 DE02 DC DC 02 2A 0000"
    "011C0000 0200 0000 02 0200 01 00000000 0200 0000 03 0300 01 00000000",
    "1B30 0200 0C000000 00000000 00 00 DE06 FE11 DEF9 FE1A 02 2A"
    "011C0000 0100 0000 04 0600 02 04000000 0000 0000 04 0800 02 01000001",
};

static uint32_t below(size_t limit)
{
    static uint64_t counter;
    return limit ? (uint32_t)(hash_pair(++counter, 1) % limit) : 0;
}

static struct span damaged_body(void)
{
    struct buffer seed = il_from_hex(SEEDS[below(COUNT_OF(SEEDS))]);
    if (!seed.data)
        abort();
    for (uint32_t changes = below(8) ? below(4) : 40; changes; changes--)
        seed.data[below(seed.size)] = (uint8_t)below(below(2) ? 256 : 12);
    size_t size = below(16) ? seed.size : 1 + below(seed.size);
    uint8_t *exact = malloc(size);
    assert_non_null(exact);
    memcpy(exact, seed.data, size);
    buffer_free(&seed);
    return (struct span){exact, size};
}

static struct il_token look_up(const void *context, uint32_t token)
{
    (void)context;
    return (struct il_token){.kind = token >> 24 == 1 ? IL_TOKEN_TYPE : IL_TOKEN_METHOD,
                             .effect_known = true,
                             .parameters = token};
}

static uint64_t meaning(const void *context, uint32_t token)
{
    (void)context;
    return token;
}

static enum il_verdict check_body(const struct method_body *body)
{
    struct buffer clauses = {0};
    bool is_read = method_body_clauses(body->sections, &clauses);
    struct il_method method = {.code = body->code,
                               .clauses = buffer_span(&clauses),
                               .max_stack = body->max_stack,
                               .arguments = 1,
                               .locals = 1,
                               .results = 1,
                               .lookup = look_up};
    struct il_fault fault;
    enum il_verdict verdict = il_check(&method, &fault);
    assert_int_equal(verdict == IL_BROKEN, fault.rule && fault.message[0]);
    assert_true(il_identify(method.code, method.clauses, 0, meaning, NULL).body != 0);
    buffer_free(&clauses);
    return is_read ? verdict : IL_UNCHECKED;
}

static void a_sound_body_stays_sound_when_rewritten(void **state)
{
    (void)state;
    static const uint8_t NOP[] = {0};
    size_t verdicts[IL_UNCHECKED + 1] = {0};
    for (unsigned round = 0; round < ROUNDS; round++) {
        struct span bytes = damaged_body();
        struct il_additions additions = {.prologue = {NOP, 1}, .epilogue = {NOP, below(2)}};
        struct buffer out = {0};
        struct method_body body;
        enum il_verdict verdict = IL_UNCHECKED;
        if (method_body_read(bytes, &body)) {
            verdict = check_body(&body);
            bool is_rewritten = il_rewrite(&body, &additions, &out, NULL);
            assert_true(is_rewritten || verdict != IL_SOUND || additions.epilogue.size);
            if (is_rewritten && verdict == IL_SOUND) {
                assert_true(method_body_read(buffer_span(&out), &body));
                assert_int_equal(check_body(&body), IL_SOUND);
            }
        }
        verdicts[verdict]++;
        buffer_free(&out);
        free((void *)bytes.data);
    }
    assert_true(verdicts[IL_SOUND] > ROUNDS / 10 && verdicts[IL_BROKEN] > ROUNDS / 10);
}

static void a_damaged_record_still_gets_a_message(void **state)
{
    (void)state;
    for (unsigned round = 0; round < ROUNDS / 10; round++) {
        struct span bytes = damaged_body(), other = damaged_body();
        struct method_body stored;
        struct record_body body = {.il = method_body_read(bytes, &stored) ? stored.code : bytes,
                                   .flags = below(8),
                                   .max_stack = below(2) ? 8 : UINT64_MAX,
                                   .arguments = below(3),
                                   .locals = other,
                                   .clauses = below(2) ? other : (struct span){0},
                                   .tokens = other};
        struct diagnosis diagnosis = diagnosis_of(&body);
        assert_int_equal(diagnosis.found, diagnosis.rule != NULL);
        assert_true(diagnosis.message[0]);
        free((void *)bytes.data);
        free((void *)other.data);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sound_body_stays_sound_when_rewritten),
        cmocka_unit_test(a_damaged_record_still_gets_a_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
