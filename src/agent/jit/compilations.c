#include "agent/jit/compilations.h"

#include "agent/core/agent.h"
#include "agent/hooks/hooks.h"
#include "agent/jit/active_jit.h"
#include "agent/jit/creations.h"
#include "agent/jit/lifetimes.h"
#include "agent/jit/literals.h"
#include "agent/jit/native_targets.h"
#include "agent/journal/journal.h"
#include "agent/probes/rejit.h"
#include "agent/runtime/code.h"
#include "agent/runtime/collections.h"
#include "agent/runtime/naming.h"
#include "agent/stacks/stacks.h"

#include <errno.h>

static void set_il_size(struct active_jit *jit, size_t size)
{
    jit->row.il_bytes = size;
    jit->row.flags &= ~(uint64_t)COMPILED_IL_UNKNOWN;
}

static void describe_module(struct active_jit *jit, const struct module *module)
{
    jit->image = definition_retain(module->image);
    jit->module = module->runtime_id;
    jit->module_serial = module->id;
    if (jit->row.kind != KIND_METHOD)
        return;
    uint32_t token = (uint32_t)jit->row.token;
    struct method_body body;
    if (module_method_body(module, token, &body))
        set_il_size(jit, body.code.size);
    jit->creator = module_creator(module, jit->session);
    jit->is_generated = !(module->flags & IMAGE_ON_DISK);
    // Only the agent asks for new versions, unless it is another profiler's guest.
    if (jit->version && !agent.is_notification_only)
        jit->row.origin = ORIGIN_AGENT;
    jit->probe = probe_find(module->runtime_id, token);
}

// What the hooks left on this thread is this method's if it came just before, with IL of this size.
static struct source *take_source(struct thread *thread, const struct active_jit *jit)
{
    struct source *source = thread->next_source;
    if (!source || source->il_size != jit->row.il_bytes)
        return source_take(jit->function);
    thread->next_source = NULL;
    creation_take(jit->name_hash, source);
    return source;
}

static void describe_dynamic(struct thread *thread, struct active_jit *jit, struct span il,
                             const struct native_frame *callback)
{
    set_il_size(jit, il.size);
    lifetime_expect(jit->function);
    // Copied now: by the time that a failure is noticed, the runtime may have freed it.
    buffer_append_span(&jit->il, il);
    jit->jit_stack = stack_capture(thread, callback, FROM_CALLBACK);
    jit->source = take_source(thread, jit);
    if (jit->source) {
        // Only a DynamicMethod passes through the hooks, whatever it is called.
        jit->row.kind = KIND_DYNAMIC;
        jit->creator = jit->source->creator;
    }
    // No hook sees a stub being made. Nor does one see a method that was made before the attach, or
    // by a frame that was already running then, with its own inlined copy of the constructor.
    if (!jit->creator) {
        jit->creator = jit->jit_stack;
        jit->row.flags |= COMPILED_CREATOR_IS_FIRST_USE;
        if (jit->row.kind == KIND_DYNAMIC)
            hooks_note_missed_creation();
    }
    if (jit->row.kind == KIND_STUB && span_is(buffer_span(&jit->name), IL_STUB_PREFIX "PInvoke"))
        native_target_from_stub(jit->module, jit->jit_stack);
}

static struct active_jit *describe(const struct thread *thread, function_id function,
                                   rejit_id version)
{
    struct active_jit *jit = active_jit_new(thread, function, version);
    if (!jit || !jit->session)
        return jit;
    struct function_facts facts = name_function(function, &jit->name, &jit->signature);
    jit->row.flags |= COMPILED_IL_UNKNOWN;
    jit->row.token = facts.token;
    if (facts.is_dynamic) {
        jit->row.kind =
            span_starts_with(buffer_span(&jit->name), IL_STUB_PREFIX) ? KIND_STUB : KIND_DYNAMIC;
        jit->name_hash = creation_name_hash(buffer_span(&jit->name));
        buffer_truncate(&jit->name, recordable_name(buffer_span(&jit->name)).size);
    }
    jit->is_generated = facts.is_dynamic;
    jit->has_signature = facts.has_signature;
    jit->method_signature = facts.signature;
    if (facts.module)
        describe_module(jit, facts.module);
    // A DynamicMethod is freed on its own, before any module that hosts it.
    if (facts.collectible && jit->row.kind != KIND_DYNAMIC) {
        jit->collectible_module = facts.collectible->runtime_id;
        jit->row.collectible_module = facts.collectible->id;
        if (jit->probe && jit->probe->level)
            rejit_note_collectible(jit->probe, buffer_span(&jit->name));
    }
    return jit;
}

static void start(function_id function, rejit_id version, const struct span *dynamic_il,
                  const struct native_frame *callback)
{
    struct thread *thread = thread_current();
    if (!thread)
        return;
    active_jits_fail_abandoned(thread, callback);
    active_jits_fail_same_depth(thread, callback);

    struct active_jit *jit = describe(thread, function, version);
    if (!jit)
        return;
    if (dynamic_il && jit->session)
        describe_dynamic(thread, jit, *dynamic_il, callback);
    else if (jit->is_generated && !thread->compiles_in_background)
        jit->jit_stack = stack_capture(thread, callback, FROM_CALLBACK);
    active_jit_begin(thread, jit, callback);
}

void compilation_started(function_id function, rejit_id version,
                         const struct native_frame *callback)
{
    start(function, version, NULL, callback);
}

void dynamic_compilation_started(function_id function, struct span il,
                                 const struct native_frame *callback)
{
    start(function, 0, &il, callback);
}

static void finish_with_code(struct active_jit *jit)
{
    jit->row.epoch = collections_epoch();
    jit->row.creator = definition_id(jit->creator);
    if (jit->collectible_module)
        module_add_code(jit->collectible_module, &jit->row);
    else if (jit->row.kind != KIND_METHOD)
        lifetime_begin(jit->function, &jit->row);
    active_jit_finish(jit, STATUS_OK);
}

// One that began before the session did, or when there was no memory to follow it.
static void finish_unseen(const struct thread *thread, function_id function, rejit_id version)
{
    struct active_jit *jit = thread ? describe(thread, function, version) : NULL;
    if (!jit) {
        journal_lose(RECORD_COMPILATION, ENOMEM);
        return;
    }
    jit->row.flags |= COMPILED_UNTIMED;
    if (agent.is_attached)
        jit->row.origin = ORIGIN_EARLIER;
    if (jit->session)
        code_claim(function, version, &jit->row);
    // Without code of its own, it has already been listed among the earlier methods.
    if (!jit->row.address)
        jit->session = 0;
    finish_with_code(jit);
}

void compilation_finished(function_id function, rejit_id version, hresult status)
{
    uint64_t now = agent_now();
    struct thread *thread = thread_current();
    struct active_jit *jit = thread ? thread->jit : NULL;
    while (jit && jit->function != function)
        jit = jit->outer;
    while (jit && thread->jit != jit)
        active_jit_finish(active_jit_end(thread, now), STATUS_FAILED);

    if (jit && active_jit_is_recorded(jit) && status >= 0) {
        // Claimed while still in flight, so that a listing of earlier methods leaves it alone.
        struct record_compilation row = jit->row;
        code_claim(function, version, &row);
        active_jit_end(thread, now);
        jit->row.flags = row.flags;
        jit->row.address = row.address;
        jit->row.code_bytes = row.code_bytes;
        finish_with_code(jit);
        return;
    }
    bool is_unseen = !jit || !active_jit_is_recorded(jit);
    if (jit)
        active_jit_finish(active_jit_end(thread, now), STATUS_FAILED);
    if (is_unseen && status >= 0 && session_is_open())
        finish_unseen(thread, function, version);
}

void compilation_record_earlier(struct clr_function function, uintptr_t address, bool is_later_tier)
{
    struct active_jit *jit = describe(&(struct thread){0}, function.id, function.version);
    if (!jit) {
        journal_lose(RECORD_COMPILATION, ENOMEM);
        return;
    }
    jit->creator = NULL;
    jit->row.origin = ORIGIN_EARLIER;
    jit->row.flags |= COMPILED_UNTIMED | (is_later_tier ? COMPILED_AGAIN : 0U);
    jit->row.start_ns = 0;
    jit->row.address = address;
    jit->row.code_bytes = code_size_at(address);
    finish_with_code(jit);
}

static void note_inlinee(struct active_jit *caller, module_id id, uint32_t token)
{
    const struct inlinee *known = (const struct inlinee *)caller->inlinees.data;
    for (size_t i = 0; i < caller->inlinees.size / sizeof *known; i++)
        if (known[i].module == id && known[i].token == token)
            return;
    buffer_append(&caller->inlinees, &(struct inlinee){id, token}, sizeof *known);
}

bool compilation_may_inline(function_id callee)
{
    module_id module = 0;
    uint32_t token = 0;
    const struct thread *thread = thread_if_known();
    struct active_jit *caller = thread ? thread->jit : NULL;
    if (clr_get_function_info(agent.info, callee, NULL, &module, &token) != S_OK) {
        if (caller)
            caller->has_unknown_inlinee = true;
        return true;
    }
    if (caller && (caller->is_generated || agent.features & FEATURE_ALL_CODE))
        note_inlinee(caller, module, token);
    bool is_generated = caller && (caller->row.kind == KIND_DYNAMIC || caller->collectible_module);
    return !hooks_cover(module, token) && !probes_forbid_inlining(module, token, is_generated);
}
