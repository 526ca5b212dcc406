#include "analysis/source/call_graph.h"

#include "cil/body.h"
#include "cil/decode.h"
#include "metadata/flags.h"
#include "metadata/lookup.h"
#include "metadata/names.h"
#include "metadata/signature.h"

#include <stdlib.h>

enum {
    LONGEST_TAIL = 24
};

void call_graph_free(struct call_graph *graph)
{
    for (struct map_slot *slot = NULL; (slot = map_next(&graph->virtuals, slot));)
        buffer_free(slot->pointer);
    map_free(&graph->virtuals);
    map_free(&graph->methods);
    map_free(&graph->indexed);
    map_free(&graph->listed);
    map_free(&graph->tail_names);
    buffer_free(&graph->own);
    buffer_free(&graph->mine);
    arena_free(&graph->arena);
    assembly_files_free(&graph->files);
}

struct span name_last_part(struct span name)
{
    const uint8_t *dot = name.size ? memrchr(name.data, '.', name.size) : NULL;
    return dot ? (struct span){dot + 1, (size_t)(name.data + name.size - dot - 1)} : name;
}

static struct graph_method *define(struct call_graph *graph, struct assembly *assembly,
                                   uint32_t token)
{
    const struct tables *tables = &assembly->image.tables;
    uint64_t key = hash_pair((uintptr_t)assembly, token);
    struct graph_method *method = map_get(&graph->methods, key);
    if (method || token_table(token) != TABLE_METHOD_DEF || !tables_has(tables, token))
        return method;
    method = arena_allocate(&graph->arena, sizeof *method);
    if (!method || !map_put(&graph->methods, key, method))
        return NULL;
    uint32_t flags = tables_cell(tables, token, COLUMN_METHOD_DEF_FLAGS);
    uint32_t code = tables_cell(tables, token, COLUMN_METHOD_DEF_IMPLEMENTATION);
    struct reader blob = reader_of(tables_blob(tables, token, COLUMN_METHOD_DEF_SIGNATURE));
    struct method_signature signature = {0};
    struct method_body body;
    (void)signature_read_method(&blob, &signature);
    *method = (struct graph_method){
        .assembly = assembly,
        .token = token,
        .type = tables_owner(tables, token),
        .name = tables_string(tables, token, COLUMN_METHOD_DEF_NAME),
        .parameters = signature.parameter_count,
        .il_bytes =
            method_stored_body(&assembly->image, token, &body) ? (uint32_t)body.code.size : 0,
        .is_static = flags & METHOD_STATIC,
        .is_virtual = flags & METHOD_VIRTUAL,
        .is_final = flags & METHOD_FINAL,
        .keeps_its_frame = code & (IMPLEMENTATION_NO_INLINING | IMPLEMENTATION_SYNCHRONIZED),
        .asks_for_inlining = code & IMPLEMENTATION_AGGRESSIVE_INLINING,
    };
    method->invokes_delegate =
        (code & IMPLEMENTATION_NOT_IL) == IMPLEMENTATION_NOT_IL && span_is(method->name, "Invoke");
    return method;
}

// Tokens mean nothing outside their assembly, so two signatures are compared as text.
static uint64_t hash_signature(const struct assembly *assembly, struct span blob)
{
    uint8_t storage[256];
    struct buffer text = buffer_in(storage, sizeof storage);
    (void)name_signature(&(struct naming){.scope = &assembly->image.scope}, blob, &text);
    struct method_signature signature = {0};
    (void)signature_read_method(&(struct reader){.data = blob.data, .size = blob.size}, &signature);
    uint64_t hash = hash_bytes(buffer_span(&text), signature.generic_count);
    buffer_free(&text);
    return hash;
}

static struct graph_method *follow_reference(struct call_graph *graph, struct assembly *assembly,
                                             uint32_t reference)
{
    const struct tables *from = &assembly->image.tables;
    uint32_t parent = tables_reference(from, reference, COLUMN_MEMBER_REF_PARENT);
    struct type_ref type = assembly_find_type(&graph->files, assembly, parent);
    if (!type.assembly)
        return define(graph, assembly, parent); // a call with variable arguments
    const struct tables *to = &type.assembly->image.tables;
    struct span name = tables_string(from, reference, COLUMN_MEMBER_REF_NAME);
    uint64_t signature =
        hash_signature(assembly, tables_blob(from, reference, COLUMN_MEMBER_REF_SIGNATURE));
    uint32_t end = tables_has(to, type.token + 1)
                       ? tables_cell(to, type.token + 1, COLUMN_TYPE_DEF_METHODS)
                       : UINT32_MAX;
    for (uint32_t row = tables_cell(to, type.token, COLUMN_TYPE_DEF_METHODS);
         row < end && row <= tables_row_count(to, TABLE_METHOD_DEF); row++) {
        uint32_t method = token_of(TABLE_METHOD_DEF, row);
        if (span_equals(name, tables_string(to, method, COLUMN_METHOD_DEF_NAME)) &&
            signature ==
                hash_signature(type.assembly, tables_blob(to, method, COLUMN_METHOD_DEF_SIGNATURE)))
            return define(graph, type.assembly, method);
    }
    return NULL;
}

struct graph_method *call_graph_method(struct call_graph *graph, struct assembly *assembly,
                                       uint32_t token)
{
    if (!assembly)
        return NULL;
    if (token_table(token) == TABLE_METHOD_SPEC)
        token = tables_reference(&assembly->image.tables, token, COLUMN_METHOD_SPEC_METHOD);
    if (token_table(token) != TABLE_MEMBER_REF)
        return define(graph, assembly, token);
    uint64_t key = hash_pair((uintptr_t)assembly, token);
    struct graph_method *method = map_get(&graph->methods, key);
    if (!method && (method = follow_reference(graph, assembly, token)))
        (void)map_put(&graph->methods, key, method);
    return method;
}

// A `call` is virtual too if it is constrained to a type, as for a static member of an interface.
static enum call_kind kind_of(const struct instruction *call, const struct graph_method *target)
{
    if (call->code == OP_NEWOBJ)
        return CALL_NEW;
    if (call->code != OP_CALL && call->code != OP_CALLVIRT)
        return CALL_ADDRESS;
    if (!target)
        return call->code == OP_CALLVIRT ? CALL_VIRTUAL : CALL_DIRECT;
    bool may_dispatch = call->code == OP_CALLVIRT || !target->il_bytes;
    return may_dispatch && target->is_virtual && !target->is_final && !target->invokes_delegate
               ? CALL_VIRTUAL
               : CALL_DIRECT;
}

static bool is_generic(const struct tables *tables, uint32_t token)
{
    return token_table(token) == TABLE_METHOD_SPEC ||
           (token_table(token) == TABLE_MEMBER_REF &&
            token_table(tables_reference(tables, token, COLUMN_MEMBER_REF_PARENT)) ==
                TABLE_TYPE_SPEC);
}

void call_graph_read(struct call_graph *graph, struct graph_method *method)
{
    struct method_body body;
    size_t images = cursor_image_count(graph->files.cursor);
    bool is_current =
        method->is_read && (!method->incomplete_at || method->incomplete_at >= images);
    if (is_current || !method_stored_body(&method->assembly->image, method->token, &body))
        return;
    method->is_read = true;
    method->incomplete_at = 0;
    method->is_in_tail_names = false;
    struct buffer calls = {0};
    uint32_t block = 0;
    struct reader il = reader_of(body.code);
    for (struct instruction at; instruction_next(&il, &at);) {
        method->returns |= at.code == OP_RET;
        block += at.opcode->flow != FLOW_NEXT && at.opcode->flow != FLOW_PREFIX;
        if (at.opcode->operand != OPERAND_METHOD)
            continue;
        struct graph_call call = {
            .target = call_graph_method(graph, method->assembly, (uint32_t)at.operand),
            .name = lookup_member_name(&method->assembly->image, (uint32_t)at.operand),
            .offset = at.offset,
            .block = block,
        };
        call.is_generic = is_generic(&method->assembly->image.tables, (uint32_t)at.operand);
        call.kind = kind_of(&at, call.target);
        if (!call.target)
            method->incomplete_at = images;
        call.is_last =
            call.kind != CALL_NEW && at.end < body.code.size && body.code.data[at.end] == OP_RET;
        buffer_append(&calls, &call, sizeof call);
    }
    if (!method->calls && !calls.failed && calls.size) {
        method->calls = arena_allocate(&graph->arena, calls.size);
        method->call_count = method->calls ? calls.size / sizeof *method->calls : 0;
    }
    if (method->calls && calls.size && calls.size == method->call_count * sizeof *method->calls)
        memcpy(method->calls, calls.data, calls.size);
    buffer_free(&calls);
}

static struct method_list list_of(const struct buffer *methods)
{
    if (!methods || methods->failed)
        return (struct method_list){0};
    return (struct method_list){(void *)methods->data, methods->size / sizeof(void *)};
}

static int by_image_id(const void *left, const void *right)
{
    uint64_t a = (*(struct assembly *const *)left)->record->id;
    uint64_t b = (*(struct assembly *const *)right)->record->id;
    return (a > b) - (a < b);
}

struct span call_graph_own_assemblies(struct call_graph *graph)
{
    struct assembly_files *files = &graph->files;
    size_t size_before = graph->mine.size;
    const struct map_slot *slot = NULL;
    for (const struct record_image *image; (image = cursor_next_image(files->cursor, &slot));) {
        struct assembly *assembly =
            files->is_mine(files->context, image) ? assembly_of_image(files, image) : NULL;
        if (assembly && !map_find(&graph->listed, (uintptr_t)assembly) &&
            map_insert(&graph->listed, (uintptr_t)assembly))
            buffer_append(&graph->mine, (const void *)&assembly, sizeof(void *));
    }
    if (graph->mine.size > size_before)
        qsort(graph->mine.data, graph->mine.size / sizeof(void *), sizeof(void *), by_image_id);
    return graph->mine.failed ? (struct span){0} : buffer_span(&graph->mine);
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by LONGEST_TAIL
static void add_tail_names(struct call_graph *graph, struct graph_method *method, int depth)
{
    if (!method || depth == LONGEST_TAIL)
        return;
    call_graph_read(graph, method);
    if (method->is_in_tail_names)
        return;
    method->is_in_tail_names = true;
    for (size_t i = 0; !method->keeps_its_frame && i < method->call_count; i++) {
        if (!method->calls[i].is_last)
            continue;
        (void)map_insert(&graph->tail_names, hash_key(name_last_part(method->calls[i].name), 0));
        add_tail_names(graph, method->calls[i].target, depth + 1);
    }
}

static void read_own_method(struct call_graph *graph, struct graph_method *method)
{
    add_tail_names(graph, method, 0);
    for (const struct graph_call *call = method->calls;
         call && call < method->calls + method->call_count; call++)
        if (call->kind == CALL_ADDRESS && call->target && !call->target->maker)
            call->target->maker = method;
}

static void add_own_methods(struct call_graph *graph, struct assembly *assembly)
{
    for (uint32_t token = token_of(TABLE_METHOD_DEF, 1); tables_has(&assembly->image.tables, token);
         token++) {
        struct graph_method *method = define(graph, assembly, token);
        if (method && method->il_bytes)
            buffer_append(&graph->own, (const void *)&method, sizeof(void *));
    }
}

struct method_list call_graph_own_methods(struct call_graph *graph)
{
    struct span mine = call_graph_own_assemblies(graph);
    struct assembly *const *assemblies = (const void *)mine.data;
    for (size_t i = 0; i < mine.size / sizeof(void *); i++) {
        struct map_slot *is_added = map_find(&graph->listed, (uintptr_t)assemblies[i]);
        if (!is_added->number++)
            add_own_methods(graph, assemblies[i]);
    }
    struct method_list own = list_of(&graph->own);
    size_t images = cursor_image_count(graph->files.cursor);
    for (size_t i = 0; graph->own_read_at < images && i < own.count; i++)
        read_own_method(graph, own.items[i]);
    graph->own_read_at = images;
    return own;
}

bool call_graph_is_tail_of_own(struct call_graph *graph, const struct graph_method *method)
{
    (void)call_graph_own_methods(graph);
    return map_find(&graph->tail_names, hash_key(name_last_part(method->name), 0)) != NULL;
}

static void index_virtuals(struct call_graph *graph, struct assembly *assembly)
{
    const struct tables *tables = &assembly->image.tables;
    for (uint32_t token = token_of(TABLE_METHOD_DEF, 1); tables_has(tables, token); token++) {
        bool has_code = tables_cell(tables, token, COLUMN_METHOD_DEF_FLAGS) & METHOD_VIRTUAL &&
                        tables_cell(tables, token, COLUMN_METHOD_DEF_RVA);
        struct graph_method *method = has_code ? define(graph, assembly, token) : NULL;
        struct map_slot *slot =
            method ? map_insert(&graph->virtuals,
                                hash_key(name_last_part(method->name), (uintptr_t)assembly))
                   : NULL;
        if (slot && !slot->pointer &&
            !(slot->pointer = arena_allocate(&graph->arena, sizeof(struct buffer))))
            (void)map_remove(&graph->virtuals, slot->key);
        else if (slot)
            buffer_append(slot->pointer, (const void *)&method, sizeof(void *));
    }
}

struct method_list call_graph_overrides(struct call_graph *graph, struct assembly *assembly,
                                        struct span name)
{
    if (!map_find(&graph->indexed, (uintptr_t)assembly) &&
        map_insert(&graph->indexed, (uintptr_t)assembly))
        index_virtuals(graph, assembly);
    return list_of(map_get(&graph->virtuals, hash_key(name, (uintptr_t)assembly)));
}
