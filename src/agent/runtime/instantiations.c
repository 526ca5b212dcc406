#include "agent/runtime/instantiations.h"

#include "agent/core/profiler.h"
#include "agent/runtime/type_naming.h"
#include "record/instantiation.h"

enum {
    // A type can double in size with each level of nesting.
    MOST_BYTES = 4096
};

static void append_type(class_id type, unsigned depth, struct buffer *out);

// NOLINTBEGIN(misc-no-recursion): bounded by INSTANTIATION_DEEPEST

// A list that fills the room may be longer than the runtime said, so its types count as unknown.
static void append_list(const class_id *types, uint32_t count, unsigned depth, struct buffer *out)
{
    buffer_append_varint(out, count);
    for (uint32_t i = 0; i < count; i++)
        append_type(count < USUAL_TYPE_ARGUMENTS ? types[i] : 0, depth, out);
}

static void append_type(class_id type, unsigned depth, struct buffer *out)
{
    class_id arguments[USUAL_TYPE_ARGUMENTS];
    module_id id = 0;
    uint32_t token = 0, count = 0;
    int kind = 0;
    bool may_ask = type && depth < INSTANTIATION_DEEPEST && out->size < MOST_BYTES;
    const struct module *module = NULL;
    if (may_ask &&
        clr_get_class_id_info2(profiler_info(), type, &id, &token, NULL, USUAL_TYPE_ARGUMENTS,
                               &count, arguments) >= 0 &&
        (module = module_get(id))) {
        buffer_append_varint(out, INSTANTIATION_DEFINED);
        buffer_append_varint(out, module->image->id);
        buffer_append_varint(out, token_row(token));
        append_list(arguments, count, depth + 1, out);
    } else if (may_ask &&
               clr_is_array_class(profiler_info(), type, &kind, arguments, &count) == S_OK) {
        buffer_append_varint(out, INSTANTIATION_ARRAY);
        buffer_append_varint(out, count);
        append_type(arguments[0], depth + 1, out);
    } else {
        buffer_append_varint(out, INSTANTIATION_UNKNOWN);
    }
}

// NOLINTEND(misc-no-recursion)

void instantiation_describe(function_id function, class_id type, struct buffer *out)
{
    class_id arguments[USUAL_TYPE_ARGUMENTS];
    uint32_t count = 0;
    if (!type || clr_get_class_id_info2(profiler_info(), type, NULL, NULL, NULL,
                                        USUAL_TYPE_ARGUMENTS, &count, arguments) < 0)
        count = 0;
    append_list(arguments, count, 0, out);
    if (clr_get_function_info2(profiler_info(), function, 0, NULL, NULL, NULL, USUAL_TYPE_ARGUMENTS,
                               &count, arguments) < 0)
        count = 0;
    append_list(arguments, count, 0, out);
    if (out->failed)
        buffer_clear(out);
}
