#include "agent/calls/callees.h"

#include "agent/calls/inlinability.h"
#include "base/hash.h"
#include "base/map.h"
#include "cil/decode.h"
#include "metadata/callee.h"
#include "metadata/lookup.h"

enum {
    MOST_GENERATIONS = 8
};

struct call {
    const struct callee_search *search;
    struct callee callee;
    unsigned code;
    bool wants_overrides;
};

static void meet(struct call *call, struct method_in_module method)
{
    bool is_virtual = (call->code == OP_CALLVIRT || call->code == OP_LDVIRTFTN) &&
                      method_is_overridable(&method.module->metadata, method.token);
    enum call_kind kind = call->code == OP_LDFTN || call->code == OP_LDVIRTFTN ? CALL_OF_DELEGATE
                          : is_virtual                                         ? CALL_VIRTUAL
                                                                               : CALL_DIRECT;
    call->wants_overrides |= call->search->meet(call->search->context, method, kind) && is_virtual;
}

// The type's first method after `after` (0 to begin) that fits the call, or 0.
static uint32_t next_fit(const struct image *image, uint32_t type, const struct callee *wanted,
                         uint32_t after)
{
    const struct tables *tables = &image->tables;
    uint64_t key = callee_virtual_key(wanted);
    struct callee each;
    for (uint32_t method =
             after ? after + 1
                   : token_of(TABLE_METHOD_DEF, tables_cell(tables, type, COLUMN_TYPE_DEF_METHODS));
         tables_owner(tables, method) == type; method++)
        if (callee_describe(image, method, &each) && callee_virtual_key(&each) == key)
            return method;
    return 0;
}

static void meet_in_type(struct call *call, const struct module *module, uint32_t type)
{
    const struct image *image = &module->metadata;
    // The key of a constructor is also that of the static one.
    for (uint32_t method = 0; (method = next_fit(image, type, &call->callee, method));)
        if (span_equals(lookup_member_name(image, method), call->callee.name))
            meet(call, (struct method_in_module){module, method});
}

static void meet_in_other_module(struct call *call, const struct tables *from)
{
    struct span assembly = type_reference_assembly(from, call->callee.type);
    struct span space = tables_string(from, call->callee.type, COLUMN_TYPE_NAMESPACE);
    for (size_t i = 0; i < call->search->modules.count; i++) {
        const struct module *module = call->search->modules.items[i];
        const struct tables *tables = &module->metadata.tables;
        if (!span_equals(image_assembly_name(&module->metadata), assembly))
            continue;
        for (uint32_t type = token_of(TABLE_TYPE_DEF, 1); tables_has(tables, type); type++)
            if (span_equals(tables_string(tables, type, COLUMN_TYPE_NAME),
                            call->callee.type_name) &&
                span_equals(tables_string(tables, type, COLUMN_TYPE_NAMESPACE), space))
                meet_in_type(call, module, type);
    }
}

// `kin` holds the names of the callee's type and of those that derive from it, and `seen` those
// types.
static void meet_if_derived(const struct call *call, struct map *kin, struct map *seen,
                            const struct module *module, uint32_t type, uint32_t base)
{
    const struct image *image = &module->metadata;
    base = type_without_arguments(&image->tables, base);
    uint64_t key = hash_pair(module->id, type);
    if (!base ||
        !map_find(kin, hash_key(tables_string(&image->tables, base, COLUMN_TYPE_NAME), 0)) ||
        map_find(seen, key) || !map_insert(seen, key))
        return;
    (void)map_insert(kin, hash_key(tables_string(&image->tables, type, COLUMN_TYPE_NAME), 0));
    for (uint32_t method = 0; (method = next_fit(image, type, &call->callee, method));)
        if (method_is_virtual(image, method))
            (void)call->search->meet(call->search->context,
                                     (struct method_in_module){module, method}, CALL_VIRTUAL);
}

static void meet_overrides(const struct call *call)
{
    struct map kin = {0}, seen = {0};
    (void)map_insert(&kin, hash_key(call->callee.type_name, 0));
    size_t known = SIZE_MAX;
    for (int round = 0; round < MOST_GENERATIONS && known != seen.count; round++) {
        known = seen.count;
        for (size_t i = 0; i < call->search->modules.count; i++) {
            const struct module *module = call->search->modules.items[i];
            const struct tables *tables = &module->metadata.tables;
            for (uint32_t row = token_of(TABLE_INTERFACE_IMPL, 1); tables_has(tables, row); row++)
                meet_if_derived(call, &kin, &seen, module,
                                tables_reference(tables, row, COLUMN_IMPLEMENTER),
                                tables_reference(tables, row, COLUMN_IMPLEMENTED));
            for (uint32_t type = token_of(TABLE_TYPE_DEF, 1); tables_has(tables, type); type++)
                meet_if_derived(call, &kin, &seen, module, type,
                                tables_reference(tables, type, COLUMN_TYPE_DEF_BASE));
        }
    }
    map_free(&kin);
    map_free(&seen);
}

void callees_visit(const struct callee_search *search, struct method_in_module caller)
{
    const struct image *image = &caller.module->metadata;
    struct method_body body = {0};
    (void)method_stored_body(image, caller.token, &body);
    struct reader il = reader_of(body.code);
    for (struct instruction next; instruction_next(&il, &next);) {
        struct call call = {search, .code = next.code};
        uint32_t token = (uint32_t)next.operand;
        if (next.opcode->operand != OPERAND_METHOD || !callee_describe(image, token, &call.callee))
            continue;
        if (token_table(token) == TABLE_METHOD_SPEC)
            token = tables_reference(&image->tables, token, COLUMN_METHOD_SPEC_METHOD);
        if (token_table(token) == TABLE_METHOD_DEF)
            meet(&call, (struct method_in_module){caller.module, token});
        else if (token_table(call.callee.type) == TABLE_TYPE_DEF)
            meet_in_type(&call, caller.module, call.callee.type);
        else
            meet_in_other_module(&call, &image->tables);
        if (call.wants_overrides)
            meet_overrides(&call);
    }
}
