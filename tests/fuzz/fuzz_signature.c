// Signatures, read and named. The input is a list of blobs, each ended by SEPARATOR. The first is
// the subject. A token stands for the blob that its row picks, so that signatures can refer to each
// other, and to themselves.
#include "metadata/names.h"
#include "metadata/signature.h"
#include "metadata/token.h"
#include "support/fuzz.h"

#include <stdlib.h>

enum {
    SEPARATOR = 0xFE,
    MOST_BLOBS = 8
};

static struct span blobs[MOST_BLOBS];

static struct span blob_of(uint32_t token)
{
    return blobs[token_row(token) % MOST_BLOBS];
}

static bool find_type(UNUSED const struct metadata_scope *scope, uint32_t token,
                      struct buffer *name, uint32_t *enclosing)
{
    static const char *const NAMES[] = {"System.Nullable`1", "System.Int32", "Shop.Pair`2"};
    uint32_t row = token_row(token);
    buffer_append_span(name, row < COUNT_OF(NAMES) ? span_of(NAMES[row]) : blob_of(token));
    // Rows from 16 on are nested, and the last of those in itself.
    *enclosing = row < 16 ? 0 : row < 31 ? token - 14 : token;
    return row < 32;
}

static bool find_member(UNUSED const struct metadata_scope *scope, uint32_t token,
                        struct buffer *name, uint32_t *parent, struct span *signature)
{
    buffer_append_text(name, "Member");
    *parent = token_table(token) == TABLE_MEMBER_REF ? token_of(TABLE_TYPE_SPEC, 1)
                                                     : token_of(TABLE_TYPE_DEF, 16);
    *signature = blobs[0];
    return true;
}

static bool find_blob(UNUSED const struct metadata_scope *scope, uint32_t token, struct span *blob,
                      uint32_t *method)
{
    *blob = blob_of(token);
    *method = token_of(TABLE_MEMBER_REF, 1);
    return true;
}

static bool find_parameter(UNUSED const struct metadata_scope *scope, UNUSED uint32_t owner,
                           uint32_t index, struct buffer *name)
{
    if (index < 2)
        buffer_append_text(name, "T");
    return index < 2;
}

static const struct metadata_scope_calls CALLS = {find_type,      find_member, find_blob,
                                                  find_parameter, NULL,        NULL};
static const struct metadata_scope SCOPE = {&CALLS};

static bool name_handle(UNUSED void *context, uint64_t handle, struct buffer *out)
{
    buffer_append_span(out, handle & 8 ? blob_of((uint32_t)handle) : span_of("List<T>.Item<U>"));
    return handle != 0;
}

static bool find_definition(UNUSED void *context, uint64_t handle,
                            const struct metadata_scope **scope, uint32_t *token)
{
    *scope = &SCOPE;
    *token = token_of(TABLE_TYPE_DEF, handle >> 8 & 31);
    return handle & 16;
}

static void require_bounded(struct buffer *text)
{
    REQUIRE(text->size <= NAME_MAX_BYTES && !text->failed);
    buffer_clear(text);
}

static void name_all(const struct naming *naming)
{
    struct buffer name = {0}, signature = {0};
    (void)name_signature(naming, blobs[0], &signature);
    require_bounded(&signature);
    struct reader named = reader_of(blobs[0]), skipped = named;
    // The two readers of types must agree on where a sound one ends.
    if (name_next_type(naming, &named, &name) && signature_skip_type(&skipped))
        REQUIRE(named.offset == skipped.offset);
    require_bounded(&name);
    static const enum table_id METHODS[] = {TABLE_METHOD_DEF, TABLE_METHOD_SPEC};
    for (size_t i = 0; naming->scope && i < COUNT_OF(METHODS); i++) {
        (void)name_method(naming, token_of(METHODS[i], 2), &name, &signature);
        require_bounded(&name);
        require_bounded(&signature);
    }
    buffer_free(&name);
    buffer_free(&signature);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    // Each gets memory of its own, so that the sanitizer sees a read past its end.
    struct span rest = {data, size};
    for (size_t i = 0; i < MOST_BLOBS; i++) {
        blobs[i] = span_take_until(&rest, SEPARATOR);
        blobs[i].data =
            blobs[i].size ? memcpy(malloc(blobs[i].size), blobs[i].data, blobs[i].size) : NULL;
    }
    struct reader reader = reader_of(blobs[0]);
    if (signature_read_method(&reader, &(struct method_signature){0}))
        while (signature_skip_type(&reader))
            (void)signature_read_sentinel(&reader);

    const struct span arguments[] = {span_of("int"), blobs[MOST_BLOBS - 1]};
    struct naming naming = {0};
    if (size % 4 > 0)
        naming = (struct naming){.scope = &SCOPE, .name_handle = name_handle};
    if (size % 4 > 1)
        naming.find_definition = find_definition;
    if (size % 4 > 2)
        naming.of_type = naming.of_method = (struct type_arguments){arguments, COUNT_OF(arguments)};
    name_all(&naming);
    for (size_t i = 0; i < MOST_BLOBS; i++)
        free((void *)blobs[i].data);
    return 0;
}
