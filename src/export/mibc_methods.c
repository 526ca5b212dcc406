#include "export/mibc_methods.h"

#include "metadata/references.h"
#include "metadata/signature.h"
#include "record/instantiation.h"

struct naming_state {
    struct mibc_method *method;
    struct builder *builder;
    const struct event *event;
    struct reader arguments;
};

static bool give_up(const struct naming_state *state, enum mibc_outcome outcome)
{
    if (state->method->outcome == MIBC_NAMED)
        state->method->outcome = outcome;
    return false;
}

static void note_assembly(struct buffer *assemblies, struct span name)
{
    for (struct span rest = buffer_span(assemblies); rest.data;)
        if (span_equals(span_take_until(&rest, ';'), name))
            return;
    buffer_append_span(assemblies, name);
    buffer_append_u8(assemblies, ';');
}

// NULL if there is none, and the outcome then says why.
static const struct image *open_image(const struct naming_state *state, uint64_t id)
{
    const struct record_image *record = cursor_image(state->event->cursor, id);
    const struct image *image = record ? sites_metadata(state->event->sites, record) : NULL;
    if (image) {
        note_assembly(&state->method->assemblies, record->name);
    } else if (!record) {
        (void)give_up(state, MIBC_UNKNOWN);
    } else {
        state->method->missing_path = record->path.size ? record->path : record->name;
        (void)give_up(state, record->flags & IMAGE_ON_DISK ? MIBC_FILE_MISSING : MIBC_GENERATED);
    }
    return image;
}

// A precompiler may stop at a wrong number of type arguments, so each count is checked.
static bool has_parameters(const struct naming_state *state, const struct image *image,
                           uint32_t owner, uint64_t count)
{
    uint64_t found = 0;
    for (uint32_t row = 0; (row = tables_find(&image->tables, TABLE_GENERIC_PARAM,
                                              COLUMN_GENERIC_PARAM_OWNER, owner, row));)
        found++;
    return (tables_has(&image->tables, owner) && found == count) || give_up(state, MIBC_UNKNOWN);
}

static bool append_type(struct naming_state *state, unsigned depth, struct buffer *signature);

// NOLINTBEGIN(misc-no-recursion): bounded by INSTANTIATION_DEEPEST

static bool append_arguments(struct naming_state *state, uint64_t count, unsigned depth,
                             struct buffer *signature)
{
    signature_append_unsigned(signature, (uint32_t)count);
    while (count--)
        if (!append_type(state, depth, signature))
            return false;
    return true;
}

static bool append_instance(struct naming_state *state, const struct image *image, uint32_t type,
                            uint64_t count, unsigned depth, struct buffer *signature)
{
    if (count)
        buffer_append_u8(signature, ELEMENT_GENERICINST);
    return has_parameters(state, image, type, count) &&
           reference_append_type(state->builder, image, type, signature) &&
           (!count || append_arguments(state, count, depth, signature));
}

static bool append_array(struct naming_state *state, unsigned depth, struct buffer *signature)
{
    uint64_t rank = reader_varint(&state->arguments);
    buffer_append_u8(signature, rank == 1 ? ELEMENT_SZARRAY : ELEMENT_ARRAY);
    if (!rank || rank > SIGNATURE_MAX_RANK || !append_type(state, depth, signature))
        return false;
    if (rank > 1)
        buffer_append(signature, (const uint8_t[]){(uint8_t)rank, 0, 0}, 3); // no sizes, no bounds
    return true;
}

static bool append_type(struct naming_state *state, unsigned depth, struct buffer *signature)
{
    uint64_t tag =
        depth < INSTANTIATION_DEEPEST ? reader_varint(&state->arguments) : INSTANTIATION_UNKNOWN;
    if (tag == INSTANTIATION_ARRAY)
        return append_array(state, depth + 1, signature);
    const struct image *image =
        tag == INSTANTIATION_DEFINED ? open_image(state, reader_varint(&state->arguments)) : NULL;
    uint32_t type = token_of(TABLE_TYPE_DEF, token_row((uint32_t)reader_varint(&state->arguments)));
    uint64_t count = reader_varint(&state->arguments);
    return image && append_instance(state, image, type, count, depth + 1, signature);
}

// NOLINTEND(misc-no-recursion)

static uint32_t name_parent(struct naming_state *state, const struct image *image, uint32_t type,
                            struct buffer *signature)
{
    uint64_t count = reader_varint(&state->arguments);
    if (!count)
        return has_parameters(state, image, type, 0) ? reference_type(state->builder, image, type)
                                                     : 0;
    if (!append_instance(state, image, type, count, 0, signature))
        return 0;
    return builder_share(
        state->builder, TABLE_TYPE_SPEC,
        (struct builder_row){{builder_blob(state->builder, buffer_span(signature))}});
}

static uint32_t name_method_of(struct naming_state *state, const struct image *image,
                               uint32_t definition, struct buffer *signature)
{
    uint32_t parent =
        name_parent(state, image, tables_owner(&image->tables, definition), signature);
    uint32_t member = reference_method(state->builder, image, definition, parent);
    uint64_t count = reader_varint(&state->arguments);
    if (!member || !has_parameters(state, image, definition, count))
        return 0;
    if (!count)
        return member;
    buffer_truncate(signature, 0);
    buffer_append_u8(signature, SIGNATURE_INSTANTIATION);
    if (!append_arguments(state, count, 0, signature))
        return 0;
    return builder_share(
        state->builder, TABLE_METHOD_SPEC,
        (struct builder_row){{member, builder_blob(state->builder, buffer_span(signature))}});
}

void mibc_method_name(struct mibc_method *method, struct builder *builder,
                      const struct event *event)
{
    const struct record_compilation *compiled = &event->record->compilation;
    struct naming_state state = {method, builder, event, reader_of(compiled->instantiation)};
    *method = (struct mibc_method){.outcome = MIBC_NAMED};
    struct buffer signature = {0};
    const struct image *image = open_image(&state, compiled->image);
    uint32_t definition = token_of(TABLE_METHOD_DEF, token_row((uint32_t)compiled->token));
    method->token = image ? name_method_of(&state, image, definition, &signature) : 0;
    if (!method->token)
        (void)give_up(&state, MIBC_UNKNOWN);
    builder->failed |= signature.failed || method->assemblies.failed;
    buffer_free(&signature);
}
