// A method body is decoded, checked, hashed and rewritten. Sound IL must stay sound when a probe's
// code is added, or the agent would break the method.
//
// The input is a byte of options, then the body with its header. A token says what it is: the top
// byte is its table, and the low byte of a method's holds the number of parameters and two flags.
#include "cil/check.h"
#include "cil/decode.h"
#include "cil/identity.h"
#include "cil/measures.h"
#include "cil/rewrite.h"
#include "metadata/token.h"
#include "support/fuzz.h"

enum {
    RETURNS_VALUE = 1 << 0,
    IS_TIMED = 1 << 1,
    HAS_INSERTIONS = 1 << 2,
    IS_ONLY_IL = 1 << 3,
    VARIABLES = 300, // arguments, and locals; a rewritten body has one more
};

static struct il_token look_up(UNUSED const void *context, uint32_t token)
{
    struct il_token call = {.effect_known = !(token & 0x800000),
                            .parameters = token & 0x0F,
                            .has_this = token & 0x10,
                            .returns_value = token & 0x20};
    switch (token_table(token)) {
    case TABLE_METHOD_DEF:
        call.kind = IL_TOKEN_METHOD;
        return call;
    case TABLE_STAND_ALONE_SIG:
        call.kind = IL_TOKEN_SIGNATURE;
        return call;
    case TABLE_FIELD:
        return (struct il_token){.kind = IL_TOKEN_FIELD};
    case TABLE_TYPE_REF:
    case TABLE_TYPE_DEF:
    case TABLE_TYPE_SPEC:
        return (struct il_token){.kind = IL_TOKEN_TYPE};
    case TABLE_USER_STRING:
        return (struct il_token){.kind = IL_TOKEN_STRING};
    case TABLE_MEMBER_REF:
        return (struct il_token){.kind = IL_TOKEN_UNKNOWN};
    default:
        return (struct il_token){.kind = IL_TOKEN_INVALID};
    }
}

static uint64_t token_itself(UNUSED const void *context, uint32_t token)
{
    return token;
}

static enum il_verdict check(const struct method_body *body, unsigned options, uint32_t locals)
{
    struct buffer clauses = {0};
    bool has_clauses = method_body_clauses(body->sections, &clauses);
    struct il_method method = {.code = body->code,
                               .clauses = buffer_span(&clauses),
                               .clauses_unknown = options & IS_ONLY_IL,
                               .max_stack = options & IS_ONLY_IL ? IL_UNKNOWN : body->max_stack,
                               .arguments = options & IS_ONLY_IL ? IL_UNKNOWN : VARIABLES,
                               .locals = options & IS_ONLY_IL ? IL_UNKNOWN : locals,
                               .results = options & RETURNS_VALUE,
                               .lookup = look_up};
    struct il_fault fault = {0};
    enum il_verdict verdict = il_check(&method, &fault);
    REQUIRE(verdict != IL_BROKEN || (fault.rule && fault.message[0]));
    struct il_identity identity = il_identify(method.code, method.clauses, 0, token_itself, NULL);
    REQUIRE(identity.body && identity.shape);
    buffer_free(&clauses);
    return has_clauses ? verdict : IL_UNCHECKED;
}

// Before each call that has no prefix.
static void plan_insertions(struct span code, struct span added, struct buffer *insertions)
{
    struct reader il = reader_of(code);
    bool is_prefixed = false;
    for (struct instruction instruction; instruction_next(&il, &instruction);) {
        if (instruction.code == OP_CALL && !is_prefixed)
            buffer_append(insertions, &(struct il_insertion){instruction.offset, added},
                          sizeof(struct il_insertion));
        is_prefixed = instruction.opcode->name[strlen(instruction.opcode->name) - 1] == '.';
    }
}

static void rewrite(const struct method_body *body, unsigned options, bool is_sound)
{
    static const uint8_t CODE[] = {OP_LDNULL, OP_POP};
    struct span added = {CODE, sizeof CODE};
    struct buffer insertions = {0}, bytes = {0}, map = {0};
    if (options & HAS_INSERTIONS)
        plan_insertions(body->code, added, &insertions);
    struct il_additions additions = {
        .prologue = added,
        .result_local = options & RETURNS_VALUE ? VARIABLES : IL_NO_RESULT,
        .insertions = (const struct il_insertion *)insertions.data,
        .insertion_count = insertions.size / sizeof(struct il_insertion),
        .extra_stack = 1};
    if (options & IS_TIMED)
        additions.epilogue = additions.on_exception = added;
    if (il_rewrite(body, &additions, &bytes, &map)) {
        struct method_body rewritten;
        REQUIRE(method_body_read(buffer_span(&bytes), &rewritten));
        REQUIRE(!is_sound || check(&rewritten, options, VARIABLES + 1) == IL_SOUND);
    }
    buffer_free(&insertions);
    buffer_free(&bytes);
    buffer_free(&map);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct method_body body;
    if (!size || !method_body_read((struct span){data + 1, size - 1}, &body))
        return 0;
    bool is_sound = check(&body, data[0], VARIABLES) == IL_SOUND;
    (void)il_has_tail_call(body.code);
    REQUIRE(il_measure(body.code, (struct span){0}).instructions <= body.code.size);
    rewrite(&body, data[0], is_sound && !(data[0] & IS_ONLY_IL));
    return 0;
}
