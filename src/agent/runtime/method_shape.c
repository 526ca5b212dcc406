#include "agent/runtime/method_shape.h"

#include "cil/decode.h"
#include "metadata/lookup.h"

enum {
    MOST_METHODS_SEARCHED = 24
};

static bool has_type_parameters(const struct tables *tables, uint32_t owner)
{
    return tables_find(tables, TABLE_GENERIC_PARAM, COLUMN_GENERIC_PARAM_OWNER, owner, 0) != 0;
}

bool method_is_generic(const struct module *module, uint32_t token)
{
    const struct tables *tables = &module->metadata.tables;
    return has_type_parameters(tables, token) ||
           has_type_parameters(tables, tables_owner(tables, token));
}

bool method_makes_calls(const struct module *module, uint32_t token)
{
    struct method_body body;
    if (!module_method_body(module, token, &body))
        return true;
    struct reader il = reader_of(body.code);
    for (struct instruction each; instruction_next(&il, &each);)
        if (each.code == OP_CALL || each.code == OP_CALLVIRT || each.code == OP_CALLI ||
            each.code == OP_JMP)
            return true;
    return false;
}

// The methods to search, the nearest first.
struct callees {
    uint32_t tokens[MOST_METHODS_SEARCHED];
    size_t count;
};

static void add_callee(struct callees *callees, uint32_t token)
{
    for (size_t i = 0; i < callees->count; i++)
        if (callees->tokens[i] == token)
            return;
    if (callees->count < MOST_METHODS_SEARCHED)
        callees->tokens[callees->count++] = token;
}

bool method_may_recurse(const struct module *module, uint32_t token)
{
    const struct image *image = &module->metadata;
    struct span name = lookup_member_name(image, token);
    struct callees callees = {{token}, 1};
    // Nearly every constructor calls another.
    for (size_t i = 0; i < callees.count && !span_is(name, ".ctor"); i++) {
        struct method_body body = {0};
        (void)module_method_body(module, callees.tokens[i], &body);
        struct reader il = reader_of(body.code);
        for (struct instruction call; instruction_next(&il, &call);) {
            if (call.code != OP_CALL && call.code != OP_CALLVIRT)
                continue;
            uint32_t callee = (uint32_t)call.operand;
            // A plain call of another definition is of an overload, whatever its name.
            bool is_exact = call.code == OP_CALL && token_table(callee) == TABLE_METHOD_DEF;
            if (is_exact ? callee == token : span_equals(name, lookup_member_name(image, callee)))
                return true;
            if (token_table(callee) == TABLE_METHOD_DEF)
                add_callee(&callees, callee);
        }
    }
    return false;
}
