#include "agent/compilations.h"

#include "agent/agent.h"
#include "agent/code.h"
#include "agent/flights.h"
#include "agent/journal.h"
#include "agent/lifetimes.h"
#include "agent/naming.h"
#include "agent/stacks.h"
#include "cil/body.h"

#include <errno.h>

static void keep_il(struct flight *flight, struct span il)
{
    flight->row.il_bytes = il.size;
    flight->row.flags &= ~(uint64_t)COMPILED_IL_UNKNOWN;
    // Copied now: by the time that a failure is noticed, the runtime may have freed it.
    buffer_append_span(&flight->il, il);
}

static void keep_il_from_module(struct flight *flight, const struct function_facts *facts)
{
    const uint8_t *bytes = NULL;
    uint32_t size = 0;
    struct method_body body;
    if (clr_get_il_function_body(agent.info, facts->module->runtime_id, facts->token, &bytes,
                                 &size) == S_OK &&
        method_body_read((struct span){bytes, size}, &body))
        keep_il(flight, body.code);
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
    if (facts.module)
        flight->image = definition_retain(facts.module->image);
    if (facts.module && facts.token)
        keep_il_from_module(flight, &facts);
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
    if (dynamic_il) {
        keep_il(flight, *dynamic_il);
        flight->jit_stack = stack_capture(thread, callback);
    }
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
    if (flight->collectible_module)
        module_add_code(flight->collectible_module, &flight->row);
    else if (flight->row.kind != KIND_METHOD)
        lifetime_begin(function, &flight->row);
    flight_finish(flight, STATUS_OK);
}
