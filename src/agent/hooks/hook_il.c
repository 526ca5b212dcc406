#include "agent/hooks/hook_il.h"

#include "agent/runtime/emitter.h"
#include "cil/emit.h"
#include "cil/opcodes.h"
#include "cil/rewrite.h"
#include "metadata/lookup.h"
#include "metadata/signature.h"

enum {
    STACK_NEEDED = 4
};

static const uint8_t call_signature[] = {SIGNATURE_UNMANAGED, 1, ELEMENT_I4, ELEMENT_I};
static const uint8_t object_signature[] = {SIGNATURE_MANAGED, 1, ELEMENT_VOID, ELEMENT_OBJECT};

struct writing {
    const struct hook_site *site;
    struct hook_tokens tokens;
    uint32_t pinned_local;
    uint32_t locals_token;
};

bool hook_tokens_find(const struct image *core, struct hook_tokens *tokens)
{
    uint32_t helpers = lookup_type(core, "System.Runtime.CompilerServices", "RuntimeHelpers");
    *tokens = (struct hook_tokens){
        lookup_signature(core, (struct span){call_signature, sizeof call_signature}),
        lookup_signature(core, (struct span){object_signature, sizeof object_signature}),
        lookup_method(core, helpers, "GetHashCode", "(object): int"),
        lookup_method(core, helpers, "TryGetHashCode", "(object): int"),
    };
    if (!tokens->hash_code_if_any)
        tokens->hash_code_if_any = tokens->hash_code;
    return tokens->call_signature && tokens->object_signature && tokens->hash_code;
}

static uint32_t field_of(const struct hook_site *site, const struct hook_step *step)
{
    return lookup_field(&site->module->metadata, site->type, step->field, step->field_type);
}

static bool find_module_getters(struct hook_site *site)
{
    const struct image *core = &site->module->metadata;
    uint32_t builder = lookup_type(core, "System.Reflection.Emit", "RuntimeModuleBuilder");
    uint32_t module = lookup_type(core, "System.Reflection", "RuntimeModule");
    site->module_getters[0] =
        lookup_method(core, builder, "get_InternalModule", "(): System.Reflection.RuntimeModule");
    site->module_getters[1] = lookup_method(core, module, "GetUnderlyingNativeHandle", "(): nint");
    return site->module_getters[0] && site->module_getters[1];
}

static bool find_members(struct hook_site *site, const struct hook_step *step)
{
    if (step->value == VALUE_MODULE_ID)
        return find_module_getters(site);
    return step->value != VALUE_FIELD || field_of(site, step);
}

bool hook_site_find(struct hook_site *site)
{
    const struct hook *hook = site->hook;
    const struct image *image = &site->module->metadata;
    if (!site->type)
        site->type = lookup_type(image, hook->name_space, hook->type);
    site->method = lookup_method(image, site->type, hook->method, hook->signature);

    struct method_signature signature;
    struct reader blob =
        reader_of(tables_blob(&image->tables, site->method, COLUMN_METHOD_DEF_SIGNATURE));
    bool is_found = site->method && signature_read_method(&blob, &signature) &&
                    signature.has_this != hook->is_static;
    for (size_t i = 0; i < HOOK_MAX_STEPS; i++)
        is_found =
            is_found && find_members(site, &hook->before[i]) && find_members(site, &hook->after[i]);
    return is_found;
}

static void load_value(const struct writing *writing, const struct hook_step *step,
                       struct buffer *il)
{
    if (step->value == VALUE_NONE)
        emit(il, OP_LDC_I4_0, 0);
    else if (step->value == VALUE_RESULT)
        emit(il, OP_DUP, 0);
    else if (step->value == VALUE_ARGUMENT_ADDRESS)
        emit(il, OP_LDARGA, step->argument);
    else
        emit(il, OP_LDARG, step->argument);
    if (step->value == VALUE_ARGUMENT_TARGET)
        emit(il, OP_LDIND_I, 0);
    if (step->value == VALUE_FIELD)
        emit(il, OP_LDFLD, field_of(writing->site, step));
    for (size_t i = 0; step->value == VALUE_MODULE_ID && i < 2; i++)
        emit(il, OP_CALL, writing->site->module_getters[i]);
}

static void write_step(const struct writing *writing, const struct hook_step *step,
                       bool keeps_answer, struct buffer *il)
{
    load_value(writing, step, il);
    if (step->passing == PASS_OBJECT) {
        emit_native_call(il, (uintptr_t)step->call, writing->tokens.object_signature);
        return;
    }
    if (step->passing == PASS_HASH_CODE_IF_ASKED) {
        emit(il, OP_CALL, writing->tokens.hash_code);
    } else if (step->passing == PASS_HASH_CODE_IF_ANY) {
        emit(il, OP_CALL, writing->tokens.hash_code_if_any);
    } else if (step->passing == PASS_PINNED_STRING) {
        emit(il, OP_STLOC, writing->pinned_local);
        emit(il, OP_LDLOC, writing->pinned_local);
    }
    emit(il, OP_CONV_I, 0);
    emit_native_call(il, (uintptr_t)step->call, writing->tokens.call_signature);
    if (!keeps_answer)
        emit(il, OP_POP, 0);
    if (step->passing == PASS_PINNED_STRING) {
        emit(il, OP_LDNULL, 0);
        emit(il, OP_STLOC, writing->pinned_local);
    }
}

static void write_steps(const struct writing *writing, const struct hook_step *steps,
                        struct buffer *il)
{
    for (size_t i = 0; i < HOOK_MAX_STEPS && steps[i].call; i++) {
        bool is_asking = i + 1 < HOOK_MAX_STEPS && steps[i + 1].passing == PASS_HASH_CODE_IF_ASKED;
        struct buffer code = {0};
        write_step(writing, &steps[i], is_asking, &code);
        if (steps[i].passing == PASS_HASH_CODE_IF_ASKED)
            emit(il, OP_BRFALSE, (int64_t)code.size);
        buffer_append_span(il, buffer_span(&code));
        il->failed |= code.failed;
        buffer_free(&code);
    }
}

// Gives the module the call's signature, and one for the method's locals plus a pinned string.
static bool add_signatures(struct writing *writing, uint32_t locals_token)
{
    static const uint8_t pinned_string[] = {ELEMENT_PINNED, ELEMENT_STRING};
    struct emitter emitter;
    struct locals locals;
    (void)emitter_open(&emitter, writing->site->module);
    locals_begin(&locals, writing->site->module, locals_token);
    writing->pinned_local = locals_add(&locals, (struct span){pinned_string, sizeof pinned_string});
    writing->locals_token = emitter_locals(&emitter, &locals);
    writing->tokens.call_signature =
        emitter_signature(&emitter, (struct span){call_signature, sizeof call_signature});
    emitter_close(&emitter);
    return writing->locals_token && writing->tokens.call_signature;
}

bool hook_site_rewrite(const struct hook_site *site, struct buffer *body, struct buffer *map)
{
    struct method_body original;
    struct writing writing = {.site = site, .tokens = site->tokens};
    if (!module_method_body(site->module, site->method, &original) ||
        (!site->tokens.call_signature && !add_signatures(&writing, original.locals_token)))
        return false;

    struct buffer before = {0};
    struct buffer after = {0};
    write_steps(&writing, site->hook->before, &before);
    write_steps(&writing, site->hook->after, &after);
    struct il_additions additions = {
        .prologue = buffer_span(&before),
        .epilogue = buffer_span(&after),
        .extra_stack = STACK_NEEDED,
        .locals_token = writing.locals_token,
    };
    bool is_written =
        !before.failed && !after.failed && il_rewrite(&original, &additions, body, map);
    buffer_free(&before);
    buffer_free(&after);
    return is_written;
}
