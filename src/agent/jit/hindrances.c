#include "agent/jit/hindrances.h"

#include "agent/jit/jit_events.h"
#include "cil/measures.h"
#include "clr/internals.h"

static struct il_measures measure(const struct active_jit *jit)
{
    if (jit->row.kind != KIND_METHOD)
        return il_measure(buffer_span(&jit->il), (struct span){0});
    const struct module *module = active_jit_module(jit);
    struct method_body body;
    if (!module || !module_method_body(module, (uint32_t)jit->row.token, &body))
        return (struct il_measures){0};
    struct buffer clauses = {0};
    (void)method_body_clauses(body.sections, &clauses);
    struct il_measures measures = il_measure(body.code, buffer_span(&clauses));
    buffer_free(&clauses);
    return measures;
}

static bool exceeds_limits(const struct active_jit *jit)
{
    if (jit->row.il_bytes <= CLR_MOST_BLOCKS)
        return false;
    if (jit->row.il_bytes > CLR_MOST_IL_BYTES)
        return true;
    struct il_measures measures = measure(jit);
    return measures.instructions > CLR_MOST_INSTRUCTIONS || measures.blocks > CLR_MOST_BLOCKS ||
           measures.variable_uses > CLR_MOST_VARIABLE_USES;
}

// The first tier is never optimised, nor is a debug build. So size is a hindrance only to a later
// tier, and to code that has no tiers.
static bool is_too_large(const struct active_jit *jit)
{
    const struct record_compilation *row = &jit->row;
    bool is_to_be_optimised = row->kind == KIND_DYNAMIC || row->flags & COMPILED_AGAIN;
    if (row->tier == TIER_MIN_OPTS && is_to_be_optimised && row->il_bytes > CLR_MOST_BLOCKS)
        return true;
    if (row->tier == TIER_UNKNOWN ? is_to_be_optimised || row->collectible_module
                                  : row->tier == TIER_MIN_OPTS)
        return exceeds_limits(jit);
    return false;
}

static enum hindrance why_tiering_was_bypassed(const struct active_jit *jit)
{
    struct il_measures measures = measure(jit);
    if (measures.has_tail_call)
        return HINDRANCE_TAIL_CALL;
    if (measures.has_loop && measures.has_stackalloc)
        return HINDRANCE_STACKALLOC;
    return measures.has_loop_in_handler ? HINDRANCE_LOOP_IN_HANDLER : HINDRANCE_NONE;
}

enum hindrance hindrance_of(const struct active_jit *jit)
{
    const struct record_compilation *row = &jit->row;
    if (row->kind == KIND_STUB || row->origin != ORIGIN_PROGRAM || row->flags & COMPILED_THUNK)
        return HINDRANCE_NONE;
    if (is_too_large(jit))
        return HINDRANCE_TOO_LARGE;
    if (row->tier == TIER_1_OSR)
        return HINDRANCE_OSR;
    if (row->kind != KIND_METHOD || row->collectible_module || !jit_events_saw_tiering())
        return HINDRANCE_NONE;
    // .NET 8 reports such a method as tier 1, and later runtimes as fully optimised.
    if (row->reason == WHY_AGGRESSIVE_OPTIMIZATION)
        return HINDRANCE_ATTRIBUTE;
    return row->tier == TIER_FULL_OPTS ? why_tiering_was_bypassed(jit) : HINDRANCE_NONE;
}
