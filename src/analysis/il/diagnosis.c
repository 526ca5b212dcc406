#include "analysis/il/diagnosis.h"

#include "base/map.h"
#include "cil/check_types.h"
#include "record/body_parts.h"

#include <stdio.h>

struct recorded_tokens {
    struct span list;
    struct map offsets; // where each token starts in `list`, by token + 1
};

static bool index_tokens(struct recorded_tokens *tokens)
{
    struct reader reader = reader_of(tokens->list);
    size_t offset = 0;
    for (struct body_token token; body_token_next(&reader, &token); offset = reader.offset) {
        struct map_slot *slot = map_insert(&tokens->offsets, (uint64_t)token.token + 1);
        if (!slot)
            return false;
        slot->number = offset;
    }
    return true;
}

static struct il_token look_up(const void *context, uint32_t number)
{
    static const enum il_token_kind KINDS[TOKEN_KIND_COUNT] = {
        [TOKEN_INVALID] = IL_TOKEN_INVALID, [TOKEN_METHOD] = IL_TOKEN_METHOD,
        [TOKEN_FIELD] = IL_TOKEN_FIELD,     [TOKEN_TYPE] = IL_TOKEN_TYPE,
        [TOKEN_STRING] = IL_TOKEN_STRING,   [TOKEN_SIGNATURE] = IL_TOKEN_SIGNATURE,
    };
    const struct recorded_tokens *tokens = context;
    const struct map_slot *slot = map_find(&tokens->offsets, (uint64_t)number + 1);
    if (!slot)
        return (struct il_token){0};
    struct reader reader = reader_of(tokens->list);
    struct body_token token;
    reader_seek(&reader, slot->number);
    if (!body_token_next(&reader, &token) || token.kind >= TOKEN_KIND_COUNT)
        return (struct il_token){0};
    return (struct il_token){.kind = KINDS[token.kind],
                             .effect_known = token.flags & TOKEN_EFFECT_KNOWN,
                             .has_this = token.flags & TOKEN_HAS_THIS,
                             .returns_value = token.flags & TOKEN_RETURNS_VALUE,
                             .parameters = token.parameters};
}

static uint32_t count_locals(struct span names)
{
    uint32_t count = 0;
    struct reader reader = reader_of(names);
    for (; reader_left(&reader); count++)
        (void)reader_counted(&reader);
    return reader.failed ? IL_UNKNOWN : count;
}

static uint32_t count_if(bool is_known, uint64_t count)
{
    return is_known && count < IL_UNKNOWN ? (uint32_t)count : IL_UNKNOWN;
}

static const char *what_was_not_checked(enum il_verdict verdict, enum il_verdict of_types,
                                        const struct record_body *body)
{
    if (verdict == IL_UNCHECKED)
        return "the IL was not checked: it is too large, or memory ran out";
    if (body->flags & BODY_IL_ONLY)
        return "no rule was found broken, but only the IL was recorded: types, tokens, locals, "
               "exception clauses and the stack after a call were not checked";
    if (verdict == IL_PARTLY_CHECKED)
        return "no rule was found broken; nothing was checked after a call that the JIT did not "
               "resolve";
    if (of_types == IL_UNCHECKED)
        return "no rule was found broken; types were not checked, so look for an operand of the "
               "wrong "
               "type, or a type or member that cannot be loaded or accessed";
    return "no rule was found broken, so look for a type or member that cannot be loaded or "
           "accessed";
}

static struct diagnosis diagnosis_from(const struct il_fault *fault)
{
    struct diagnosis diagnosis = {.found = true,
                                  .is_harmless = fault->is_harmless,
                                  .offset = fault->offset,
                                  .rule = fault->rule};
    (void)snprintf(diagnosis.message, sizeof diagnosis.message, "%s", fault->message);
    return diagnosis;
}

struct diagnosis diagnosis_of_accepted(const struct record_body *body)
{
    struct il_fault fault;
    return il_check_types(body->il, body->clauses, body->descriptions, &fault) == IL_BROKEN
               ? diagnosis_from(&fault)
               : (struct diagnosis){0};
}

bool diagnosis_applies(const struct diagnosis *diagnosis, const struct record_compilation *compiled)
{
    return diagnosis->found &&
           (compiled->kind == KIND_METHOD || strcmp(diagnosis->rule, "no-access") != 0);
}

struct diagnosis diagnosis_of(const struct record_body *body)
{
    if (body->flags & BODY_LOCALS_ARE_MALFORMED)
        return (struct diagnosis){
            .found = true,
            .rule = "no-local-signature",
            .message = "the local signature is empty or malformed; with DynamicILInfo, call "
                       "SetLocalSignature even if there are no locals"};
    bool is_whole = !(body->flags & BODY_IL_ONLY);
    bool has_signature = body->flags & BODY_SIGNATURE_KNOWN;
    struct recorded_tokens tokens = {.list = body->tokens};
    struct il_method method = {
        .code = body->il,
        .clauses = body->clauses,
        .clauses_unknown = !is_whole,
        .max_stack = count_if(is_whole, body->max_stack),
        .arguments = count_if(has_signature, body->arguments),
        .locals = count_if(is_whole, count_locals(body->locals)),
        .results = count_if(has_signature, (body->flags & BODY_RETURNS_VALUE) != 0),
        .lookup = look_up,
        .context = &tokens,
    };
    struct il_fault fault = {0};
    enum il_verdict verdict = index_tokens(&tokens) ? il_check(&method, &fault) : IL_UNCHECKED;
    map_free(&tokens.offsets);
    if (verdict == IL_BROKEN)
        return diagnosis_from(&fault);
    enum il_verdict of_types = il_check_types(body->il, body->clauses, body->descriptions, &fault);
    if (of_types == IL_BROKEN && !fault.is_harmless)
        return diagnosis_from(&fault);
    struct diagnosis diagnosis = {0};
    (void)snprintf(diagnosis.message, sizeof diagnosis.message, "%s",
                   what_was_not_checked(verdict, of_types, body));
    return diagnosis;
}
