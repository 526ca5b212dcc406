#include "agent/probes/tree_search.h"

#include "base/glob.h"
#include "base/hash.h"
#include "base/map.h"
#include "cil/decode.h"
#include "metadata/callee.h"
#include "metadata/framework.h"
#include "metadata/lookup.h"
#include "metadata/names.h"

#include <unistd.h>

struct visit {
    struct probe *probe;
    unsigned depth;
};

struct walk {
    struct tree_search *search;
    struct callee_search callees;
    struct buffer visits;
    struct map probes, edges; // by module and token; and a set
    struct visit caller;
    size_t callee_count;
};

static bool is_asked_for(const struct module *module, struct span into)
{
    while (into.size)
        if (glob_matches(span_take_until(&into, '\n'), image_assembly_name(&module->metadata), 0))
            return true;
    return false;
}

bool tree_search_may_enter(const struct module *module, struct span into)
{
    return !assembly_is_of_framework(image_assembly_name(&module->metadata)) ||
           is_asked_for(module, into);
}

// A build puts the symbols of its projects beside them, and not those of its packages.
static bool has_symbols_beside(const struct module *module)
{
    struct span path = module_path(module);
    struct buffer symbols = {0};
    buffer_append(&symbols, path.data, path.size > 4 ? path.size - 4 : 0);
    buffer_append_text(&symbols, ".pdb");
    bool has_them = span_starts_with(path, "/") && access(buffer_text(&symbols), F_OK) == 0;
    buffer_free(&symbols);
    return has_them;
}

static bool are_kin(const struct module *a, const struct module *b)
{
    struct span name = image_assembly_name(&b->metadata);
    return a == b ||
           (!assembly_is_of_framework(name) &&
            span_equals(assembly_family(image_assembly_name(&a->metadata)), assembly_family(name)));
}

static bool is_own(const struct tree_search *search, const struct module *module,
                   const struct module *entry)
{
    struct probe *const *roots = (struct probe *const *)search->roots.data;
    for (size_t i = 0; i < search->roots.size / sizeof(void *); i++)
        if (roots[i]->module && roots[i]->module->has_metadata && are_kin(module, roots[i]->module))
            return true;
    return (entry && are_kin(module, entry)) || module->flags & IMAGE_COLLECTIBLE ||
           is_asked_for(module, buffer_span(&search->into)) || has_symbols_beside(module);
}

// A probe in a plain property, constructor or helper of the compiler would tell nothing, and keep
// it from being inlined.
static bool is_trivial(struct method_in_module method)
{
    const struct image *image = &method.module->metadata;
    struct span name = lookup_member_name(image, method.token);
    if (span_is(tables_string(&image->tables, tables_owner(&image->tables, method.token),
                              COLUMN_TYPE_NAME),
                "<PrivateImplementationDetails>"))
        return true;
    bool is_constructor = span_is(name, ".ctor");
    struct method_body body = {0};
    if (!is_constructor && !span_starts_with(name, "get_") && !span_starts_with(name, "set_"))
        return false;
    (void)method_stored_body(image, method.token, &body);
    struct reader il = reader_of(body.code);
    struct callee callee;
    for (struct instruction next; instruction_next(&il, &next);) {
        bool is_call = next.opcode->operand == OPERAND_METHOD &&
                       callee_describe(image, (uint32_t)next.operand, &callee);
        if ((is_call && !span_is(callee.type_name, "Object")) ||
            (instruction_target_count(&next) && instruction_target(&next, 0) <= next.offset))
            return false;
    }
    return true;
}

static struct probe *probe_of(struct walk *walk, struct method_in_module method)
{
    struct buffer name = {0}, signature = {0};
    (void)name_method(&(struct naming){.scope = &method.module->metadata.scope}, method.token,
                      &name, &signature);
    struct probe *probe =
        probe_get(method.module, method.token, buffer_span(&name), buffer_span(&signature));
    buffer_free(&name);
    buffer_free(&signature);
    if (probe) {
        walk->callee_count += !probe->plan.refusal;
        buffer_append(&walk->visits, &(struct visit){probe, walk->caller.depth + 1},
                      sizeof(struct visit));
    }
    return probe;
}

static bool meet(void *context, struct method_in_module method, UNUSED enum call_kind kind)
{
    struct walk *walk = context;
    uint64_t key = hash_pair(method.module->id, method.token);
    struct map_slot *known = map_find(&walk->probes, key);
    struct probe *probe = known ? known->pointer : NULL;
    if (!known && !is_trivial(method)) {
        walk->search->is_cut |= walk->callee_count >= walk->search->most_callees;
        probe = walk->search->is_cut ? NULL : probe_of(walk, method);
    }
    (void)map_put(&walk->probes, key, probe);
    uint64_t edge = hash_pair(walk->caller.probe->id, key);
    if (map_find(&walk->edges, edge) || !map_insert(&walk->edges, edge))
        return false;
    // A call of an abstract method or of a delegate is a call of some other method.
    if (probe && probe->plan.refusal != CAUSE_ABSTRACT &&
        probe->plan.refusal != CAUSE_RUNTIME_PROVIDED)
        buffer_append(&walk->search->edges, &(struct tree_edge){walk->caller.probe, probe},
                      sizeof(struct tree_edge));
    return !walk->search->is_cut;
}

// An iterator's code is in the MoveNext of the type that it constructs.
static void meet_iterator(struct walk *walk, const struct probe *probe)
{
    const struct image *image = &probe->module->metadata;
    struct method_body body = {0};
    (void)method_stored_body(image, probe->token, &body);
    struct reader il = reader_of(body.code);
    struct callee made;
    for (struct instruction next; instruction_next(&il, &next);) {
        bool is_new = next.code == OP_NEWOBJ &&
                      callee_describe(image, (uint32_t)next.operand, &made) &&
                      token_table(made.type) == TABLE_TYPE_DEF;
        uint32_t move_next = is_new ? lookup_method(image, made.type, "MoveNext", "()") : 0;
        if (move_next)
            (void)meet(walk, (struct method_in_module){probe->module, move_next}, CALL_DIRECT);
    }
}

static void expand(struct walk *walk)
{
    const struct probe *probe = walk->caller.probe;
    if (!probe->module || !probe->module->has_metadata)
        return;
    if (lookup_attribute(&probe->module->metadata, probe->token, "IteratorStateMachineAttribute")) {
        // Its MoveNext is called by the iterator's caller, and so is no deeper.
        walk->caller.depth -= walk->caller.depth > 0;
        meet_iterator(walk, probe);
    } else if (walk->caller.depth < walk->search->depth) {
        callees_visit(&walk->callees,
                      (struct method_in_module){probe->module, probe->plan.move_next
                                                                   ? probe->plan.move_next
                                                                   : probe->token});
    }
}

void tree_search_run(struct tree_search *search)
{
    const struct module **modules = (const struct module **)search->modules.data;
    const struct module *entry = NULL;
    size_t count = search->modules.size / sizeof(void *), own = 0;
    for (size_t i = 0; i < count; i++)
        entry = modules[i]->flags & IMAGE_ENTRY ? modules[i] : entry;
    for (size_t i = 0; i < count; i++)
        if (is_own(search, modules[i], entry))
            modules[own++] = modules[i];

    struct walk walk = {.search = search, .callees = {{modules, own}, meet, &walk}};
    struct probe *const *roots = (struct probe *const *)search->roots.data;
    for (size_t i = 0; i < search->roots.size / sizeof(void *); i++) {
        buffer_append(&walk.visits, &(struct visit){roots[i], 0}, sizeof(struct visit));
        if (roots[i]->module)
            (void)map_put(&walk.probes, hash_pair(roots[i]->module->id, roots[i]->token), roots[i]);
    }
    for (size_t i = 0; i < walk.visits.size / sizeof(struct visit); i++) {
        walk.caller = ((const struct visit *)walk.visits.data)[i];
        expand(&walk);
    }
    buffer_free(&walk.visits);
    map_free(&walk.probes);
    map_free(&walk.edges);
}

void tree_search_free(struct tree_search *search)
{
    buffer_free(&search->roots);
    buffer_free(&search->modules);
    buffer_free(&search->into);
    buffer_free(&search->edges);
}
