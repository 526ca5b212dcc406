#include "agent/jit/bodies.h"

#include "agent/core/session_state.h"
#include "agent/jit/descriptions.h"
#include "agent/jit/literals.h"
#include "agent/runtime/module_scope.h"
#include "agent/runtime/type_naming.h"
#include "agent/stacks/call_targets.h"
#include "base/hash.h"
#include "cil/identity.h"
#include "metadata/method_result.h"
#include "record/kin.h"
#include "record/regex_names.h"

static uint32_t count_locals(struct reader *signature)
{
    return reader_u8(signature) == SIGNATURE_LOCALS ? signature_read_unsigned(signature) : 0;
}

static void name_locals(struct body *body, const struct naming *naming, struct span signature)
{
    struct reader types = reader_of(signature);
    uint32_t count = count_locals(&types);
    uint8_t storage[192];
    struct buffer name = buffer_in(storage, sizeof storage);
    for (uint32_t i = 0; i < count && i <= UINT16_MAX; i++) {
        buffer_clear(&name);
        (void)name_next_type(naming, &types, &name);
        buffer_append_counted(&body->locals, buffer_span(&name));
    }
    buffer_free(&name);
}

static void describe_dynamic(struct body *body, const struct active_jit *jit,
                             const struct module *module)
{
    const struct dynamic_info *info = jit->dynamic_info;
    struct handle_naming naming;
    // Opening the naming asks the runtime, and a small lambda has nothing to name.
    struct reader locals = reader_of(buffer_span(&info->locals));
    if (info->resolutions.size || info->is_incomplete || count_locals(&locals)) {
        handle_naming_open(&naming, module);
        tokens_from_dynamic_info(&body->tokens, info, &naming.naming);
        name_locals(body, &naming.naming, buffer_span(&info->locals));
        handle_naming_close(&naming);
    }
    buffer_append_span(&body->clauses, buffer_span(&info->clauses));
    body->tokens.failed |= info->clauses.failed || info->locals.failed;
    body->record.body.max_stack = info->max_stack;
    locals = reader_of(buffer_span(&info->locals));
    (void)count_locals(&locals);
    if (locals.failed || info->locals.data[0] != SIGNATURE_LOCALS)
        body->record.body.flags |= BODY_LOCALS_ARE_MALFORMED;
}

static bool describe_defined(struct body *body, const struct active_jit *jit,
                             const struct module *module)
{
    struct method_body stored;
    if (jit->row.flags & COMPILED_IL_UNKNOWN ||
        !module_method_body(module, (uint32_t)jit->row.token, &stored))
        return false;
    body->record.body.il = stored.code;
    body->record.body.max_stack = stored.max_stack;
    (void)method_body_clauses(stored.sections, &body->clauses);
    tokens_from_module(&body->tokens, module, stored.code, buffer_span(&body->clauses));
    if (!stored.locals_token)
        return true;

    struct module_scope scope;
    struct naming naming = {.scope = module_scope_open(&scope, module, stored.locals_token)};
    struct span signature = {0};
    uint32_t unused = 0;
    if (naming.scope &&
        naming.scope->calls->blob(naming.scope, stored.locals_token, &signature, &unused))
        name_locals(body, &naming, signature);
    module_scope_close(&scope);
    return true;
}

// Lists what the generated inlinees call. The method that inlines them refers to them, which keeps
// their modules loaded.
static void describe_inlinees(struct body *body, const struct active_jit *jit)
{
    const struct method_ref *inlinees = (const struct method_ref *)jit->inlinees.data;
    body->tokens.failed |= jit->inlinees.failed;
    for (size_t i = 0; i < jit->inlinees.size / sizeof *inlinees; i++) {
        const struct module *module = module_find(inlinees[i].module);
        if (module && !(module->flags & IMAGE_ON_DISK))
            tokens_from_inlinee(&body->tokens, module, inlinees[i].token);
    }
}

static void begin(struct body *body, const struct active_jit *jit)
{
    *body = (struct body){.record = {.type = RECORD_BODY, .body.il = buffer_span(&jit->il)}};
    if (jit->has_signature) {
        const struct method_signature *signature = &jit->method_signature;
        body->record.body.flags =
            BODY_SIGNATURE_KNOWN | (signature->returns_void ? 0U : BODY_RETURNS_VALUE);
        body->record.body.arguments =
            signature->parameter_count + (signature->has_this && !signature->explicit_this);
    }
}

// A regex compares characters, which are numbers in its IL. The IL itself stays, because an audit
// reads the calls from it.
static bool withhold_pattern(struct body *body, const struct active_jit *jit)
{
    if (!session_has(FEATURE_NO_STRINGS) || !name_is_of_regex(buffer_span(&jit->name)))
        return true;
    literals_zero_numbers(body->record.body.il, &body->il_without_numbers);
    body->record.body.il = buffer_span(&body->il_without_numbers);
    return !body->il_without_numbers.failed;
}

static bool identify(struct body *body, const struct active_jit *jit, bool has_tokens)
{
    struct record_body *record = &body->record.body;
    uint64_t seed = hash_key(buffer_span(&jit->signature), record->arguments);
    // The copy has the IL of its method, but it is no repetition that the program could avoid.
    if (jit->row.flags & COMPILED_ASYNC_COPY)
        seed = hash_pair(seed, COMPILED_ASYNC_COPY);
    if (has_tokens && !body->tokens.failed && !body->locals.failed && !body->clauses.failed &&
        body->tokens.encoded.size + body->locals.size + body->clauses.size <= BODY_LARGEST_PART) {
        record->tokens = buffer_span(&body->tokens.encoded);
        record->locals = buffer_span(&body->locals);
        record->clauses = buffer_span(&body->clauses);
        seed = hash_key(record->locals, seed + body->tokens.inlinees_hash);
    } else {
        // Without tokens, the method's name is the best hint at what they stand for.
        record->flags |= BODY_IL_ONLY;
        seed = hash_unnumbered(buffer_span(&jit->name), seed);
    }
    struct il_identity identity =
        il_identify(record->il, record->clauses, seed, token_list_meaning, &body->tokens);
    record->hash = identity.body;
    body->shape = identity.shape;

    // A body is stored once for each hash, with its machine code. So a recompilation, an ordinary
    // method and a failure each get a hash that differs from the first compilation's.
    if (jit->row.flags & COMPILED_AGAIN || !jit->is_generated)
        record->hash = hash_pair(record->hash, jit->row.address);
    else if (!jit->row.address)
        record->hash = hash_pair(record->hash, record->max_stack);
    return record->il.size <= BODY_LARGEST_PART && withhold_pattern(body, jit);
}

bool body_describe_il_only(struct body *body, const struct active_jit *jit)
{
    begin(body, jit);
    return jit->row.kind != KIND_METHOD && !(jit->row.flags & COMPILED_IL_UNKNOWN) &&
           !jit->il.failed && identify(body, jit, false);
}

bool body_describe(struct body *body, const struct active_jit *jit)
{
    const struct module *module = active_jit_module(jit);
    if (jit->row.kind != KIND_METHOD && (!jit->dynamic_info || !module || jit->il.failed))
        return body_describe_il_only(body, jit);
    begin(body, jit);
    if (jit->row.kind != KIND_METHOD)
        describe_dynamic(body, jit, module);
    else if (!module || !describe_defined(body, jit, module))
        return false;
    if (jit->is_generated)
        describe_inlinees(body, jit);
    return identify(body, jit, true);
}

void body_add_descriptions(struct body *body, const struct active_jit *jit)
{
    const struct module *module = active_jit_module(jit);
    if (!module || body->record.body.flags & BODY_IL_ONLY)
        return;
    // The IL of a runtime-async method does not return what its signature says.
    if (jit->row.kind == KIND_METHOD && module->has_metadata &&
        method_is_runtime_async(&module->metadata, (uint32_t)jit->row.token))
        return;
    descriptions_append(jit, module, &body->tokens, &body->descriptions);
    if (!body->descriptions.failed && body->descriptions.size < BODY_LARGEST_PART / 4)
        body->record.body.descriptions = buffer_span(&body->descriptions);
}

void body_add_code(struct body *body, const struct active_jit *jit)
{
    struct record_body *record = &body->record.body;
    if (!jit->row.address || jit->row.code_bytes > BODY_LARGEST_PART)
        return;
    if (literals_are_absent(jit, record->il))
        record->flags |= BODY_CODE_HAS_NO_LITERALS;
    else if (session_has(FEATURE_NO_STRINGS))
        return;
    record->code_address = jit->row.address;
    record->code = (struct span){(const uint8_t *)(uintptr_t)jit->row.address, // NOLINT
                                 (size_t)jit->row.code_bytes};
    call_targets_find(record->code, jit->dynamic_info, &body->call_targets);
    if (!body->call_targets.failed && body->call_targets.size < BODY_LARGEST_PART / 2)
        record->call_targets = buffer_span(&body->call_targets);
}

void body_free(struct body *body)
{
    token_list_free(&body->tokens);
    buffer_free(&body->locals);
    buffer_free(&body->clauses);
    buffer_free(&body->call_targets);
    buffer_free(&body->descriptions);
    buffer_free(&body->il_without_numbers);
}
