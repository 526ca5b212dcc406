#include "agent/heap/classes.h"

#include "agent/core/profiler.h"
#include "agent/runtime/objects.h"
#include "agent/runtime/type_naming.h"
#include "base/hash.h"
#include "metadata/lookup.h"

enum {
    MOST_FIELDS = 256, // of one class, without its parents'
    MOST_PARENTS = 32
};

static const char *const core_names[CORE_TYPES][2] = {
    [CORE_RESOLVER] = {"System.Reflection.Emit", "DynamicResolver"},
    [CORE_ALLOCATOR] = {"System.Reflection", "LoaderAllocator"},
    [CORE_RUNTIME_TYPE] = {"System", "RuntimeType"},
    [CORE_RUNTIME_MODULE] = {"System.Reflection", "RuntimeModule"},
    [CORE_STRING] = {"System", "String"},
};

// The instance fields that one class declares.
struct layout {
    const struct module *module;
    class_id parent;
    uint32_t count;
    struct clr_field_offset fields[MOST_FIELDS];
};

bool heap_classes_open(struct heap_classes *classes)
{
    const struct module *core = modules_core_library();
    for (size_t i = 0; core && i < CORE_TYPES; i++)
        classes->core_tokens[i] = lookup_type(&core->metadata, core_names[i][0], core_names[i][1]);
    return core && classes->core_tokens[CORE_RESOLVER] && classes->core_tokens[CORE_STRING];
}

void heap_classes_free(struct heap_classes *classes)
{
    map_free(&classes->numbers);
    buffer_free(&classes->list);
    map_free(&classes->field_offsets);
}

static uintptr_t word_at(uintptr_t address)
{
    uintptr_t word = 0;
    memcpy(&word, object_at((intptr_t)address), sizeof word);
    return word;
}

static struct heap_class describe(const struct heap_classes *classes, object_id object)
{
    struct heap_class class = {.core_type = CORE_NONE};
    if (clr_get_class_from_object(profiler_info(), object, &class.id) != S_OK || !class.id)
        return (struct heap_class){.core_type = CORE_NONE};
    class.is_array = clr_is_array_class(profiler_info(), class.id, NULL, NULL, NULL) == S_OK;
    module_id module = 0;
    uint32_t token = 0;
    if (class.is_array ||
        clr_get_class_id_info2(profiler_info(), class.id, &module, &token, NULL, 0, NULL, NULL) < 0)
        return class;
    for (uint8_t i = 0; module == modules_core_library()->runtime_id && i < CORE_TYPES; i++)
        if (token == classes->core_tokens[i])
            class.core_type = i;
    size_t size = 0;
    if (class.core_type != CORE_STRING &&
        clr_get_object_size2(profiler_info(), object, &size) == S_OK)
        class.size = (uint32_t)size;
    return class;
}

const struct heap_class *heap_class_of(struct heap_classes *classes, object_id object)
{
    struct map_slot *slot = map_insert(&classes->numbers, word_at(object));
    if (slot && !slot->number && classes->numbers.count <= WALK_MOST_CLASSES) {
        struct heap_class class = describe(classes, object);
        class.number = (uint32_t)(classes->list.size / sizeof class);
        buffer_append(&classes->list, &class, sizeof class);
        slot->number = classes->list.failed ? 0 : class.number + 1;
    }
    return slot && slot->number ? (const struct heap_class *)classes->list.data + slot->number - 1
                                : NULL;
}

static bool read_layout(class_id type, struct layout *layout)
{
    module_id module = 0;
    uint32_t size = 0;
    layout->count = 0;
    if (!type || clr_get_class_id_info2(profiler_info(), type, &module, NULL, &layout->parent, 0,
                                        NULL, NULL) < 0)
        return false;
    layout->module = module_find(module);
    // A string has no layout, for one.
    if (!layout->module || clr_get_class_layout(profiler_info(), type, layout->fields, MOST_FIELDS,
                                                &layout->count, &size) < 0)
        layout->count = 0;
    layout->count = layout->count < MOST_FIELDS ? layout->count : MOST_FIELDS;
    return true;
}

static uint32_t find_offset(class_id type, const char *name)
{
    struct layout layout;
    if (!read_layout(type, &layout) || layout.module != modules_core_library())
        return 0;
    for (uint32_t i = 0; i < layout.count; i++)
        if (span_is(lookup_member_name(&layout.module->metadata, layout.fields[i].token), name))
            return layout.fields[i].offset;
    return 0;
}

uintptr_t heap_field(struct heap_classes *classes, object_id object, const char *name)
{
    struct map_slot *slot =
        object ? map_insert(&classes->field_offsets, hash_pair(word_at(object), (uintptr_t)name))
               : NULL;
    class_id type = 0;
    if (slot && !slot->number && clr_get_class_from_object(profiler_info(), object, &type) == S_OK)
        slot->number = find_offset(type, name) + 1;
    return slot && slot->number > 1 ? word_at(object + slot->number - 1) : 0;
}

// Only a field that starts on a word can be a reference, or hold one.
static void send_fields(const struct layout *layout, struct outlet *outlet, struct buffer *name)
{
    for (uint32_t i = 0; i < layout->count; i++) {
        struct clr_field_offset field = layout->fields[i];
        if (!field.offset || field.offset % WALK_WORD_BYTES)
            continue;
        struct module_scope scope;
        const struct metadata_scope *metadata =
            module_scope_open(&scope, layout->module, field.token);
        uint32_t parent = 0;
        struct span signature = {0};
        buffer_clear(name);
        if (metadata)
            (void)metadata->calls->member(metadata, field.token, name, &parent, &signature);
        module_scope_close(&scope);
        outlet_number(outlet, field.offset / WALK_WORD_BYTES);
        outlet_text(outlet, buffer_span(name));
    }
}

static enum walk_role role_of(const struct heap_class *class)
{
    if (class->core_type == CORE_RESOLVER)
        return ROLE_RESOLVER;
    if (class->core_type == CORE_ALLOCATOR)
        return ROLE_ALLOCATOR;
    return class->is_array ? ROLE_ARRAY : ROLE_PLAIN;
}

void heap_classes_send(const struct heap_classes *classes, struct outlet *outlet)
{
    const struct heap_class *list = (const struct heap_class *)classes->list.data;
    struct buffer name = {0};
    for (size_t i = 0; !outlet->is_broken && !profiler_is_shutting_down() &&
                       i < classes->list.size / sizeof *list;
         i++) {
        buffer_clear(&name);
        (void)name_type_handle(list[i].id, &name);
        outlet_number(outlet, WALK_CLASS);
        outlet_number(outlet, role_of(&list[i]));
        outlet_text(outlet, buffer_span(&name));
        struct layout layout = {.parent = list[i].id};
        for (int depth = 0; depth < MOST_PARENTS && read_layout(layout.parent, &layout); depth++)
            send_fields(&layout, outlet, &name);
        outlet_number(outlet, 0);
    }
    buffer_free(&name);
}
