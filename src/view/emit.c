#include "view/emit.h"

#include "base/text.h"

#include <stdlib.h>

// This is global because Jansson's allocator takes no context.
static bool out_of_memory;

static void *allocate(size_t size)
{
    void *memory = malloc(size);
    out_of_memory |= !memory;
    return memory;
}

void emit_begin(void)
{
    out_of_memory = false;
    json_set_alloc_funcs(allocate, free);
}

json_t *emit_text(struct span text)
{
    json_t *value = json_stringn(text.size ? (const char *)text.data : "", text.size);
    if (value)
        return value;
    struct buffer repaired = {0};
    text_append_repaired(&repaired, text);
    out_of_memory |= repaired.failed;
    value = json_stringn((const char *)repaired.data, repaired.size);
    buffer_free(&repaired);
    return value;
}

json_t *emit_text_or_null(struct span text)
{
    return text.size ? emit_text(text) : json_null();
}

struct span emitted_text(const json_t *string)
{
    return (struct span){(const uint8_t *)json_string_value(string), json_string_length(string)};
}

json_t *emit_number(uint64_t number)
{
    return json_integer(number > INT64_MAX ? INT64_MAX : (json_int_t)number);
}

json_t *emit_number_if(bool known, uint64_t number)
{
    return known ? emit_number(number) : json_null();
}

void emit_field(json_t *object, const char *key, json_t *value)
{
    out_of_memory |= json_object_set_new_nocheck(object, key, value) != 0;
}

void emit_item(json_t *array, json_t *value)
{
    out_of_memory |= json_array_append_new(array, value) != 0;
}

static int append(const char *text, size_t size, void *out)
{
    buffer_append(out, text, size);
    return 0;
}

void emit_line(struct buffer *out, json_t *value)
{
    if (json_dump_callback(value, append, out, JSON_COMPACT | JSON_ENSURE_ASCII) != 0 ||
        out_of_memory)
        out->failed = true;
    buffer_append_u8(out, '\n');
    json_decref(value);
}

json_t *emit_taken_text(struct buffer *text)
{
    json_t *value = text->failed ? NULL : emit_text(buffer_span(text));
    buffer_free(text);
    return value;
}

json_t *emit_hex(struct span bytes)
{
    static const char digits[] = "0123456789abcdef";
    struct buffer hex = {0};
    for (size_t i = 0; i < bytes.size; i++) {
        const char pair[] = {digits[bytes.data[i] >> 4], digits[bytes.data[i] & 15]};
        buffer_append(&hex, pair, sizeof pair);
    }
    return emit_taken_text(&hex);
}
