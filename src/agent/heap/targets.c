#include "agent/heap/targets.h"

#include "agent/core/profiler.h"
#include "agent/core/session_state.h"
#include "agent/jit/lifetimes.h"
#include "agent/runtime/naming.h"
#include "agent/runtime/objects.h"
#include "cil/identity.h"
#include "clr/internals.h"
#include "record/kin.h"

// The objects that a dynamic method's tokens stand for, by row.
struct token_objects {
    struct heap_classes *classes;
    const uint8_t *array;
};

struct token_hash {
    struct heap_classes *classes;
    uint64_t hash;
};

// The runtime's handle for a type, a method or a field lies in one of these fields of its object.
static clr_bool hash_handle(UNUSED object_id object, const object_id *slot, void *context)
{
    static const char *const fields[] = {"m_handle", "m_fieldHandle", "m_value"};
    struct token_hash *token = context;
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        token->hash = hash_pair(token->hash, heap_field(token->classes, *slot, fields[i]));
    return true;
}

static uint64_t meaning_of(const void *context, uint32_t token)
{
    const struct token_objects *tokens = context;
    object_id object = 0;
    if (token_row(token) < object_length(tokens->array))
        memcpy(&object,
               tokens->array + CLR_ARRAY_ELEMENTS_OFFSET + token_row(token) * sizeof object,
               sizeof object);
    const struct heap_class *class = object ? heap_class_of(tokens->classes, object) : NULL;
    if (!class)
        return token;
    const uint8_t *bytes = object_at((intptr_t)object);
    uint64_t hash = class->id;
    if (class->core_type == CORE_STRING)
        return hash_key(
            (struct span){bytes + CLR_STRING_CHARACTERS_OFFSET, object_length(bytes) * 2}, hash);
    if (class->is_array)
        return hash_key(object_bytes(bytes), hash);
    struct token_hash handles = {tokens->classes, hash};
    // Another dynamic method is made anew with each copy of this one.
    if (!heap_field(tokens->classes, object, "_resolver"))
        (void)clr_enumerate_object_references(profiler_info(), object, hash_handle, &handles);
    return handles.hash;
}

static void note_method(struct targets *targets, object_id resolver)
{
    struct heap_classes *classes = targets->classes;
    object_id handle =
        heap_field(classes, heap_field(classes, resolver, "m_method"), "_methodHandle");
    function_id function = heap_field(classes, handle, "m_value");
    struct walk_target target = {.address = resolver};
    struct clr_code_range code = {0};
    bool is_followed = function && lifetime_find(function, &target.id, &target.creator);
    if (!is_followed &&
        (!function || !profiler_is_attached() ||
         clr_get_code_info2(profiler_info(), function, 1, &(uint32_t){0}, &code) != S_OK))
        return;
    struct dynamic_function described;
    if (dynamic_function_read(&described, function)) {
        object_id list = heap_field(classes, heap_field(classes, resolver, "m_scope"), "m_tokens");
        struct token_objects tokens = {classes,
                                       object_at((intptr_t)heap_field(classes, list, "_items"))};
        struct span il = object_bytes(object_at((intptr_t)heap_field(classes, resolver, "m_code")));
        struct il_identity identity =
            il_identify(il, (struct span){0}, hash_key(described.signature, described.module),
                        meaning_of, &tokens);
        target.shape = identity.shape;
        target.body = identity.body;
        outlet_target(targets->outlet, &target);
        if (!is_followed)
            earlier_methods_add(&targets->earlier, function, &described, code,
                                (struct record_body){.hash = identity.body, .il = il});
    }
    buffer_free(&described.name);
}

// The allocator is alive, so its modules cannot unload meanwhile.
static void note_module(struct targets *targets, module_id id, object_id allocator)
{
    const struct module *module = allocator ? module_find(id) : NULL;
    if (!module || !(module->flags & IMAGE_COLLECTIBLE) || map_find(&targets->sent_modules, id) ||
        !map_insert(&targets->sent_modules, id))
        return;
    uint64_t name = hash_unnumbered(module_assembly_name(module), 0);
    uint64_t creator = definition_id(module_creator(module, session_number()));
    outlet_target(targets->outlet,
                  &(struct walk_target){allocator, true, module->id, creator, name, name});
}

void targets_note(struct targets *targets, object_id object, enum core_type type)
{
    struct heap_classes *classes = targets->classes;
    if (type == CORE_RESOLVER) {
        note_method(targets, object);
    } else if (type == CORE_RUNTIME_MODULE) {
        object_id assembly = heap_field(classes, object, "m_runtimeAssembly");
        note_module(targets, heap_field(classes, object, "m_pData"),
                    heap_field(classes, assembly, "m_syncRoot"));
    } else if (type == CORE_RUNTIME_TYPE && heap_field(classes, object, "m_keepalive")) {
        // An assembly from a file has no RuntimeModule until the program asks for one.
        module_id module = 0;
        class_id handle = heap_field(classes, object, "m_handle");
        if (handle && clr_get_class_id_info2(profiler_info(), handle, &module, NULL, NULL, 0, NULL,
                                             NULL) == S_OK)
            note_module(targets, module, heap_field(classes, object, "m_keepalive"));
    }
}
