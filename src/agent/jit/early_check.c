#include "agent/jit/early_check.h"

#include "agent/jit/active_jits.h"
#include "agent/jit/bodies.h"
#include "agent/jit/descriptions.h"
#include "agent/runtime/name_cache.h"
#include "base/hash.h"
#include "cil/check_types.h"
#include "cil/decode.h"
#include "record/regex_names.h"

// A dynamic method is checked after each new token until this much IL has been read, and once more
// after its last token.
enum {
    MOST_REPEATED_BYTES = 2048
};

// The runtime's own generators make most dynamic methods, and their IL is sound.
static bool is_of_the_runtime(struct span name)
{
    return span_starts_with(name, "lambda_method") || span_starts_with(name, "InvokeStub_") ||
           name_is_of_regex(name);
}

// Code that is emitted over and over is checked only once.
static bool is_new(const struct active_jit *jit, struct span il)
{
    uint64_t key = hash_key(il, hash_key(buffer_span(&jit->signature), NAME_OF_CHECKED_IL));
    uint8_t storage[8];
    struct buffer mark = buffer_in(storage, sizeof storage);
    bool is_known = name_cache_find(key, &mark);
    buffer_free(&mark);
    if (!is_known)
        name_cache_add(key, span_of("-"));
    return !is_known;
}

static bool is_ill_typed(struct span il, struct span clauses, struct span descriptions)
{
    struct il_fault fault;
    return il_check_types(il, clauses, descriptions, &fault) == IL_BROKEN && !fault.is_harmless;
}

static size_t count_tokens_but_strings(struct span il)
{
    struct map tokens = {0};
    struct reader reader = reader_of(il);
    for (struct instruction next; instruction_next(&reader, &next);)
        if (opcode_takes_token(next.opcode) && next.opcode->operand != OPERAND_STRING &&
            next.operand)
            (void)map_insert(&tokens, (uint64_t)next.operand);
    size_t count = tokens.count;
    map_free(&tokens);
    return count;
}

static void write_with_body(struct active_jit *jit, bool is_known_faulty)
{
    struct body body;
    if (body_describe(&body, jit)) {
        body_add_descriptions(&body, jit);
        const struct record_body *record = &body.record.body;
        if (is_known_faulty || is_ill_typed(record->il, record->clauses, record->descriptions))
            active_jit_write_early(jit, &body);
    }
    body_free(&body);
}

static void check_dynamic(struct active_jit *jit)
{
    struct dynamic_info *info = jit->dynamic_info;
    const struct module *host = active_jit_module(jit);
    struct buffer descriptions = {0};
    if (host)
        descriptions_append(jit, host, NULL, &descriptions);
    if (is_ill_typed(buffer_span(&jit->il), buffer_span(&info->clauses),
                     buffer_span(&descriptions))) {
        info->early.is_wanted = false;
        write_with_body(jit, true);
    }
    buffer_free(&descriptions);
}

void early_check_begin(struct active_jit *jit)
{
    if (!jit->is_generated || !active_jit_is_recorded(jit) || jit->version)
        return;
    struct span il = buffer_span(&jit->il);
    if (jit->row.kind == KIND_METHOD) {
        const struct module *module = active_jit_module(jit);
        struct method_body stored;
        if (module && module->flags & IMAGE_EMITTED && !(jit->row.flags & COMPILED_IL_UNKNOWN) &&
            module_method_body(module, (uint32_t)jit->row.token, &stored) &&
            is_new(jit, stored.code))
            write_with_body(jit, false);
    } else if (jit->dynamic_info && !is_of_the_runtime(buffer_span(&jit->name)) &&
               is_new(jit, il)) {
        jit->dynamic_info->early =
            (struct early_check){.is_wanted = true, .tokens = count_tokens_but_strings(il)};
        check_dynamic(jit);
    }
}

void early_check_after_token(struct active_jit *jit)
{
    struct early_check *early = &jit->dynamic_info->early;
    early->resolved++;
    if (early->is_wanted &&
        (early->resolved * jit->il.size <= MOST_REPEATED_BYTES || early->resolved == early->tokens))
        check_dynamic(jit);
}
