#include "agent/probes/probe_il.h"

#include "agent/probes/probe_snippets.h"
#include "agent/probes/tree_il.h"
#include "agent/runtime/module_scope.h"
#include "cil/check_scope.h"
#include "cil/decode.h"
#include "cil/emit.h"
#include "cil/rewrite.h"
#include "metadata/callee.h"
#include "metadata/lookup.h"
#include "metadata/method_result.h"
#include "metadata/names.h"

enum {
    STACK_NEEDED = 6
};

static const uint8_t long_type[] = {ELEMENT_I8};

struct rewriting {
    struct snippets snippets;
    struct method_body original;
    struct locals locals;
    struct buffer prologue, epilogue, on_exception, rare_start, when_slow;
    struct buffer before_await, after_await, at_success, at_fault, insertions;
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

// The prologue has left what probe_count or probe_enter returned. `rare_start` leaves the start.
static void plan_depth_check(struct rewriting *rewriting)
{
    emit(&rewriting->prologue, OP_LDC_I8, 0);
    emit(&rewriting->prologue, OP_CEQ, 0);
    snippet_transition(&rewriting->snippets, &rewriting->rare_start, probe_deep);
}

static void plan_count(struct rewriting *rewriting, probe_call *function)
{
    call_without_values(&rewriting->snippets, &rewriting->prologue, function);
    plan_depth_check(rewriting);
    emit(&rewriting->rare_start, OP_POP, 0);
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
    emit(&rewriting->rare_start, OP_STLOC, snippets->time_local);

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

static void write_task_call(const struct snippets *snippets, struct buffer *il,
                            probe_call *function)
{
    snippet_probe(snippets, il);
    emit(il, OP_LDLOC, snippets->time_local);
    snippet_task(snippets, il);
    snippet_call(snippets, il, function);
}

static void insert(struct rewriting *rewriting, uint32_t offset, const struct buffer *code)
{
    if (code->size)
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
    snippet_state(snippets, il);
    emit(il, OP_DUP, 0);
    snippet_call(snippets, il, function);
}

// The clock stops just before the task completes, because completing it runs its continuations.
static void plan_timed_task(struct rewriting *rewriting)
{
    struct snippets *snippets = &rewriting->snippets;
    (void)snippets_read_signature(snippets, &(struct method_signature){0});
    find_argument_fields(snippets, rewriting->original.code);

    call_with_state(snippets, &rewriting->prologue, probe_task_enter);
    emit(&rewriting->prologue, OP_STLOC, snippets->time_local);

    write_task_call(snippets, &rewriting->after_await, probe_task_suspended);
    emit(&rewriting->after_await, OP_POP, 0);
    write_task_call(snippets, &rewriting->at_success, probe_task_succeeded);
    snippet_after_end(snippets, &rewriting->at_success, false);
    write_task_call(snippets, &rewriting->at_fault, probe_task_faulted);
    snippet_after_end(snippets, &rewriting->at_fault, true);
}

static bool is_await(const struct image *image, uint32_t token, bool is_move_next)
{
    if (is_move_next)
        return is_call_to_builder(image, token, "AwaitUnsafeOnCompleted") ||
               is_call_to_builder(image, token, "AwaitOnCompleted");
    struct callee callee;
    return callee_describe(image, token, &callee) && span_is(callee.type_name, "AsyncHelpers") &&
           (span_starts_with(callee.name, "Await") || span_starts_with(callee.name, "UnsafeAwait"));
}

static bool starts_handler(struct span clauses, uint32_t offset)
{
    struct reader reader = reader_of(clauses);
    for (struct il_clause clause; il_clause_next(&reader, &clause);)
        if (clause.handler_offset == offset)
            return true;
    return false;
}

// In a runtime-async method, an await that fails goes on in a handler.
static void place_insertions(struct rewriting *rewriting, bool is_move_next)
{
    const struct image *image = &rewriting->snippets.probe->module->metadata;
    struct reader il = reader_of(rewriting->original.code);
    struct buffer clauses = {0};
    if (!is_move_next)
        (void)method_body_clauses(rewriting->original.sections, &clauses);
    for (struct instruction call; instruction_next(&il, &call);) {
        uint32_t token = call.code == OP_CALL ? (uint32_t)call.operand : 0;
        if (starts_handler(buffer_span(&clauses), call.offset))
            insert(rewriting, call.offset, &rewriting->after_await);
        if (is_move_next && is_call_to_builder(image, token, "SetResult")) {
            insert(rewriting, call.offset, &rewriting->at_success);
        } else if (is_move_next && is_call_to_builder(image, token, "SetException")) {
            insert(rewriting, call.offset, &rewriting->at_fault);
        } else if (is_await(image, token, is_move_next)) {
            insert(rewriting, call.offset, &rewriting->before_await);
            insert(rewriting, call.end, &rewriting->after_await);
        }
    }
    buffer_free(&clauses);
}

static uint32_t add_long(struct rewriting *rewriting)
{
    return locals_add(&rewriting->locals, (struct span){long_type, sizeof long_type});
}

static void plan_move_next(struct rewriting *rewriting, enum probe_level level, bool is_in_tree)
{
    struct snippets *snippets = &rewriting->snippets;
    if (is_in_tree) {
        uint32_t local = add_long(rewriting);
        tree_il_enter_move_next(snippets, local, &rewriting->prologue, &rewriting->rare_start);
        tree_il_around_suspension(snippets, local, &rewriting->before_await,
                                  &rewriting->after_await);
        tree_il_leave(snippets, local, &rewriting->at_success);
        tree_il_leave(snippets, local, &rewriting->at_fault);
    }
    if (level == LEVEL_COUNT) {
        call_with_state(snippets, &rewriting->prologue, probe_task_count);
        emit(&rewriting->prologue, OP_POP, 0);
    } else if (level > LEVEL_COUNT) {
        snippets->time_local = add_long(rewriting);
        plan_timed_task(rewriting);
    }
    place_insertions(rewriting, true);
}

static void plan_call(struct rewriting *rewriting, enum probe_level level, bool is_in_tree)
{
    struct snippets *snippets = &rewriting->snippets;
    const struct image *image = &snippets->probe->module->metadata;
    struct span result = method_il_result(image, snippets->probe->token);
    if (result.size)
        rewriting->result_local = locals_add(&rewriting->locals, result);
    if (is_in_tree) {
        uint32_t local = add_long(rewriting);
        tree_il_enter(snippets, local, level == LEVEL_CALLEE, &rewriting->prologue);
        tree_il_leave(snippets, local, &rewriting->epilogue);
        tree_il_leave(snippets, local, &rewriting->on_exception);
        if (method_is_runtime_async(image, snippets->probe->token)) {
            tree_il_around_await(snippets, local, &rewriting->before_await,
                                 &rewriting->after_await);
            place_insertions(rewriting, false);
        }
    }
    if (level == LEVEL_CALLEE) {
        snippet_transition(snippets, &rewriting->rare_start, probe_deep);
        emit(&rewriting->rare_start, OP_POP, 0);
    } else if (level == LEVEL_COUNT) {
        plan_count(rewriting, probe_count);
    } else {
        snippets->time_local = add_long(rewriting);
        plan_timed_call(rewriting);
    }
}

// Returns the token of the new locals, or 0 if there are none.
static uint32_t plan(struct rewriting *rewriting, uint32_t token, enum probe_level level)
{
    struct snippets *snippets = &rewriting->snippets;
    const struct probe_plan *planned = &snippets->probe->plan;
    bool is_move_next = token != snippets->probe->token;
    bool is_in_tree = snippets->probe->has_tree_code || level == LEVEL_CALLEE;
    bool needs_locals = is_in_tree || level > LEVEL_COUNT;
    if (rewriting->counts_in_place) {
        plan_count_in_place(rewriting);
        return 0;
    }
    if (!is_move_next &&
        (!needs_locals || planned->move_next || planned->timing == TIMING_TAIL_CALLS)) {
        if (is_in_tree && !planned->move_next)
            tree_il_count(snippets, &rewriting->prologue);
        plan_count(rewriting, planned->move_next ? probe_watch_depth : probe_count);
        return 0;
    }
    if (needs_locals)
        locals_begin(&rewriting->locals, snippets->probe->module, rewriting->original.locals_token);
    if (is_move_next)
        plan_move_next(rewriting, level, is_in_tree);
    else
        plan_call(rewriting, level, is_in_tree);
    uint32_t locals_token =
        needs_locals ? emitter_locals(&snippets->emitter, &rewriting->locals) : 0;
    rewriting->prologue.failed |= needs_locals && !locals_token;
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

    struct buffer *parts[] = {&rewriting.prologue,     &rewriting.epilogue,
                              &rewriting.on_exception, &rewriting.before_await,
                              &rewriting.after_await,  &rewriting.at_success,
                              &rewriting.at_fault,     &rewriting.insertions,
                              &rewriting.rare_start,   &rewriting.when_slow};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        is_ready &= !parts[i]->failed;
    struct il_additions additions = {
        .prologue = buffer_span(&rewriting.prologue),
        .epilogue = buffer_span(&rewriting.epilogue),
        .on_exception = buffer_span(&rewriting.on_exception),
        .after_prologue = buffer_span(&rewriting.rare_start),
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
