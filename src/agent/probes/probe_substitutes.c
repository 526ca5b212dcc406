#include "agent/probes/probe_substitutes.h"

#include "agent/calls/inlinability.h"
#include "agent/probes/probe_plan.h"
#include "metadata/framework.h"
#include "metadata/lookup.h"
#include "metadata/names.h"

enum {
    MOST_NAMES = 4,
    MOST_METHODS = 32
};

struct search {
    struct method_in_module met[MOST_METHODS]; // the nearest first
    bool is_inlinable[MOST_METHODS];
    size_t count, named;
    struct buffer *names;
};

static void add_name(struct search *search, struct method_in_module method)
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

static bool meet(void *context, struct method_in_module method, enum call_kind kind)
{
    struct search *search = context;
    for (size_t i = 0; i < search->count; i++)
        if (search->met[i].module == method.module && search->met[i].token == method.token)
            return false;
    if (search->count == MOST_METHODS || search->named == MOST_NAMES || kind == CALL_OF_DELEGATE)
        return false;
    struct probe_plan plan = probe_plan_make(method.module, method.token);
    bool is_inlinable = plan.fits_generated_code && kind == CALL_DIRECT;
    search->is_inlinable[search->count] = is_inlinable;
    search->met[search->count++] = method;
    // The figures of a property say little about the method that uses it.
    struct span name = lookup_member_name(&method.module->metadata, method.token);
    if (!plan.refusal && !is_inlinable && !span_starts_with(name, "get_") &&
        !span_starts_with(name, "set_"))
        add_name(search, method);
    return true;
}

// `family` is that of the assemblies to search, or empty for any.
static bool list_in(struct module_list modules, struct span family, struct method_in_module method,
                    struct buffer *names)
{
    struct buffer searched = {0};
    for (size_t i = 0; i < modules.count; i++) {
        struct span assembly = image_assembly_name(&modules.items[i]->metadata);
        if (!assembly_is_of_framework(assembly) &&
            (!family.size || span_equals(assembly_family(assembly), family)))
            buffer_append(&searched, (const void *)&modules.items[i], sizeof(void *));
    }
    struct search search = {{method}, {true}, 1, .names = names};
    const struct callee_search callees = {
        {(const struct module *const *)searched.data, searched.size / sizeof(void *)},
        meet,
        &search};
    for (size_t i = 0; i < search.count; i++)
        if (search.is_inlinable[i])
            callees_visit(&callees, search.met[i]);
    buffer_free(&searched);
    return search.named > 0;
}

void probe_substitutes_list(struct module_list modules, const struct module *module,
                            uint32_t method, struct buffer *names)
{
    struct span assembly = image_assembly_name(&module->metadata);
    struct method_in_module start = {module, method};
    if (!assembly_is_of_framework(assembly) &&
        !list_in(modules, assembly_family(assembly), start, names))
        (void)list_in(modules, (struct span){0}, start, names);
}
