#include "agent/jit/literals.h"

#include "agent/core/profiler.h"
#include "agent/runtime/name_cache.h"
#include "base/hash.h"
#include "cil/decode.h"
#include "metadata/names.h"
#include "record/regex_names.h"

// The JIT reads a static readonly field while it compiles, be that a string or a struct of
// characters. A UTF-8 literal or an array's initializer is a static field too, whose address or
// token the IL takes.
static bool may_load_text(const struct instruction *instruction)
{
    if (instruction->opcode->operand == OPERAND_MEMBER) {
        unsigned table = token_table((uint32_t)instruction->operand);
        return table == TABLE_FIELD || table == TABLE_MEMBER_REF;
    }
    return instruction->opcode->operand == OPERAND_STRING || instruction->code == OP_LDSFLD ||
           instruction->code == OP_LDSFLDA;
}

static bool il_is_free_of_text(struct span il)
{
    struct reader reader = reader_of(il);
    for (struct instruction instruction; instruction_next(&reader, &instruction);)
        if (may_load_text(&instruction))
            return false;
    // The JIT steps over bytes that no path reaches, and what follows them may well run.
    return !reader.failed;
}

// Only a finished assembly can hold what [GeneratedRegex] wrote.
static bool may_be_of_regex(const struct module *module, uint32_t method)
{
    if (!module->has_metadata)
        return false;
    uint8_t storage[256];
    struct buffer name = buffer_in(storage, sizeof storage);
    uint64_t key = hash_pair(hash_pair(module->id, method), NAME_OF_DEFINITION);
    if (!name_cache_find(key, &name) &&
        name_method(&(struct naming){.scope = &module->metadata.scope}, method, &name, NULL) &&
        !name.failed)
        name_cache_add(key, buffer_span(&name));
    bool may_be = name.failed || name_is_of_regex(buffer_span(&name));
    buffer_free(&name);
    return may_be;
}

static bool inlinee_is_free_of_text(const struct method_ref *inlinee)
{
    const struct module *module = module_find(inlinee->module);
    struct method_body body;
    return module && module_method_body(module, inlinee->token, &body) &&
           il_is_free_of_text(body.code) && !may_be_of_regex(module, inlinee->token);
}

// The runtime does not ask before it inlines into an IL stub. Beside another profiler, that one
// answers such questions, and may have rewritten the IL as well.
static bool saw_every_inlinee(const struct active_jit *jit)
{
    return jit->row.kind != KIND_STUB && !profiler_is_notification_only() &&
           !(jit->row.flags & COMPILED_UNTIMED) && !jit->inlinees.failed &&
           !jit->has_unknown_inlinee;
}

bool literals_are_absent(const struct active_jit *jit, struct span il)
{
    if (!saw_every_inlinee(jit) || jit->name.failed || name_is_of_regex(buffer_span(&jit->name)) ||
        !il_is_free_of_text(il))
        return false;
    const struct method_ref *inlinees = (const struct method_ref *)jit->inlinees.data;
    for (size_t i = 0; i < jit->inlinees.size / sizeof *inlinees; i++)
        if (!inlinee_is_free_of_text(&inlinees[i]))
            return false;
    return true;
}

void literals_zero_numbers(struct span il, struct buffer *out)
{
    size_t start = out->size;
    buffer_append_span(out, il);
    struct reader reader = reader_of(il);
    for (struct instruction at; !out->failed && instruction_next(&reader, &at);) {
        unsigned operand = at.opcode->operand;
        size_t size = opcode_operand_size(at.opcode);
        if (at.opcode->flow != FLOW_PREFIX &&
            (operand == OPERAND_INT8 || operand == OPERAND_INT32 || operand == OPERAND_INT64))
            memset(out->data + start + at.end - size, 0, size);
    }
}
