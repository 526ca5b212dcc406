#include "agent/compilations.h"

#include "agent/agent.h"
#include "agent/code.h"
#include "agent/collections.h"
#include "agent/creations.h"
#include "agent/flights.h"
#include "agent/hooks.h"
#include "agent/journal.h"
#include "agent/lifetimes.h"
#include "agent/literals.h"
#include "agent/naming.h"
#include "agent/native_targets.h"
#include "agent/rejit.h"
#include "agent/stacks.h"

#include <errno.h>

static void set_il_size(struct flight *flight, size_t size)
{
    flight->row.il_bytes = size;
    flight->row.flags &= ~(uint64_t)COMPILED_IL_UNKNOWN;
}

static void describe_module(struct flight *flight, const struct module *module)
{
    flight->image = definition_retain(module->image);
    flight->module = module->runtime_id;
    flight->module_serial = module->id;
    if (flight->row.kind != KIND_METHOD)
        return;
    uint32_t token = (uint32_t)flight->row.token;
    struct method_body body;
    if (module_method_body(module, token, &body))
        set_il_size(flight, body.code.size);
    flight->creator = module_creator(module, flight->session);
    flight->is_generated = !(module->flags & IMAGE_ON_DISK);
    // Only the agent asks for new versions, unless it is another profiler's guest.
    if (flight->version && !agent.is_notification_only)
        flight->row.origin = ORIGIN_AGENT;
    flight->probe = probe_find(module->runtime_id, token);
}

// What the hooks left on this thread is this method's if it came just before, with IL of this size.
static struct source *take_source(struct thread *thread, const struct flight *flight)
{
    struct source *source = thread->next_source;
    if (!source || source->il_size != flight->row.il_bytes)
        return source_take(flight->function);
    thread->next_source = NULL;
    creation_take(flight->name_hash, source);
    return source;
}

static void describe_dynamic(struct thread *thread, struct flight *flight, struct span il,
                             const struct native_frame *callback)
{
    set_il_size(flight, il.size);
    lifetime_expect(flight->function);
    // Copied now: by the time that a failure is noticed, the runtime may have freed it.
    buffer_append_span(&flight->il, il);
    flight->jit_stack = stack_capture(thread, callback, FROM_CALLBACK);
    flight->source = take_source(thread, flight);
    if (flight->source) {
        // Only a DynamicMethod passes through the hooks, whatever it is called.
        flight->row.kind = KIND_DYNAMIC;
        flight->creator = flight->source->creator;
    }
    // No hook sees a stub being made. Nor does one see a method that was made before the attach, or
    // by a frame that was already running then, with its own inlined copy of the constructor.
    if (!flight->creator) {
        flight->creator = flight->jit_stack;
        flight->row.flags |= COMPILED_CREATOR_IS_FIRST_USE;
        if (flight->row.kind == KIND_DYNAMIC)
            hooks_note_missed_creation();
    }
    if (flight->row.kind == KIND_STUB &&
        span_is(buffer_span(&flight->name), IL_STUB_PREFIX "PInvoke"))
        native_target_from_stub(flight->module, flight->jit_stack);
}

static struct flight *describe(const struct thread *thread, function_id function, rejit_id version)
{
    struct flight *flight = flight_new(thread, function, version);
    if (!flight || !flight->session)
        return flight;
    struct function_facts facts = name_function(function, &flight->name, &flight->signature);
    flight->row.flags |= COMPILED_IL_UNKNOWN;
    flight->row.token = facts.token;
    if (facts.is_dynamic) {
        flight->row.kind =
            span_starts_with(buffer_span(&flight->name), IL_STUB_PREFIX) ? KIND_STUB : KIND_DYNAMIC;
        flight->name_hash = creation_name_hash(buffer_span(&flight->name));
        buffer_truncate(&flight->name, recordable_name(buffer_span(&flight->name)).size);
    }
    flight->is_generated = facts.is_dynamic;
    flight->has_signature = facts.has_signature;
    flight->method_signature = facts.signature;
    if (facts.module)
        describe_module(flight, facts.module);
    // A DynamicMethod is freed on its own, before any module that hosts it.
    if (facts.collectible && flight->row.kind != KIND_DYNAMIC) {
        flight->collectible_module = facts.collectible->runtime_id;
        flight->row.collectible_module = facts.collectible->id;
        if (flight->probe && flight->probe->level)
            rejit_note_collectible(flight->probe, buffer_span(&flight->name));
    }
    return flight;
}

static void start(function_id function, rejit_id version, const struct span *dynamic_il,
                  const struct native_frame *callback)
{
    struct thread *thread = thread_current();
    if (!thread)
        return;
    flights_fail_abandoned(thread, callback);
    flights_fail_same_depth(thread, callback);

    struct flight *flight = describe(thread, function, version);
    if (!flight)
        return;
    if (dynamic_il && flight->session)
        describe_dynamic(thread, flight, *dynamic_il, callback);
    else if (flight->is_generated && !thread->compiles_in_background)
        flight->jit_stack = stack_capture(thread, callback, FROM_CALLBACK);
    flight_take_off(thread, flight, callback);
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

static void finish_with_code(struct flight *flight)
{
    flight->row.epoch = collections_epoch();
    flight->row.creator = definition_id(flight->creator);
    if (flight->collectible_module)
        module_add_code(flight->collectible_module, &flight->row);
    else if (flight->row.kind != KIND_METHOD)
        lifetime_begin(flight->function, &flight->row);
    flight_finish(flight, STATUS_OK);
}

// One that began before the session did, or when there was no memory to follow it.
static void finish_unseen(const struct thread *thread, function_id function, rejit_id version)
{
    struct flight *flight = thread ? describe(thread, function, version) : NULL;
    if (!flight) {
        journal_lose(RECORD_COMPILATION, ENOMEM);
        return;
    }
    flight->row.flags |= COMPILED_UNTIMED;
    if (agent.is_attached)
        flight->row.origin = ORIGIN_EARLIER;
    if (flight->session)
        code_claim(function, version, &flight->row);
    // Without code of its own, it has already been listed among the earlier methods.
    if (!flight->row.address)
        flight->session = 0;
    finish_with_code(flight);
}

void compilation_finished(function_id function, rejit_id version, hresult status)
{
    uint64_t now = agent_now();
    struct thread *thread = thread_current();
    struct flight *flight = thread ? thread->flight : NULL;
    while (flight && flight->function != function)
        flight = flight->outer;
    while (flight && thread->flight != flight)
        flight_finish(flight_land(thread, now), STATUS_FAILED);

    if (flight && flight_is_recorded(flight) && status >= 0) {
        // Claimed while still in flight, so that a listing of earlier methods leaves it alone.
        struct record_compilation row = flight->row;
        code_claim(function, version, &row);
        flight_land(thread, now);
        flight->row.flags = row.flags;
        flight->row.address = row.address;
        flight->row.code_bytes = row.code_bytes;
        finish_with_code(flight);
        return;
    }
    bool is_unseen = !flight || !flight_is_recorded(flight);
    if (flight)
        flight_finish(flight_land(thread, now), STATUS_FAILED);
    if (is_unseen && status >= 0 && session_is_open())
        finish_unseen(thread, function, version);
}

void compilation_record_earlier(struct clr_function function, uintptr_t address, bool is_later_tier)
{
    struct flight *flight = describe(&(struct thread){0}, function.id, function.version);
    if (!flight) {
        journal_lose(RECORD_COMPILATION, ENOMEM);
        return;
    }
    flight->creator = NULL;
    flight->row.origin = ORIGIN_EARLIER;
    flight->row.flags |= COMPILED_UNTIMED | (is_later_tier ? COMPILED_AGAIN : 0U);
    flight->row.start_ns = 0;
    flight->row.address = address;
    flight->row.code_bytes = code_size_at(address);
    finish_with_code(flight);
}

static void note_inlinee(struct flight *caller, module_id id, uint32_t token)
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
    struct flight *caller = thread ? thread->flight : NULL;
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
