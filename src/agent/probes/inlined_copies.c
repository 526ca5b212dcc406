#include "agent/probes/inlined_copies.h"

#include "agent/calls/inlinability.h"
#include "agent/core/profiler.h"
#include "agent/probes/call_index.h"
#include "agent/probes/pending_reverts.h"
#include "agent/probes/probe.h"
#include "agent/probes/probe_substitutes.h"
#include "agent/runtime/code.h"
#include "agent/runtime/inventory.h"
#include "agent/runtime/method_shape.h"
#include "base/hash.h"
#include "metadata/flags.h"
#include "metadata/lookup.h"
#include "metadata/method_result.h"

enum {
    MOST_CALLERS = 48,
    MOST_WITH_SUBSTITUTES = 1000,
    // A search of all the callers of thousands of probes must not hold up their start.
    MOST_USES_VISITED = 2000000,
};

// What the searches share.
struct program {
    struct map probed_assemblies; // by the hash of their names
    struct buffer lasting;        // of const struct module *: those that have metadata and stay
    struct call_index calls;
    bool has_unseen_generated_code; // the agent may not have heard what it inlined
    size_t uses_visited;
};

// The probed method, and the callers that could carry a copy of it into their own callers.
struct climb {
    struct program *program;
    struct inlined_copies *found;
    struct carrier {
        const struct module *module;
        uint32_t method;
        bool fits_generated_code; // as do all between it and the probed method
    } carriers[MOST_CALLERS];
    size_t count, current;
    bool has_too_many_loops;
};

// Whether the method may ever have run. This look-up loads nothing, and fails while the method's
// type is not loaded. For a runtime-async method it finds only a stub.
static bool may_have_code(const struct module *module, uint32_t method)
{
    function_id function = 0;
    if (method_is_generic(module, method) || method_is_runtime_async(&module->metadata, method))
        return true;
    hresult status =
        clr_get_function_from_token(profiler_info(), module->runtime_id, method, &function);
    if (status != S_OK)
        return status != E_INVALIDARG;
    uint32_t versions = 0;
    // A method that was probed or hooked from its first call has only recompiled code.
    return code_count_versions(function, 0) ||
           (clr_get_rejit_ids(profiler_info(), function, 0, &versions, NULL) >= 0 && versions);
}

// The JIT gets the IL of every dynamic method through this one method. Its first code runs only
// until the agent has hooked it.
static bool had_dynamic_methods(void)
{
    const struct module *core = modules_core_library();
    uint32_t type =
        core ? lookup_type(&core->metadata, "System.Reflection.Emit", "DynamicResolver") : 0;
    uint32_t method = type ? lookup_method(&core->metadata, type, "GetCodeInfo", "") : 0;
    function_id function = 0;
    hresult status =
        method ? clr_get_function_from_token(profiler_info(), core->runtime_id, method, &function)
               : E_FAIL;
    return status == S_OK ? code_count_versions(function, 0) > 0 : status != E_INVALIDARG;
}

static bool is_probed_assembly(const struct program *program, struct span name)
{
    return map_find(&program->probed_assemblies, hash_key(name, 0)) != NULL;
}

static bool may_call_probes(const struct program *program, const struct image *image)
{
    const struct tables *tables = &image->tables;
    bool may_call = is_probed_assembly(program, image_assembly_name(image));
    for (uint32_t row = token_of(TABLE_ASSEMBLY_REF, 1); !may_call && tables_has(tables, row);
         row++)
        may_call =
            is_probed_assembly(program, tables_string(tables, row, COLUMN_ASSEMBLY_REF_NAME));
    return may_call;
}

static bool add_module(void *context, struct module *module)
{
    struct program *program = context;
    if (profiler_is_attached() && module->flags & IMAGE_COLLECTIBLE)
        program->has_unseen_generated_code = true;
    if (!module->has_metadata)
        return true;
    if (!(module->flags & IMAGE_COLLECTIBLE))
        buffer_append(&program->lasting, (const void *)&module, sizeof(void *));
    if (may_call_probes(program, &module->metadata))
        call_index_add(&program->calls, module);
    return true;
}

static void note_generated_caller(struct climb *climb)
{
    if (climb->program->has_unseen_generated_code &&
        climb->carriers[climb->current].fits_generated_code)
        climb->found->gaps |= GAP_EARLIER_COPY | GAP_EARLIER_GENERATED_CALLER;
}

static void note_loop(struct climb *climb, const struct method_use *use)
{
    struct inlined_copies *found = climb->found;
    struct method_ref loop = {use->module->runtime_id, use->method};
    for (size_t i = 0; i < found->loop_count; i++)
        if (found->loops[i].module == loop.module && found->loops[i].token == loop.token)
            return;
    if (climb->has_too_many_loops || !may_have_code(use->module, use->method))
        return;
    found->gaps |= GAP_EARLIER_COPY | GAP_RUNNING_LOOP;
    climb->has_too_many_loops = found->loop_count == MOST_LOOPS_KEPT;
    if (climb->has_too_many_loops)
        found->loop_count = 0;
    else
        found->loops[found->loop_count++] = loop;
}

static void add_carrier(struct climb *climb, const struct method_use *use)
{
    const struct image *image = &use->module->metadata;
    for (size_t i = 0; i < climb->count; i++)
        if (climb->carriers[i].module == use->module && climb->carriers[i].method == use->method)
            return;
    if (!method_may_be_inlined(image, use->method))
        return;
    if (climb->count == MOST_CALLERS) {
        climb->found->gaps |= GAP_EARLIER_COPY;
        note_generated_caller(climb);
        return;
    }
    // The JIT has no profile of generated code, so there it seldom knows a virtual call's target.
    const struct carrier *callee = &climb->carriers[climb->current];
    bool fits = callee->fits_generated_code && !use->is_virtual &&
                !method_is_overridable(&callee->module->metadata, callee->method) &&
                method_fits_generated_code(image, use->method);
    climb->carriers[climb->count++] = (struct carrier){use->module, use->method, fits};
}

static void take_use(void *context, const struct method_use *use)
{
    struct climb *climb = context;
    // With a profile, a loop can inline the usual target of a delegate. And minimal APIs call the
    // method behind a handler's delegate from generated code.
    if (use->kind == USE_DELEGATE)
        climb->found->gaps |= GAP_EARLIER_COPY;
    if (use->kind == USE_DELEGATE || use->kind == USE_IN_GENERATED_CODE) {
        note_generated_caller(climb);
        return;
    }
    if (use->kind == USE_CALL_IN_OPEN_LOOP)
        note_loop(climb, use);
    if (use->kind == USE_CALL_IN_CLOSED_LOOP && !(climb->found->gaps & GAP_EARLIER_COPY) &&
        may_have_code(use->module, use->method))
        climb->found->gaps |= GAP_EARLIER_COPY;
    add_carrier(climb, use);
}

// Libraries generate calls of the methods that they find by reflection: of property accessors and
// constructors in serializers, mappers and containers, and of actions in MVC. So does whatever
// reaches a method that no IL calls.
static bool is_found_by_reflection(const struct image *image, uint32_t method, size_t uses)
{
    static const char controller[] = "Controller";
    const size_t ending = sizeof controller - 1;
    const struct tables *tables = &image->tables;
    uint32_t flags = tables_cell(tables, method, COLUMN_METHOD_DEF_FLAGS);
    struct span type = tables_string(tables, tables_owner(tables, method), COLUMN_TYPE_NAME);
    bool is_in_controller =
        type.size >= ending && memcmp(type.data + type.size - ending, controller, ending) == 0;
    // Generated code makes a virtual call of it, which is not inlined.
    if (method_is_overridable(image, method))
        return false;
    return !uses || ((flags & (METHOD_ACCESS_MASK | METHOD_STATIC)) == METHOD_PUBLIC &&
                     (flags & METHOD_SPECIAL_NAME || is_in_controller));
}

static void climb_from(struct program *program, const struct probe *probe,
                       struct inlined_copies *found)
{
    const struct module *module = probe->module;
    bool fits = probe->plan.fits_generated_code;
    struct climb climb = {program, found, {{module, probe->token, fits}}, .count = 1};
    // Generated code can call anything, also where nothing in the IL hints at it.
    if (fits && program->has_unseen_generated_code)
        found->gaps |= GAP_EARLIER_COPY;
    if (module == modules_core_library() || program->calls.is_partial ||
        program->uses_visited > MOST_USES_VISITED) {
        found->gaps |= GAP_EARLIER_COPY | GAP_CALLERS_UNREAD;
        return;
    }
    for (; climb.current < climb.count; climb.current++) {
        const struct carrier *carrier = &climb.carriers[climb.current];
        const struct image *image = &carrier->module->metadata;
        size_t uses = call_index_visit(&program->calls, image, carrier->method, take_use, &climb);
        program->uses_visited += uses;
        if (is_found_by_reflection(image, carrier->method, uses))
            note_generated_caller(&climb);
        // An override is also called by loops in assemblies that know only its base.
        if (method_is_virtual(image, carrier->method))
            found->gaps |= GAP_EARLIER_COPY;
    }
}

void inlined_copies_find(struct copy_search *searches, size_t count)
{
    if (!count)
        return;
    struct program program = {
        .has_unseen_generated_code =
            probes_have_forgotten_inlinees() || (profiler_is_attached() && had_dynamic_methods()),
    };
    // Every assembly calls the core library, so its callers are too many to read.
    for (size_t i = 0; i < count; i++)
        if (searches[i].probe->module != modules_core_library())
            program.calls.is_partial |=
                !map_insert(&program.probed_assemblies, hash_key(searches[i].probe->assembly, 0));
    program.calls.is_partial |= !inventory_modules(add_module, &program);

    struct module_list modules = {(const struct module *const *)program.lasting.data,
                                  program.lasting.size / sizeof(void *)};
    size_t with_substitutes = 0;
    for (size_t i = 0; i < count; i++) {
        const struct probe *probe = searches[i].probe;
        struct inlined_copies *found = &searches[i].found;
        climb_from(&program, probe, found);
        if ((found->gaps || probe->is_in_generated_code) &&
            with_substitutes++ < MOST_WITH_SUBSTITUTES)
            probe_substitutes_list(modules, probe->module, probe->token, &found->instead);
    }
    call_index_free(&program.calls);
    map_free(&program.probed_assemblies);
    buffer_free(&program.lasting);
}

void inlined_copies_review(struct inlined_copies *copies)
{
    if (!copies->loop_count)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < copies->loop_count; i++) {
        const struct probe *probe = probe_find(copies->loops[i].module, copies->loops[i].token);
        if (!pending_reverts_include(copies->loops[i]) && !(probe && probe->has_code))
            copies->loops[kept++] = copies->loops[i];
    }
    copies->loop_count = kept;
    if (!kept)
        copies->gaps &= ~(uint64_t)GAP_RUNNING_LOOP;
}
