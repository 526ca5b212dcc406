#include "metadata/description.h"

#include "metadata/keywords.h"

void description_append(struct buffer *list, const struct description *description)
{
    buffer_append_varint(list, description->token);
    buffer_append_varint(list, description->flags);
    buffer_append_counted(list, description->type);
    buffer_append_counted(list, description->name);
    buffer_append_counted(list, description->signature);
    buffer_append_counted(list, description->arguments);
}

bool description_next(struct reader *list, struct description *description)
{
    if (!reader_left(list))
        return false;
    description->token = (uint32_t)reader_varint(list);
    description->flags = (uint32_t)reader_varint(list);
    description->type = reader_counted(list);
    description->name = reader_counted(list);
    description->signature = reader_counted(list);
    description->arguments = reader_counted(list);
    return !list->failed;
}

static bool is_modifier(unsigned tag)
{
    return tag == ELEMENT_CMOD_REQD || tag == ELEMENT_CMOD_OPT;
}

bool described_type_read(struct reader *reader, struct described_type *type)
{
    unsigned tag = reader_u8(reader);
    *type = (struct described_type){.tag = tag};
    if (tag == DESCRIBED_CLOSURE) {
        type->tag = ELEMENT_CLASS;
        type->assembly = span_of(CLOSURE_ASSEMBLY);
        type->path = span_of(CLOSURE_PATH);
        type->parts = reader_varint(reader);
    } else if (described_tag_is_named(tag) || is_modifier(tag)) {
        type->assembly = reader_counted(reader);
        type->path = reader_counted(reader);
        type->parts = is_modifier(tag) ? 1 : reader_varint(reader);
    } else if (tag == ELEMENT_VAR || tag == ELEMENT_MVAR || tag == ELEMENT_ARRAY) {
        type->number = reader_varint(reader);
        type->parts = tag == ELEMENT_ARRAY;
    } else if (tag == ELEMENT_FNPTR) {
        type->signature = reader_counted(reader);
    } else if (tag == ELEMENT_PTR || tag == ELEMENT_BYREF || tag == ELEMENT_SZARRAY ||
               tag == ELEMENT_PINNED || tag == ELEMENT_SENTINEL) {
        type->parts = 1;
    } else if (tag != DESCRIBED_UNKNOWN && !full_name_of_element(tag)) {
        reader->failed = true;
    }
    reader->failed |= type->parts > reader_left(reader) || type->number > UINT16_MAX;
    return !reader->failed;
}

bool described_type_read_plain(struct reader *reader, struct described_type *type)
{
    while (described_type_read(reader, type) &&
           (is_modifier(type->tag) || type->tag == ELEMENT_PINNED || type->tag == ELEMENT_SENTINEL))
        continue;
    return !reader->failed;
}

struct span described_type_take(struct reader *reader)
{
    size_t start = reader->offset;
    struct described_type type;
    for (uint64_t left = 1; left && described_type_read(reader, &type);)
        left += type.parts - 1;
    return reader->failed ? (struct span){0}
                          : (struct span){reader->data + start, reader->offset - start};
}

bool described_method_read(struct reader *reader, struct method_signature *method)
{
    if (!signature_read_counts(reader, method))
        return false;
    struct reader ahead = *reader;
    struct described_type result;
    method->returns_void = described_type_read_plain(&ahead, &result) && result.tag == ELEMENT_VOID;
    return !ahead.failed && method->parameter_count < reader_left(reader);
}
