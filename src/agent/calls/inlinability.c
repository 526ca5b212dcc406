#include "agent/calls/inlinability.h"

#include "agent/core/profiler.h"
#include "cil/decode.h"
#include "metadata/callee.h"
#include "metadata/flags.h"
#include "metadata/lookup.h"
#include "metadata/method_result.h"

enum {
    LARGEST_INLINEE = 1024, // bytes of IL; the JIT's limit where a profile calls for inlining
};

bool method_is_virtual(const struct image *image, uint32_t method)
{
    return tables_cell(&image->tables, method, COLUMN_METHOD_DEF_FLAGS) & METHOD_VIRTUAL;
}

bool method_is_overridable(const struct image *image, uint32_t method)
{
    const struct tables *tables = &image->tables;
    return method_is_virtual(image, method) &&
           !(tables_cell(tables, method, COLUMN_METHOD_DEF_FLAGS) & METHOD_FINAL) &&
           !(tables_cell(tables, tables_owner(tables, method), COLUMN_TYPE_DEF_FLAGS) &
             TYPE_SEALED);
}

bool image_forbids_optimising(const struct image *image)
{
    // The attribute's constructor with two flags puts its second in the same place.
    enum {
        DISABLE_OPTIMIZATIONS = 0x100
    };
    uint32_t row = lookup_attribute(image, token_of(TABLE_ASSEMBLY, 1), "DebuggableAttribute");
    struct reader value = reader_of(tables_blob(&image->tables, row, COLUMN_ATTRIBUTE_VALUE));
    (void)reader_u16(&value);
    return reader_u16(&value) & DISABLE_OPTIMIZATIONS;
}

// A catch clause names its type by a token, which would mean something else in the inliner.
static bool has_catch(const struct method_body *body)
{
    uint8_t storage[4 * sizeof(struct il_clause)];
    struct buffer clauses = buffer_in(storage, sizeof storage);
    (void)method_body_clauses(body->sections, &clauses);
    struct reader reader = reader_of(buffer_span(&clauses));
    bool is_found = false;
    for (struct il_clause clause; !is_found && il_clause_next(&reader, &clause);)
        is_found = clause.kind == CLAUSE_CATCH;
    buffer_free(&clauses);
    return is_found;
}

static bool awaits(const struct image *image, struct span code)
{
    struct reader il = reader_of(code);
    struct callee callee;
    for (struct instruction call; instruction_next(&il, &call);)
        if (call.code == OP_CALL && callee_describe(image, (uint32_t)call.operand, &callee) &&
            span_is(callee.type_name, "AsyncHelpers"))
            return true;
    return false;
}

bool method_may_be_inlined(const struct image *image, uint32_t method)
{
    uint32_t flags = tables_cell(&image->tables, method, COLUMN_METHOD_DEF_IMPLEMENTATION);
    struct method_body body;
    if (flags & IMPLEMENTATION_NO_INLINING || !method_stored_body(image, method, &body))
        return false;
    // Only the runtime calls a static constructor.
    if (span_is(lookup_member_name(image, method), ".cctor"))
        return false;
    // The other limits are the JIT's own choice, and a runtime newer than we know may lift them.
    if (!profiler_runtime()->major)
        return true;
    return (body.code.size <= LARGEST_INLINEE || flags & IMPLEMENTATION_AGGRESSIVE_INLINING) &&
           !(flags & IMPLEMENTATION_SYNCHRONIZED) && !has_catch(&body) &&
           !image_forbids_optimising(image);
}

// Only a runtime-async method can hold an await, and no dynamic method is one.
bool method_fits_generated_code(const struct image *image, uint32_t method)
{
    struct method_body body;
    return method_may_be_inlined(image, method) &&
           !(method_is_runtime_async(image, method) && method_stored_body(image, method, &body) &&
             awaits(image, body.code));
}
