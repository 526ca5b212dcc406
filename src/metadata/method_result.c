#include "metadata/method_result.h"

#include "metadata/flags.h"
#include "metadata/signature.h"

bool method_is_runtime_async(const struct image *image, uint32_t method)
{
    return tables_cell(&image->tables, method, COLUMN_METHOD_DEF_IMPLEMENTATION) &
           IMPLEMENTATION_ASYNC;
}

static struct reader at_return_type(const struct image *image, uint32_t method)
{
    struct reader blob =
        reader_of(tables_blob(&image->tables, method, COLUMN_METHOD_DEF_SIGNATURE));
    (void)signature_read_method(&blob, &(struct method_signature){0});
    return blob;
}

// False unless a task type comes next. If that has a result, the reader stops at the result's type.
static bool read_task(const struct tables *tables, struct reader *blob, bool *has_result)
{
    enum element_type element = signature_read_element(blob);
    *has_result = element == ELEMENT_GENERICINST;
    if (*has_result)
        element = signature_read_element(blob);
    if (element != ELEMENT_CLASS && element != ELEMENT_VALUETYPE)
        return false;
    uint32_t type = signature_read_token(blob);
    if (token_table(type) == TABLE_TYPE_SPEC || (*has_result && signature_read_unsigned(blob) != 1))
        return false;
    struct span name = tables_string(tables, type, COLUMN_TYPE_NAME);
    return span_is(tables_string(tables, type, COLUMN_TYPE_NAMESPACE), "System.Threading.Tasks") &&
           (span_is(name, *has_result ? "Task`1" : "Task") ||
            span_is(name, *has_result ? "ValueTask`1" : "ValueTask"));
}

bool method_returns_task(const struct image *image, uint32_t method)
{
    struct reader blob = at_return_type(image, method);
    bool has_result = false;
    return read_task(&image->tables, &blob, &has_result);
}

bool method_may_get_async_version(const struct image *image, uint32_t method)
{
    return method_returns_task(image, method) && !method_is_runtime_async(image, method);
}

struct span method_il_result(const struct image *image, uint32_t method)
{
    struct reader blob = at_return_type(image, method);
    struct reader task = blob;
    bool has_result = false;
    if (method_is_runtime_async(image, method) && read_task(&image->tables, &task, &has_result)) {
        if (!has_result)
            return (struct span){0};
        blob = task;
    }
    struct reader ahead = blob;
    size_t start = blob.offset;
    if (signature_read_element(&ahead) == ELEMENT_VOID || !signature_skip_type(&blob))
        return (struct span){0};
    return (struct span){blob.data + start, blob.offset - start};
}
