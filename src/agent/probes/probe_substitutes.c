#include "agent/probes/probe_substitutes.h"

#include "agent/probes/inlinability.h"
#include "agent/probes/probe_plan.h"
#include "cil/decode.h"
#include "metadata/callee.h"
#include "metadata/framework.h"
#include "metadata/lookup.h"
#include "metadata/names.h"

enum {
    MOST_NAMES = 4,
    MOST_METHODS = 32
};

struct method {
    const struct module *module;
    uint32_t token;
};

struct search {
    struct module_list modules;
    struct method met[MOST_METHODS]; // the nearest first
    bool is_inlinable[MOST_METHODS];
    size_t count, named;
    struct buffer *names;
    struct span family; // of the assemblies that are searched; empty for any
};

// The assemblies of one product usually share the first part of their names.
static struct span family_of(struct span assembly)
{
    return span_take_until(&assembly, '.');
}

static bool is_searched(const struct search *search, struct span assembly)
{
    return !assembly_is_of_framework(assembly) &&
           (!search->family.size || span_equals(family_of(assembly), search->family));
}

static void add_name(struct search *search, struct method method)
{
    struct buffer name = {0};
    const struct naming naming = {.scope = &method.module->metadata.scope};
    if (search->named < MOST_NAMES && name_method(&naming, method.token, &name, NULL)) {
        buffer_append_u8(&name, '\n');
        struct span known = buffer_span(search->names);
        if (!name.failed && !(known.size && memmem(known.data, known.size, name.data, name.size))) {
            buffer_append_span(search->names, buffer_span(&name));
            search->named++;
        }
    }
    buffer_free(&name);
}

static void meet(struct search *search, struct method method, bool is_call_virtual)
{
    for (size_t i = 0; i < search->count; i++)
        if (search->met[i].module == method.module && search->met[i].token == method.token)
            return;
    if (search->count == MOST_METHODS)
        return;
    struct probe_plan plan = probe_plan_make(method.module, method.token);
    bool is_inlinable = plan.fits_generated_code && !is_call_virtual;
    search->is_inlinable[search->count] = is_inlinable;
    search->met[search->count++] = method;
    // The figures of a property say little about the method that uses it.
    struct span name = lookup_member_name(&method.module->metadata, method.token);
    if (!plan.refusal && !is_inlinable && !span_starts_with(name, "get_") &&
        !span_starts_with(name, "set_"))
        add_name(search, method);
}

// The type's first method that fits the call, or 0.
static uint32_t method_in(const struct image *image, uint32_t type, const struct callee *wanted)
{
    const struct tables *tables = &image->tables;
    uint64_t key = callee_virtual_key(wanted);
    struct callee each;
    for (uint32_t method =
             token_of(TABLE_METHOD_DEF, tables_cell(tables, type, COLUMN_TYPE_DEF_METHODS));
         type && tables_owner(tables, method) == type; method++)
        if (callee_describe(image, method, &each) && callee_virtual_key(&each) == key)
            return method;
    return 0;
}

static void meet_if_derived(struct search *search, const struct module *module, uint32_t type,
                            uint32_t base, const struct callee *callee)
{
    const struct image *image = &module->metadata;
    base = type_without_arguments(&image->tables, base);
    if (!base ||
        !span_equals(tables_string(&image->tables, base, COLUMN_TYPE_NAME), callee->type_name))
        return;
    uint32_t method = method_in(image, type, callee);
    if (method && method_is_virtual(image, method))
        meet(search, (struct method){module, method}, true);
}

// Only types that name the callee's own type as their base or interface are found.
static void meet_overrides(struct search *search, const struct callee *callee)
{
    for (size_t i = 0; i < search->modules.count; i++) {
        const struct module *module = search->modules.items[i];
        const struct tables *tables = &module->metadata.tables;
        if (!is_searched(search, image_assembly_name(&module->metadata)))
            continue;
        for (uint32_t row = token_of(TABLE_INTERFACE_IMPL, 1); tables_has(tables, row); row++)
            meet_if_derived(search, module, tables_reference(tables, row, COLUMN_IMPLEMENTER),
                            tables_reference(tables, row, COLUMN_IMPLEMENTED), callee);
        for (uint32_t type = token_of(TABLE_TYPE_DEF, 1); tables_has(tables, type); type++)
            meet_if_derived(search, module, type,
                            tables_reference(tables, type, COLUMN_TYPE_DEF_BASE), callee);
    }
}

// A zeroed result if its assembly is not searched, or is not loaded.
static struct method resolve(const struct search *search, const struct module *module,
                             uint32_t token, const struct callee *callee)
{
    const struct tables *tables = &module->metadata.tables;
    if (token_table(token) == TABLE_METHOD_DEF)
        return (struct method){module, token};
    if (token_table(callee->type) == TABLE_TYPE_DEF)
        return (struct method){module, method_in(&module->metadata, callee->type, callee)};
    struct span assembly = type_reference_assembly(tables, callee->type);
    struct span space = tables_string(tables, callee->type, COLUMN_TYPE_NAMESPACE);
    if (!is_searched(search, assembly) || !space.data || !callee->type_name.data)
        return (struct method){0};
    for (size_t i = 0; i < search->modules.count; i++) {
        const struct image *image = &search->modules.items[i]->metadata;
        if (!span_equals(image_assembly_name(image), assembly))
            continue;
        // The strings of an image end in a zero byte.
        uint32_t type =
            lookup_type(image, (const char *)space.data, (const char *)callee->type_name.data);
        return (struct method){search->modules.items[i], method_in(image, type, callee)};
    }
    return (struct method){0};
}

static void meet_callees(struct search *search, struct method caller)
{
    const struct image *image = &caller.module->metadata;
    struct method_body body = {0};
    (void)method_stored_body(image, caller.token, &body);
    struct reader il = reader_of(body.code);
    for (struct instruction call; search->named < MOST_NAMES && instruction_next(&il, &call);) {
        struct callee callee;
        if ((call.code != OP_CALL && call.code != OP_CALLVIRT && call.code != OP_NEWOBJ) ||
            !callee_describe(image, (uint32_t)call.operand, &callee))
            continue;
        struct method target = resolve(search, caller.module, (uint32_t)call.operand, &callee);
        if (!target.token)
            continue;
        bool is_virtual = call.code == OP_CALLVIRT &&
                          method_is_overridable(&target.module->metadata, target.token);
        size_t before = search->count;
        meet(search, target, is_virtual);
        if (is_virtual && search->count > before)
            meet_overrides(search, &callee);
    }
}

static bool list_in(struct module_list modules, struct span family, struct method method,
                    struct buffer *names)
{
    struct search search = {modules, {method}, {true}, 1, .names = names, .family = family};
    for (size_t i = 0; i < search.count; i++)
        if (search.is_inlinable[i])
            meet_callees(&search, search.met[i]);
    return search.named > 0;
}

void probe_substitutes_list(struct module_list modules, const struct module *module,
                            uint32_t method, struct buffer *names)
{
    struct span assembly = image_assembly_name(&module->metadata);
    struct method start = {module, method};
    if (!assembly_is_of_framework(assembly) && !list_in(modules, family_of(assembly), start, names))
        (void)list_in(modules, (struct span){0}, start, names);
}
