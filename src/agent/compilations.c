#include "agent/compilations.h"

#include "agent/agent.h"
#include "agent/code.h"
#include "agent/collections.h"
#include "agent/creations.h"
#include "agent/flights.h"
#include "agent/hooks.h"
#include "agent/journal.h"
#include "agent/lifetimes.h"
#include "agent/naming.h"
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
    flight->creator = module->creator;
    flight->is_generated = !(module->flags & IMAGE_ON_DISK);
    if (flight->version && hooks_cover(module->runtime_id, token))
        flight->row.origin = ORIGIN_AGENT;
}

// What the hooks left on this thread is this method's if it came just before, with IL of this size.
static struct source *take_source(struct thread *thread, const struct flight *flight)
{
    struct source *source = thread->next_source;
    if (!source || source->il_size != flight->row.il_bytes)
        return source_take(flight->function);
    thread->next_source = NULL;
    creation_take(creation_key(source->object_hash, creation_name_hash(buffer_span(&flight->name))),
                  source);
    return source;
}

static void describe_dynamic(struct thread *thread, struct flight *flight, struct span il,
                             const struct native_frame *callback)
{
    set_il_size(flight, il.size);
    // Copied now: by the time that a failure is noticed, the runtime may have freed it.
    buffer_append_span(&flight->il, il);
    flight->jit_stack = stack_capture(thread, callback, FROM_CALLBACK);
    flight->source = take_source(thread, flight);
    if (flight->source) {
        // Only a DynamicMethod passes through the hooks, whatever it is called.
        flight->row.kind = KIND_DYNAMIC;
        flight->creator = flight->source->creator;
    } else if (flight->row.kind == KIND_STUB || !hooks_are_placed()) {
        flight->creator = flight->jit_stack;
        flight->row.flags |= COMPILED_CREATOR_IS_FIRST_USE;
    }
}

static struct flight *describe(const struct thread *thread, function_id function, rejit_id version)
{
    struct flight *flight = flight_new(thread, function, version);
    if (!flight)
        return NULL;
    struct function_facts facts = name_function(function, &flight->name, &flight->signature);
    flight->row.flags |= COMPILED_IL_UNKNOWN;
    flight->row.token = facts.token;
    if (facts.is_dynamic)
        flight->row.kind =
            span_starts_with(buffer_span(&flight->name), "IL_STUB_") ? KIND_STUB : KIND_DYNAMIC;
    flight->is_generated = facts.is_dynamic;
    flight->has_signature = facts.has_signature;
    flight->method_signature = facts.signature;
    if (facts.module)
        describe_module(flight, facts.module);
    // A DynamicMethod is freed on its own, before any module that hosts it.
    if (facts.collectible && flight->row.kind != KIND_DYNAMIC) {
        flight->collectible_module = facts.collectible->runtime_id;
        flight->row.collectible_module = facts.collectible->id;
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
    if (dynamic_il)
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

static struct flight *land(struct thread *thread, function_id function, rejit_id version)
{
    uint64_t now = agent_now();
    const struct flight *match = thread->flight;
    while (match && match->function != function)
        match = match->outer;
    if (!match) {
        struct flight *flight = describe(thread, function, version);
        if (flight)
            flight->row.flags |= COMPILED_UNTIMED;
        return flight;
    }
    while (thread->flight != match)
        flight_finish(flight_land(thread, now), STATUS_FAILED);
    return flight_land(thread, now);
}

void compilation_finished(function_id function, rejit_id version, hresult status)
{
    struct thread *thread = thread_current();
    struct flight *flight = thread ? land(thread, function, version) : NULL;
    if (!flight) {
        journal_lose(RECORD_COMPILATION, ENOMEM);
        return;
    }
    if (status < 0) {
        flight_finish(flight, STATUS_FAILED);
        return;
    }
    code_claim(function, version, &flight->row);
    flight->row.epoch = collections_epoch();
    flight->row.creator = definition_id(flight->creator);
    if (flight->collectible_module)
        module_add_code(flight->collectible_module, &flight->row);
    else if (flight->row.kind != KIND_METHOD)
        lifetime_begin(function, &flight->row);
    flight_finish(flight, STATUS_OK);
}
