#include "export/dll_assembly.h"

#include "base/hash.h"
#include "base/text.h"
#include "base/utf16.h"
#include "cil/body.h"
#include "cil/decode.h"
#include "export/dll_references.h"
#include "metadata/flags.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

enum {
    MOST_METHODS = 100000,
    MOST_BODY_BYTES = 128 * 1024 * 1024,
    // A token has 24 bits for a string's place, and one body may bring this many more.
    MOST_STRING_BYTES = TOKEN_MAX_ROW - 2 * BODY_LARGEST_PART,
    LONGEST_NAME = 200,
    MOST_FOLDERS_BYTES = 2048,
};

struct dll_class {
    uint32_t name;
    struct buffer methods; // of struct dll_method
};

struct dll_method {
    struct builder_row row;
    uint32_t generics;
};

// One body while its tokens are being replaced.
struct conversion {
    struct dll_references references;
    struct token_table tokens;
    struct span descriptions;
    struct map offsets; // where each token's description starts
    struct buffer il, clauses;
    bool is_partial;
};

bool dll_takes(const struct record_compilation *compiled)
{
    return compiled->kind != KIND_STUB && compiled->origin != ORIGIN_AGENT &&
           !(compiled->flags & COMPILED_AGAIN) &&
           (compiled->kind == KIND_DYNAMIC || compiled->shape);
}

// Names stay plain identifiers, so they are safe in a command and as the names of files.
static void append_identifier(struct span text, struct buffer *out)
{
    for (size_t i = 0; i < text.size && i < LONGEST_NAME; i++) {
        bool follows_gap = !out->size || out->data[out->size - 1] == '_';
        if (text.data[i] < 0x80 && isalnum(text.data[i]))
            buffer_append_u8(out, text.data[i]);
        else if (!follows_gap)
            buffer_append_u8(out, '_');
    }
}

void dll_append_class_name(const struct method_row *row, struct buffer *out)
{
    const struct source_frame *site = row->origin ? &row->origin->site : NULL;
    append_identifier(site && site->method.size ? site->method : span_of("UnknownCreator"), out);
    if (site && site->line)
        buffer_printf(out, "_line%" PRIu64, site->line);
}

static uint32_t convert_string(struct conversion *conversion, uint32_t token)
{
    const struct body_token *literal = token_table_find(&conversion->tokens, token);
    struct buffer text = {0}, units = {0};
    if (literal) {
        text_append_repaired(&text, literal->text);
    } else {
        buffer_append_u8(&text, '(');
        token_table_describe(&conversion->tokens, token, &text);
        buffer_append_u8(&text, ')');
    }
    (void)utf16_from_utf8(&units, buffer_span(&text));
    struct builder *builder = conversion->references.builder;
    uint32_t converted = builder_user_string(builder, buffer_span(&units));
    builder->failed |= text.failed || units.failed;
    buffer_free(&text);
    buffer_free(&units);
    return converted;
}

// 0 if the token was not described.
static uint32_t convert_token(struct conversion *conversion, uint32_t token)
{
    const struct map_slot *slot = map_find(&conversion->offsets, token);
    const struct body_token *named = token_table_find(&conversion->tokens, token);
    struct reader list = reader_of(conversion->descriptions);
    reader_seek(&list, slot ? slot->number : list.size);
    struct description description;
    if (!description_next(&list, &description)) {
        conversion->is_partial = true;
        return 0;
    }
    struct buffer name = {0};
    if (named && named->flags & TOKEN_DYNAMIC)
        append_identifier(named->text.size ? named->text : span_of("Unnamed"), &name);
    uint32_t converted =
        dll_reference_token(&conversion->references, &description, buffer_span(&name));
    buffer_free(&name);
    return converted;
}

static void convert_il(struct conversion *conversion, struct span il)
{
    buffer_append_span(&conversion->il, il);
    struct map converted = {0};
    struct reader reader = reader_of(il);
    for (struct instruction next; !conversion->il.failed && instruction_next(&reader, &next);) {
        if (!opcode_takes_token(next.opcode))
            continue;
        uint32_t token = (uint32_t)next.operand;
        bool is_string = next.opcode->operand == OPERAND_STRING;
        struct map_slot *slot = map_insert(&converted, hash_pair(token, is_string));
        if (slot && !slot->number)
            slot->number = 1 + (uint64_t)(is_string ? convert_string(conversion, token)
                                                    : convert_token(conversion, token));
        token = slot ? (uint32_t)(slot->number - 1) : 0;
        conversion->il.failed |= !slot;
        uint8_t *bytes = conversion->il.data;
        memcpy(bytes + next.end - sizeof token, &token, sizeof token);
        if (!token) {
            memset(bytes + next.offset, OP_NOP, next.end - next.offset - 2);
            bytes[next.end - 2] = OP_LDNULL;
            bytes[next.end - 1] = OP_THROW;
        }
    }
    map_free(&converted);
}

static void convert_clauses(struct conversion *conversion, struct span clauses)
{
    struct reader reader = reader_of(clauses);
    for (struct il_clause clause; il_clause_next(&reader, &clause);) {
        if (clause.kind == CLAUSE_CATCH &&
            !(clause.token_or_filter = convert_token(conversion, clause.token_or_filter)))
            clause.token_or_filter = dll_reference_named(&conversion->references, (struct span){0},
                                                         span_of("UnknownType"));
        buffer_append(&conversion->clauses, &clause, sizeof clause);
    }
}

static bool index_descriptions(struct conversion *conversion, struct description *own)
{
    struct reader list = reader_of(conversion->descriptions);
    if (!description_next(&list, own) || own->token)
        return false;
    struct description each;
    for (size_t start = list.offset; description_next(&list, &each); start = list.offset) {
        struct map_slot *slot = map_insert(&conversion->offsets, each.token);
        if (slot)
            slot->number = start;
        conversion->references.builder->failed |= each.token && !slot;
    }
    struct method_signature method;
    struct reader signature = reader_of(own->signature);
    if (!described_method_read(&signature, &method) || method.generic_count > UINT8_MAX)
        return false;
    conversion->references.generics = conversion->references.own_generics = method.generic_count;
    return true;
}

static uint32_t method_name(struct builder *builder, const struct method_row *row)
{
    struct buffer name = {0};
    append_identifier(row->compiled->name, &name);
    buffer_printf(&name, "%sid%" PRIu64, name.size && name.data[name.size - 1] != '_' ? "_" : "",
                  recording_id(row->event.process, row->compiled->id));
    uint32_t offset = builder_string(builder, buffer_span(&name));
    builder->failed |= name.failed;
    buffer_free(&name);
    return offset;
}

static enum dll_outcome convert(struct conversion *conversion, const struct method_row *row,
                                struct dll_method *method)
{
    struct dll_references *references = &conversion->references;
    struct builder *builder = references->builder;
    const struct record_body *body = row->body;
    struct description own;
    builder->failed |= !token_table_read(&conversion->tokens, body);
    if (!index_descriptions(conversion, &own))
        return DLL_UNDESCRIBED;
    convert_il(conversion, body->il);
    convert_clauses(conversion, body->clauses);
    uint32_t locals = dll_reference_locals(references, &own);
    uint32_t signature = dll_reference_own_signature(references, &own);
    builder->failed |= conversion->il.failed || conversion->clauses.failed;
    if (references->is_malformed)
        return DLL_UNDESCRIBED;
    // An undescribed instruction needs one more place on the stack.
    uint16_t max_stack =
        (uint16_t)(body->max_stack < UINT16_MAX ? body->max_stack + 1 : UINT16_MAX);
    uint32_t address =
        builder_body(builder, (struct builder_body){buffer_span(&conversion->il), max_stack, locals,
                                                    buffer_span(&conversion->clauses)});
    *method =
        (struct dll_method){{{address, 0, METHOD_PUBLIC | METHOD_STATIC, method_name(builder, row),
                              signature, token_of(TABLE_PARAM, 1)}},
                            references->generics};
    return conversion->is_partial ? DLL_ADDED_IN_PART : DLL_ADDED;
}

static struct dll_class *class_at(const struct dll_assembly *assembly, size_t index)
{
    return index < assembly->classes.size / sizeof(struct dll_class)
               ? (struct dll_class *)assembly->classes.data + index
               : NULL;
}

static void add_to_class(struct dll_assembly *assembly, struct span name,
                         const struct dll_method *method)
{
    struct map_slot *place = map_insert(&assembly->class_places, hash_key(name, 0));
    if (place && !place->number) {
        buffer_append(&assembly->classes,
                      &(struct dll_class){.name = builder_string(&assembly->builder, name)},
                      sizeof(struct dll_class));
        place->number = assembly->classes.size / sizeof(struct dll_class);
    }
    struct dll_class *class =
        place && !assembly->classes.failed ? class_at(assembly, place->number - 1) : NULL;
    if (class)
        buffer_append(&class->methods, method, sizeof *method);
    assembly->builder.failed |= !class || class->methods.failed;
    assembly->method_count++;
}

static enum dll_outcome add_new(struct dll_assembly *assembly, const struct method_row *row,
                                struct span class_name)
{
    struct conversion conversion = {
        .references = {.builder = &assembly->builder, .runtime_major = assembly->runtime_major},
        .descriptions = row->body->descriptions};
    struct dll_method method;
    enum dll_outcome outcome = convert(&conversion, row, &method);
    if (outcome != DLL_UNDESCRIBED)
        add_to_class(assembly, class_name, &method);
    token_table_free(&conversion.tokens);
    map_free(&conversion.offsets);
    buffer_free(&conversion.il);
    buffer_free(&conversion.clauses);
    return outcome;
}

enum dll_outcome dll_assembly_add(struct dll_assembly *assembly, const struct method_row *row)
{
    if (!row->body || !row->body->descriptions.size)
        return DLL_UNDESCRIBED;
    if (row->hides_il)
        return DLL_HIDDEN;
    struct builder *builder = &assembly->builder;
    struct buffer name = {0};
    dll_append_class_name(row, &name);
    uint64_t key = hash_key(buffer_span(&name), row->body->hash);
    enum dll_outcome outcome = DLL_NO_ROOM;
    if (map_find(&assembly->bodies, key)) {
        outcome = DLL_REPEATED;
    } else if (assembly->method_count < MOST_METHODS && builder->bodies.size < MOST_BODY_BYTES &&
               builder->user_strings.size < MOST_STRING_BYTES) {
        builder->failed |= name.failed || !map_insert(&assembly->bodies, key);
        outcome = add_new(assembly, row, buffer_span(&name));
    }
    buffer_free(&name);
    return outcome;
}

void dll_assembly_note_folders(struct dll_assembly *assembly, const struct event *event)
{
    struct buffer *folders = &assembly->folders;
    const struct map_slot *slot = NULL;
    for (const struct record_image *image; (image = cursor_next_image(event->cursor, &slot));) {
        struct span path = image->path;
        const uint8_t *end = span_starts_with(path, "/") && !memchr(path.data, 0, path.size)
                                 ? memrchr(path.data, '/', path.size)
                                 : NULL;
        struct span folder = {path.data, end ? (size_t)(end - path.data) : 0};
        const char *known = NULL;
        while ((known = buffer_next_text(folders, known)) && !span_is(folder, known))
            continue;
        if (folder.size && !known && folders->size + folder.size < MOST_FOLDERS_BYTES) {
            buffer_append_span(folders, folder);
            buffer_append_u8(folders, 0);
        }
    }
}

static void add_class(struct builder *builder, const struct dll_class *class, uint32_t base)
{
    uint32_t first =
        token_of(TABLE_METHOD_DEF,
                 (uint32_t)(builder->rows[TABLE_METHOD_DEF].size / sizeof(struct builder_row)) + 1);
    (void)builder_add(builder, TABLE_TYPE_DEF,
                      (struct builder_row){{TYPE_PUBLIC | TYPE_ABSTRACT | TYPE_SEALED, class->name,
                                            builder_string(builder, span_of(DLL_NAMESPACE)), base,
                                            token_of(TABLE_FIELD, 1), first}});
    const struct dll_method *methods = (const struct dll_method *)class->methods.data;
    for (size_t i = 0; i < class->methods.size / sizeof *methods; i++) {
        uint32_t owner = builder_add(builder, TABLE_METHOD_DEF, methods[i].row);
        for (uint32_t number = 0; number < methods[i].generics; number++) {
            char name[16];
            (void)snprintf(name, sizeof name, "T%u", number);
            (void)builder_add(
                builder, TABLE_GENERIC_PARAM,
                (struct builder_row){{number, 0, owner, builder_string(builder, span_of(name))}});
        }
    }
}

bool dll_assembly_write(struct dll_assembly *assembly, struct buffer *out)
{
    struct builder *builder = &assembly->builder;
    builder_begin_assembly(builder, DLL_NAMESPACE);
    struct dll_references references = {.builder = builder,
                                        .runtime_major = assembly->runtime_major};
    uint32_t object =
        dll_reference_named(&references, span_of(DLL_CORE_LIBRARY), span_of("System.Object"));
    const struct dll_class *class = NULL;
    for (size_t i = 0; (class = class_at(assembly, i)); i++)
        add_class(builder, class, object);
    return builder_write(builder, out);
}

void dll_assembly_free(struct dll_assembly *assembly)
{
    struct dll_class *class = NULL;
    for (size_t i = 0; (class = class_at(assembly, i)); i++)
        buffer_free(&class->methods);
    builder_free(&assembly->builder);
    buffer_free(&assembly->classes);
    buffer_free(&assembly->folders);
    map_free(&assembly->class_places);
    map_free(&assembly->bodies);
}
