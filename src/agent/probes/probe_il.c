#include "agent/probes/probe_il.h"

#include "agent/probes/probe_snippets.h"
#include "agent/runtime/module_scope.h"
#include "cil/check_scope.h"
#include "cil/decode.h"
#include "cil/emit.h"
#include "cil/rewrite.h"
#include "metadata/lookup.h"
#include "metadata/method_result.h"
#include "metadata/names.h"

enum {
    STACK_NEEDED = 5
};

static const uint8_t long_type[] = {ELEMENT_I8};

struct rewriting {
    struct snippets snippets;
    struct method_body original;
    struct locals locals;
    struct buffer prologue, epilogue, on_exception, when_deep, when_slow;
    struct buffer at_suspension, at_success, at_fault, insertions;
    uint32_t result_local;
    bool counts_in_place;
};

static void call_without_values(const struct snippets *snippets, struct buffer *il,
                                probe_call *function)
{
    snippet_probe(snippets, il);
    emit(il, OP_LDC_I8, 0);
    emit(il, OP_DUP, 0);
    snippet_call(snippets, il, function);
}

static void write_leave(const struct snippets *snippets, struct buffer *il, bool threw)
{
    snippet_probe(snippets, il);
    emit(il, OP_LDLOC, snippets->time_local);
    emit(il, OP_LDC_I8, threw);
    snippet_call(snippets, il, probe_leave);
}

// The prologue has left what probe_count or probe_enter returned. `when_deep` leaves the start.
static void plan_depth_check(struct rewriting *rewriting)
{
    emit(&rewriting->prologue, OP_LDC_I8, 0);
    emit(&rewriting->prologue, OP_CEQ, 0);
    snippet_transition(&rewriting->snippets, &rewriting->when_deep, probe_deep);
}

static void plan_count(struct rewriting *rewriting, probe_call *function)
{
    call_without_values(&rewriting->snippets, &rewriting->prologue, function);
    plan_depth_check(rewriting);
    emit(&rewriting->when_deep, OP_POP, 0);
}

// A call would make the method save its arguments on the stack. This becomes one instruction.
static void plan_count_in_place(struct rewriting *rewriting)
{
    const struct snippets *snippets = &rewriting->snippets;
    struct buffer *il = &rewriting->prologue;
    emit(il, OP_LDC_I8, (int64_t)(uintptr_t)&snippets->probe->figures->stripes[0].calls);
    emit(il, OP_CONV_I, 0);
    emit(il, OP_CALL, emitter_increment(&snippets->emitter));
    emit(il, OP_POP, 0);
}

// This also times a runtime-async method to its end. The runtime keeps the locals across an await,
// runs no handler when it suspends, and throws a failed await's exception where the await stands.
static void plan_timed_call(struct rewriting *rewriting)
{
    struct snippets *snippets = &rewriting->snippets;
    struct method_signature signature = {0};
    rewriting->prologue.failed |= !snippets_read_signature(snippets, &signature);
    struct span result =
        method_il_result(&snippets->probe->module->metadata, snippets->probe->token);
    if (result.size)
        rewriting->result_local = locals_add(&rewriting->locals, result);
    // The method may assign to its parameters.
    for (size_t i = 0; i < snippets->argument_count; i++) {
        struct kept_argument *argument = &snippets->arguments[i];
        uint8_t type = (uint8_t)argument->element;
        argument->local = locals_add(&rewriting->locals, (struct span){&type, 1});
        emit(&rewriting->prologue, OP_LDARG,
             argument->position + (signature.has_this && !signature.explicit_this));
        emit(&rewriting->prologue, OP_STLOC, argument->local);
    }
    call_without_values(snippets, &rewriting->prologue, probe_enter);
    emit(&rewriting->prologue, OP_DUP, 0);
    emit(&rewriting->prologue, OP_STLOC, snippets->time_local);
    plan_depth_check(rewriting);
    emit(&rewriting->when_deep, OP_STLOC, snippets->time_local);

    write_leave(snippets, &rewriting->on_exception, true);
    snippet_after_end(snippets, &rewriting->on_exception, true);
    write_leave(snippets, &rewriting->epilogue, false);
    emit(&rewriting->epilogue, snippets->keeps_slow_calls ? OP_DUP : OP_POP, 0);
    if (snippets->keeps_slow_calls) {
        emit(&rewriting->epilogue, OP_STLOC, snippets->time_local);
        snippet_slow_call(snippets, &rewriting->when_slow, false);
    }
}

// The state machine has a field for each parameter that the method uses.
static void find_argument_fields(struct snippets *snippets, struct span code)
{
    const struct probe *probe = snippets->probe;
    const struct image *image = &probe->module->metadata;
    size_t kept = 0;
    for (size_t i = 0; i < snippets->argument_count; i++) {
        struct kept_argument argument = snippets->arguments[i];
        struct span name = lookup_parameter_name(image, probe->token, argument.position);
        struct reader il = reader_of(code);
        // Another type's field can have the name too, but is not read straight from `this`.
        unsigned previous = 0;
        for (struct instruction load; !argument.field && instruction_next(&il, &load);
             previous = load.code)
            if (previous == OP_LDARG_0 && load.opcode->operand == OPERAND_FIELD && name.size &&
                span_equals(name, lookup_member_name(image, (uint32_t)load.operand)) &&
                (load.code == OP_LDFLD || load.code == OP_LDFLDA))
                argument.field = (uint32_t)load.operand;
        if (argument.field)
            snippets->arguments[kept++] = argument;
    }
    snippets->argument_count = kept;
}

static void write_task_call(const struct snippets *snippets, struct buffer *il, uint32_t hash_code,
                            probe_call *function)
{
    snippet_probe(snippets, il);
    emit(il, OP_LDLOC, snippets->time_local);
    emit(il, OP_LDARG_0, 0);
    emit(il, OP_LDFLDA, snippets->probe->plan.builder_field);
    emit(il, OP_LDIND_REF, 0);
    emit(il, OP_CALL, hash_code);
    emit(il, OP_CONV_I8, 0);
    snippet_call(snippets, il, function);
    il->failed |= !hash_code;
}

static void insert(struct rewriting *rewriting, uint32_t offset, const struct buffer *code)
{
    buffer_append(&rewriting->insertions, &(struct il_insertion){offset, buffer_span(code)},
                  sizeof(struct il_insertion));
    rewriting->insertions.failed |= code->failed;
}

static bool is_call_to_builder(const struct image *image, uint32_t token, const char *method)
{
    struct buffer name = {0};
    bool is_it = span_is(lookup_member_name(image, token), method) &&
                 name_method(&(struct naming){.scope = &image->scope}, token, &name, NULL) &&
                 span_starts_with(buffer_span(&name), "System.Runtime.CompilerServices.") &&
                 strstr(buffer_text(&name), "MethodBuilder");
    buffer_free(&name);
    return is_it;
}

static void call_with_state(const struct snippets *snippets, struct buffer *il,
                            probe_call *function)
{
    snippet_probe(snippets, il);
    emit(il, OP_LDARG_0, 0);
    emit(il, OP_LDFLD, snippets->probe->plan.state_field);
    emit(il, OP_CONV_I8, 0);
    emit(il, OP_DUP, 0);
    snippet_call(snippets, il, function);
}

// The clock stops just before the task completes, because completing it runs its continuations.
static void plan_move_next(struct rewriting *rewriting)
{
    struct snippets *snippets = &rewriting->snippets;
    const struct image *image = &snippets->probe->module->metadata;
    (void)snippets_read_signature(snippets, &(struct method_signature){0});
    find_argument_fields(snippets, rewriting->original.code);

    call_with_state(snippets, &rewriting->prologue, probe_task_enter);
    emit(&rewriting->prologue, OP_STLOC, snippets->time_local);

    uint32_t hash_code = emitter_hash_code(&snippets->emitter);
    write_task_call(snippets, &rewriting->at_suspension, hash_code, probe_task_suspended);
    emit(&rewriting->at_suspension, OP_POP, 0);
    write_task_call(snippets, &rewriting->at_success, hash_code, probe_task_succeeded);
    snippet_after_end(snippets, &rewriting->at_success, false);
    write_task_call(snippets, &rewriting->at_fault, hash_code, probe_task_faulted);
    snippet_after_end(snippets, &rewriting->at_fault, true);

    struct reader il = reader_of(rewriting->original.code);
    for (struct instruction call; instruction_next(&il, &call);) {
        uint32_t token = call.code == OP_CALL ? (uint32_t)call.operand : 0;
        if (is_call_to_builder(image, token, "SetResult"))
            insert(rewriting, call.offset, &rewriting->at_success);
        else if (is_call_to_builder(image, token, "SetException"))
            insert(rewriting, call.offset, &rewriting->at_fault);
        else if (is_call_to_builder(image, token, "AwaitUnsafeOnCompleted") ||
                 is_call_to_builder(image, token, "AwaitOnCompleted"))
            insert(rewriting, call.end, &rewriting->at_suspension);
    }
}

// Returns the token of the new locals, or 0 if there are none.
static uint32_t plan(struct rewriting *rewriting, uint32_t token, enum probe_level level)
{
    struct snippets *snippets = &rewriting->snippets;
    const struct probe_plan *planned = &snippets->probe->plan;
    bool is_move_next = token != snippets->probe->token;
    if (rewriting->counts_in_place) {
        plan_count_in_place(rewriting);
        return 0;
    }
    if (!is_move_next &&
        (level == LEVEL_COUNT || planned->move_next || planned->timing == TIMING_TAIL_CALLS)) {
        plan_count(rewriting, planned->move_next ? probe_watch_depth : probe_count);
        return 0;
    }
    if (level == LEVEL_COUNT) {
        call_with_state(snippets, &rewriting->prologue, probe_task_count);
        emit(&rewriting->prologue, OP_POP, 0);
        return 0;
    }
    locals_begin(&rewriting->locals, snippets->probe->module, rewriting->original.locals_token);
    snippets->time_local =
        locals_add(&rewriting->locals, (struct span){long_type, sizeof long_type});
    if (is_move_next)
        plan_move_next(rewriting);
    else
        plan_timed_call(rewriting);
    uint32_t locals_token = emitter_locals(&snippets->emitter, &rewriting->locals);
    rewriting->prologue.failed |= !locals_token;
    return locals_token;
}

// The runtime does not check new IL: if it is wrong, every call throws.
static bool check(const struct module *module, uint32_t token, struct span bytes,
                  struct error *error)
{
    struct module_scope scope;
    struct method_body body;
    struct il_fault fault = {.message = "it could not be checked"};
    const struct metadata_scope *whole = module_scope_open_whole(&scope, module);
    bool is_sound = whole && method_body_read(bytes, &body) &&
                    il_check_in_scope(&module->metadata, whole, token, &body, &fault) == IL_SOUND;
    module_scope_close(&scope);
    return is_sound || error_set(error, "%s", fault.message);
}

bool probe_rewrite(struct probe *probe, uint32_t token, enum probe_level level, struct buffer *body,
                   struct buffer *map, struct error *error)
{
    struct rewriting rewriting = {
        .snippets = {.probe = probe, .keeps_slow_calls = level == LEVEL_SLOW_CALLS},
        .result_local = IL_NO_RESULT,
        .counts_in_place = probe->counts_in_place,
    };
    bool is_ready = probe->module->has_metadata &&
                    module_method_body(probe->module, token, &rewriting.original) &&
                    emitter_open(&rewriting.snippets.emitter, probe->module);
    uint32_t locals_token = is_ready ? plan(&rewriting, token, level) : 0;
    emitter_close(&rewriting.snippets.emitter);

    struct buffer *parts[] = {
        &rewriting.prologue,      &rewriting.epilogue,   &rewriting.on_exception,
        &rewriting.at_suspension, &rewriting.at_success, &rewriting.at_fault,
        &rewriting.insertions,    &rewriting.when_deep,  &rewriting.when_slow};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        is_ready &= !parts[i]->failed;
    struct il_additions additions = {
        .prologue = buffer_span(&rewriting.prologue),
        .epilogue = buffer_span(&rewriting.epilogue),
        .on_exception = buffer_span(&rewriting.on_exception),
        .after_prologue = buffer_span(&rewriting.when_deep),
        .after_epilogue = buffer_span(&rewriting.when_slow),
        .result_local = rewriting.result_local,
        .insertions = (const struct il_insertion *)rewriting.insertions.data,
        .insertion_count = rewriting.insertions.size / sizeof(struct il_insertion),
        .extra_stack = STACK_NEEDED,
        .locals_token = locals_token,
    };
    bool is_written = is_ready && il_rewrite(&rewriting.original, &additions, body, map);
    bool is_sound = is_written && check(probe->module, token, buffer_span(body), error);
    // Tier 0 has large frames, and makes no tail calls.
    if (is_sound && rewriting.counts_in_place) {
        buffer_clear(body);
        buffer_clear(map);
        additions.optimised_as = token;
        additions.may_get_async_version =
            method_may_get_async_version(&probe->module->metadata, token);
        is_written = il_rewrite(&rewriting.original, &additions, body, map);
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        buffer_free(parts[i]);
    if (!is_written)
        return error_set(error, is_ready ? "its IL cannot be taken apart"
                                         : "its module would not take the new signatures");
    return is_sound;
}
