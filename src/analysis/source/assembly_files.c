#include "analysis/source/assembly_files.h"

#include "analysis/source/program_files.h"
#include "metadata/callee.h"
#include "record/mentions.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    LARGEST_ASSEMBLY = 128 * 1024 * 1024,
    MOST_BYTES_HELD = 256 * 1024 * 1024,
    MOST_STEPS = 16, // of nesting and forwarding together
};

static void assembly_free(struct assembly *assembly)
{
    if (!assembly)
        return;
    mapped_file_close(&assembly->file);
    buffer_free(&assembly->bytes);
    map_free(&assembly->types);
    free(assembly);
}

void assembly_files_free(struct assembly_files *files)
{
    for (struct map_slot *slot = NULL; (slot = map_next(&files->by_image, slot));)
        assembly_free(slot->pointer);
    map_free(&files->by_image);
    map_free(&files->by_mention);
    map_free(&files->missing);
}

// A search looks at a small part of most assemblies, so their files are mapped and not read.
static struct span contents_of(const struct assembly_files *files,
                               const struct record_image *record, struct assembly *assembly)
{
    size_t size = 0;
    int file = file_open_beside(record->path, path_base_name(record->path), "", &size);
    if (file >= 0) {
        if (size <= LARGEST_ASSEMBLY)
            (void)mapped_file_open(&assembly->file, file, size);
        (void)close(file);
        return assembly->file.bytes;
    }
    bool is_read =
        files->bytes_held <= MOST_BYTES_HELD &&
        bundle_read(files->bundle, record->name, ".dll", LARGEST_ASSEMBLY, &assembly->bytes);
    return is_read ? buffer_span(&assembly->bytes) : (struct span){0};
}

static struct assembly *read_assembly(struct assembly_files *files,
                                      const struct record_image *record)
{
    struct assembly *assembly = calloc(1, sizeof *assembly);
    struct span bytes = assembly ? contents_of(files, record, assembly) : (struct span){0};
    if (!assembly || !bytes.size ||
        !image_open(&assembly->image, bytes.data, bytes.size, IMAGE_FLAT) ||
        !span_equals(image_mvid(&assembly->image), record->mvid)) {
        assembly_free(assembly);
        return NULL;
    }
    files->bytes_held += assembly->bytes.size;
    assembly->record = record;
    assembly->mention = mention_assembly(record->name);
    assembly->is_mine = files->is_mine(files->context, record);
    return assembly;
}

struct assembly *assembly_of_image(struct assembly_files *files, const struct record_image *image)
{
    if (!image || !image->mvid.size)
        return NULL;
    uint64_t key = hash_key(image->mvid, 0);
    struct map_slot *slot = map_find(&files->by_image, key);
    // A copy that was loaded from bytes has no file, but the same build may have one elsewhere.
    if (slot || !(image->flags & IMAGE_ON_DISK))
        return slot ? slot->pointer : NULL;
    slot = map_insert(&files->by_image, key);
    struct assembly *assembly = slot ? (slot->pointer = read_assembly(files, image)) : NULL;
    if (assembly && !map_find(&files->by_mention, assembly->mention + UINT64_C(1)))
        (void)map_put(&files->by_mention, assembly->mention + UINT64_C(1), assembly);
    return assembly;
}

struct assembly *assembly_of_mention(struct assembly_files *files, uint32_t mention)
{
    struct assembly *known = map_get(&files->by_mention, mention + UINT64_C(1));
    if (known)
        return known;
    struct map_slot *missing = map_insert(&files->missing, mention + UINT64_C(1));
    if (missing && missing->number == cursor_image_count(files->cursor))
        return NULL;
    if (missing)
        missing->number = cursor_image_count(files->cursor);
    const struct record_image *first = NULL;
    const struct map_slot *slot = NULL;
    for (const struct record_image *image; (image = cursor_next_image(files->cursor, &slot));)
        if (image->flags & IMAGE_ON_DISK && (!first || image->id < first->id) &&
            mention_assembly(image->name) == mention)
            first = image;
    return assembly_of_image(files, first);
}

// `enclosing` is the TypeDef that it is nested in, or 0.
static uint64_t name_key(struct span name_space, struct span name, uint32_t enclosing)
{
    return hash_key(name, hash_bytes(name_space, enclosing));
}

static void add_type(struct assembly *assembly, uint64_t key, uint32_t token)
{
    struct map_slot *slot = map_insert(&assembly->types, key);
    if (slot && !slot->number)
        slot->number = token;
}

static void index_types(struct assembly *assembly)
{
    const struct tables *tables = &assembly->image.tables;
    for (uint32_t type = token_of(TABLE_TYPE_DEF, 1); tables_has(tables, type); type++) {
        uint32_t nesting =
            tables_find(tables, TABLE_NESTED_CLASS, COLUMN_NESTED_CLASS_NESTED, type, 0);
        add_type(assembly,
                 name_key(tables_string(tables, type, COLUMN_TYPE_NAMESPACE),
                          tables_string(tables, type, COLUMN_TYPE_NAME),
                          tables_reference(tables, nesting, COLUMN_NESTED_CLASS_ENCLOSING)),
                 type);
    }
    for (uint32_t type = token_of(TABLE_EXPORTED_TYPE, 1); tables_has(tables, type); type++)
        if (token_table(tables_reference(tables, type, COLUMN_EXPORTED_TYPE_IMPLEMENTATION)) ==
            TABLE_ASSEMBLY_REF)
            add_type(assembly,
                     name_key(tables_string(tables, type, COLUMN_EXPORTED_TYPE_NAMESPACE),
                              tables_string(tables, type, COLUMN_EXPORTED_TYPE_NAME), 0),
                     type);
}

static struct assembly *referenced_by(struct assembly_files *files, const struct assembly *assembly,
                                      uint32_t reference)
{
    struct span name = tables_string(&assembly->image.tables, reference, COLUMN_ASSEMBLY_REF_NAME);
    return assembly_of_mention(files, mention_assembly(name));
}

// Follows the assemblies that only forward the type to another.
static struct type_ref find_by_name(struct assembly_files *files, struct assembly *assembly,
                                    uint64_t key)
{
    for (int step = 0; assembly && step < MOST_STEPS; step++) {
        if (!assembly->types.count)
            index_types(assembly);
        const struct map_slot *slot = map_find(&assembly->types, key);
        uint32_t token = slot ? (uint32_t)slot->number : 0;
        if (token_table(token) == TABLE_TYPE_DEF)
            return (struct type_ref){assembly, token};
        uint32_t home =
            tables_reference(&assembly->image.tables, token, COLUMN_EXPORTED_TYPE_IMPLEMENTATION);
        assembly = token ? referenced_by(files, assembly, home) : NULL;
    }
    return (struct type_ref){0};
}

struct type_ref assembly_find_type(struct assembly_files *files, struct assembly *assembly,
                                   uint32_t token)
{
    const struct tables *tables = &assembly->image.tables;
    token = type_without_arguments(tables, token);
    if (token_table(token) == TABLE_TYPE_DEF)
        return (struct type_ref){assembly, token};

    uint32_t nesting[MOST_STEPS];
    size_t depth = 0;
    for (; token_table(token) == TABLE_TYPE_REF && depth < MOST_STEPS;
         token = tables_reference(tables, token, COLUMN_TYPE_REF_SCOPE))
        nesting[depth++] = token;
    struct type_ref found = {0};
    if (depth)
        found.assembly = token_table(token) == TABLE_ASSEMBLY_REF
                             ? referenced_by(files, assembly, token)
                             : assembly;
    while (depth-- && found.assembly)
        found = find_by_name(files, found.assembly,
                             name_key(tables_string(tables, nesting[depth], COLUMN_TYPE_NAMESPACE),
                                      tables_string(tables, nesting[depth], COLUMN_TYPE_NAME),
                                      found.token));
    return found;
}

struct type_ref assembly_find_core_type(struct assembly_files *files, const char *name)
{
    struct assembly *core =
        assembly_of_mention(files, mention_assembly(span_of("System.Private.CoreLib")));
    return find_by_name(files, core, name_key(span_of("System"), span_of(name), 0));
}
