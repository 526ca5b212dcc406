#include "agent/probes/probe_plan.h"

#include "agent/calls/inlinability.h"
#include "agent/core/profiler.h"
#include "agent/hooks/hooks.h"
#include "agent/runtime/method_shape.h"
#include "cil/decode.h"
#include "cil/rewrite.h"
#include "metadata/callee.h"
#include "metadata/flags.h"
#include "metadata/lookup.h"
#include "metadata/method_result.h"
#include "metadata/names.h"
#include "metadata/signature.h"

#define STATE_FIELD "<>1__state"
#define BUILDER_FIELD "<>t__builder"

// The first token in the IL that names this field.
static uint32_t find_field(const struct image *image, struct span code, const char *name)
{
    struct reader il = reader_of(code);
    for (struct instruction instruction; instruction_next(&il, &instruction);)
        if (instruction.opcode->operand == OPERAND_FIELD &&
            span_is(lookup_member_name(image, (uint32_t)instruction.operand), name))
            return (uint32_t)instruction.operand;
    return 0;
}

static uint32_t declaring_definition(const struct tables *tables, uint32_t field)
{
    if (token_table(field) == TABLE_FIELD)
        return tables_owner(tables, field);
    uint32_t type =
        type_without_arguments(tables, tables_reference(tables, field, COLUMN_MEMBER_REF_PARENT));
    return token_table(type) == TABLE_TYPE_DEF ? type : 0;
}

// These are known to hold one field, the object that stands for the call once it has suspended.
static bool has_known_builder(const struct image *image, uint32_t field)
{
    static const char *const known[] = {
        "System.Runtime.CompilerServices.AsyncTaskMethodBuilder",
        "System.Runtime.CompilerServices.AsyncValueTaskMethodBuilder",
        "System.Runtime.CompilerServices.PoolingAsyncValueTaskMethodBuilder",
    };
    unsigned column =
        token_table(field) == TABLE_FIELD ? COLUMN_FIELD_SIGNATURE : COLUMN_MEMBER_REF_SIGNATURE;
    struct reader blob = reader_of(tables_blob(&image->tables, field, column));
    struct buffer name = {0};
    (void)reader_u8(&blob);
    (void)name_next_type(&(struct naming){.scope = &image->scope}, &blob, &name);
    struct span type = {name.data, strcspn(buffer_text(&name), "<")};
    bool is_known = false;
    for (size_t i = 0; i < COUNT_OF(known); i++)
        is_known |= span_is(type, known[i]);
    buffer_free(&name);
    return is_known;
}

static bool plan_task(const struct module *module, struct span kickoff, struct probe_plan *plan)
{
    const struct image *image = &module->metadata;
    uint32_t machine =
        declaring_definition(&image->tables, find_field(image, kickoff, STATE_FIELD));
    uint32_t move_next = lookup_method(image, machine, "MoveNext", "(): void");
    struct method_body body;
    if (!move_next || !module_method_body(module, move_next, &body))
        return false;
    plan->state_field = find_field(image, body.code, STATE_FIELD);
    plan->builder_field = find_field(image, body.code, BUILDER_FIELD);
    if (!plan->state_field || !plan->builder_field ||
        !has_known_builder(image, plan->builder_field))
        return false;
    plan->move_next = move_next;
    return true;
}

static enum probe_timing plan_timing(const struct module *module, uint32_t token, struct span code,
                                     struct probe_plan *plan)
{
    const struct image *image = &module->metadata;
    if (il_has_tail_call(code))
        return TIMING_TAIL_CALLS;
    if (method_is_runtime_async(image, token))
        return TIMING_TASK;
    if (lookup_attribute(image, token, "AsyncStateMachineAttribute"))
        return plan_task(module, code, plan) ? TIMING_TASK : TIMING_SYNCHRONOUS_PART;
    bool is_iterator = lookup_attribute(image, token, "IteratorStateMachineAttribute") ||
                       lookup_attribute(image, token, "AsyncIteratorStateMachineAttribute");
    return is_iterator || method_returns_task(image, token) ? TIMING_SYNCHRONOUS_PART : TIMING_CALL;
}

static bool is_intrinsic(const struct image *image, uint32_t token)
{
    // The runtime honours the attribute nowhere else.
    if (!span_is(image_assembly_name(image), "System.Private.CoreLib"))
        return false;
    // The helpers behind `await` in a runtime-async method. They suspend their caller's frame, in
    // ways that the JIT allows only for the IL that they have.
    if (method_is_runtime_async(image, token) && !method_returns_task(image, token))
        return true;
    uint32_t type = tables_owner(&image->tables, token);
    struct span name_space = tables_string(&image->tables, type, COLUMN_TYPE_NAMESPACE);
    // The JIT's helpers for casts and array stores, which it often expands in place. .NET 8 takes
    // the address of their first code as it starts, and crashes if a probe has left them none.
    if (span_is(tables_string(&image->tables, type, COLUMN_TYPE_NAME), "CastHelpers"))
        return true;
    // On a type the attribute marks every method, but only in the classes of hardware instructions.
    bool is_hardware =
        !name_space.size || span_starts_with(name_space, "System.Runtime.Intrinsics.");
    return lookup_attribute(image, token, "IntrinsicAttribute") ||
           (is_hardware && lookup_attribute(image, type, "IntrinsicAttribute"));
}

static enum probe_cause find_refusal(const struct module *module, uint32_t token,
                                     struct method_body *body)
{
    const struct image *image = &module->metadata;
    uint32_t flags = tables_cell(&image->tables, token, COLUMN_METHOD_DEF_FLAGS);
    struct reader blob = reader_of(tables_blob(&image->tables, token, COLUMN_METHOD_DEF_SIGNATURE));
    struct method_signature signature;
    if (flags & METHOD_ABSTRACT)
        return CAUSE_ABSTRACT;
    if (flags & METHOD_PINVOKE)
        return CAUSE_PINVOKE;
    if (!module_method_body(module, token, body))
        return CAUSE_RUNTIME_PROVIDED;
    if (is_intrinsic(image, token))
        return CAUSE_INTRINSIC;
    if (!signature_read_method(&blob, &signature) || signature.kind == SIGNATURE_VARARG)
        return CAUSE_VARIABLE_ARGUMENTS;
    if (hooks_cover(module->runtime_id, token))
        return CAUSE_AGENT_HOOK;
    bool is_state_machine = span_is(lookup_member_name(image, token), "MoveNext") &&
                            find_field(image, body->code, BUILDER_FIELD);
    return is_state_machine ? CAUSE_STATE_MACHINE : CAUSE_NONE;
}

struct probe_plan probe_plan_make(const struct module *module, uint32_t token)
{
    const struct image *image = &module->metadata;
    if (profiler_is_notification_only())
        return (struct probe_plan){.refusal = CAUSE_NOTIFICATION_ONLY,
                                   .status = CORPROF_E_REJIT_NOT_ENABLED};
    if (module->flags & IMAGE_COLLECTIBLE)
        return (struct probe_plan){.refusal = CAUSE_STATUS,
                                   .status = CORPROF_E_FUNCTION_IS_COLLECTIBLE};
    // The runtime reports emitted modules and bad tokens itself, so those are not refused here.
    if (!module->has_metadata || !tables_has(&image->tables, token))
        return (struct probe_plan){.timing = TIMING_CALL};
    if (profiler_runtime()->hides_hot_reload_refusal && profiler_allows_hot_reload() &&
        image_forbids_optimising(image))
        return (struct probe_plan){.refusal = CAUSE_STATUS, .status = CORPROF_E_MODULE_IS_ENC};

    struct method_body body = {0};
    struct probe_plan plan = {.refusal = find_refusal(module, token, &body)};
    if (plan.refusal)
        return plan;
    plan.timing = plan_timing(module, token, body.code, &plan);
    plan.can_be_inlined = method_may_be_inlined(image, token);
    uint32_t counted = plan.move_next ? plan.move_next : token;
    plan.can_hide_calls = method_may_be_inlined(image, counted);
    plan.fits_generated_code = method_fits_generated_code(image, counted);
    plan.is_non_versionable = lookup_attribute(image, token, "NonVersionableAttribute") != 0;
    plan.is_generic = method_is_generic(module, token);
    return plan;
}
