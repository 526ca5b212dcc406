// The calls of ICorProfilerInfo13 that the agent makes. Each is named after the original.
#pragma once

#include "clr/com.h"

typedef uintptr_t function_id, class_id, module_id, assembly_id, rejit_id, object_id;

struct clr_info;
struct clr_function_control;
struct clr_enumerator;

static const struct guid IID_INFO_3 = GUID(B555ED4F, 452A, 4E54, 8B39, B5360BAD32A0);
static const struct guid IID_INFO_13 = GUID(6E6C7EE2, 0701, 4EC2, 9D29, 2E8733B66934);

enum {
    MONITOR_CLASS_LOADS = 0x2,
    MONITOR_MODULE_LOADS = 0x4,
    MONITOR_ASSEMBLY_LOADS = 0x8,
    MONITOR_JIT_COMPILATION = 0x20,
    MONITOR_EXCEPTIONS = 0x40,
    MONITOR_SUSPENDS = 0x10000,
    MONITOR_CACHE_SEARCHES = 0x20000,
    ENABLE_REJIT = 0x40000,
    ENABLE_STACK_SNAPSHOT = 0x10000000,

    HIGH_MONITOR_DYNAMIC_FUNCTION_UNLOADS = 0x4,
    HIGH_BASIC_GC = 0x10,
    HIGH_MONITOR_EVENT_PIPE = 0x80,
};

enum {
    CLR_MODULE_DISK = 0x1,
    CLR_MODULE_READY_TO_RUN = 0x2,
    CLR_MODULE_DYNAMIC = 0x4,
    CLR_MODULE_COLLECTIBLE = 0x8,
    CLR_MODULE_FLAT_LAYOUT = 0x20,
};

enum {
    SNAPSHOT_REGISTER_CONTEXT = 0x1,
    GC_REASON_INDUCED = 1
};

enum {
    REJIT_BLOCK_INLINING = 0x1,
    REJIT_INLINING_CALLBACKS = 0x2
};

struct clr_function {
    function_id id;
    rejit_id version;
};

// A method's definition, laid out like the runtime's COR_PRF_METHOD.
struct method_ref {
    module_id module;
    uint32_t token;
};

struct clr_code_range {
    uintptr_t start;
    size_t size;
};

// Offsets from this one up mean prologue, epilogue or no mapping.
#define CLR_FIRST_SPECIAL_IL_OFFSET UINT32_C(0xFFFFFFFD)

struct clr_il_mapping {
    uint32_t il_offset;
    uint32_t native_start;
    uint32_t native_end;
};

struct clr_event_provider {
    const clr_char *name;
    uint64_t keywords;
    uint32_t level;
    const clr_char *filter;
};

enum {
    CLR_PINNED_GENERATION = 4
};

struct clr_heap_range {
    int generation;
    object_id start;
    uintptr_t size, reserved;
};

struct clr_field_offset {
    uint32_t token;
    uint32_t offset;
};

typedef clr_bool clr_reference_callback(object_id object, const object_id *slot, void *client);
typedef hresult clr_frame_callback(function_id function, uintptr_t ip, uintptr_t frame_info,
                                   uint32_t context_size, const uint8_t *context, void *client);

// clang-format off
COM_METHOD(3, clr_get_class_from_object, (struct clr_info *self, object_id object, class_id *type),
           (self, object, type))
COM_METHOD(8, clr_get_function_from_token,
           (struct clr_info *self, module_id module, uint32_t token, function_id *function),
           (self, module, token, function))
COM_METHOD(11, clr_is_array_class,
           (struct clr_info *self, class_id type, int *element_kind, class_id *element, uint32_t *rank),
           (self, type, element_kind, element, rank))
COM_METHOD(12, clr_get_thread_info, (struct clr_info *self, uintptr_t thread, uint32_t *system_id),
           (self, thread, system_id))
COM_METHOD(15, clr_get_function_info,
           (struct clr_info *self, function_id function, class_id *type, module_id *module, uint32_t *token),
           (self, function, type, module, token))
COM_METHOD(21, clr_get_module_metadata,
           (struct clr_info *self, module_id module, uint32_t flags, const struct guid *id, void *result),
           (self, module, flags, id, result))
COM_METHOD(22, clr_get_il_function_body,
           (struct clr_info *self, module_id module, uint32_t token, const uint8_t **body, uint32_t *size),
           (self, module, token, body, size))
COM_METHOD(26, clr_get_assembly_info,
           (struct clr_info *self, assembly_id assembly, uint32_t capacity, uint32_t *length,
            clr_char *name, uintptr_t *domain, module_id *module),
           (self, assembly, capacity, length, name, domain, module))
COM_METHOD(28, clr_force_gc, (struct clr_info *self), (self))
COM_METHOD(36, clr_do_stack_snapshot,
           (struct clr_info *self, uintptr_t thread, clr_frame_callback *callback, uint32_t flags,
            void *client, uint8_t *context, uint32_t context_size),
           (self, thread, callback, flags, client, context, context_size))
COM_METHOD(38, clr_get_function_info2,
           (struct clr_info *self, function_id function, uintptr_t frame_info, class_id *type,
            module_id *module, uint32_t *token, uint32_t capacity, uint32_t *count, class_id *arguments),
           (self, function, frame_info, type, module, token, capacity, count, arguments))
COM_METHOD(40, clr_get_class_layout,
           (struct clr_info *self, class_id type, struct clr_field_offset *fields, uint32_t capacity,
            uint32_t *count, uint32_t *size),
           (self, type, fields, capacity, count, size))
COM_METHOD(41, clr_get_class_id_info2,
           (struct clr_info *self, class_id type, module_id *module, uint32_t *token, class_id *parent,
            uint32_t capacity, uint32_t *count, class_id *arguments),
           (self, type, module, token, parent, capacity, count, arguments))
COM_METHOD(42, clr_get_code_info2,
           (struct clr_info *self, function_id function, uint32_t capacity, uint32_t *count,
            struct clr_code_range *ranges),
           (self, function, capacity, count, ranges))
COM_METHOD(43, clr_get_class_from_token_and_type_args,
           (struct clr_info *self, module_id module, uint32_t token, uint32_t count,
            const class_id *arguments, class_id *type),
           (self, module, token, count, arguments, type))
COM_METHOD(50, clr_get_app_domain_static_address,
           (struct clr_info *self, class_id type, uint32_t field, uintptr_t domain, uintptr_t *address),
           (self, type, field, domain, address))
COM_METHOD(54, clr_get_generation_bounds,
           (struct clr_info *self, uint32_t capacity, uint32_t *count, struct clr_heap_range *ranges),
           (self, capacity, count, ranges))
COM_METHOD(57, clr_enum_jited_functions, (struct clr_info *self, struct clr_enumerator **result),
           (self, result))
COM_METHOD(66, clr_enum_modules, (struct clr_info *self, struct clr_enumerator **result), (self, result))
COM_METHOD(67, clr_get_runtime_information,
           (struct clr_info *self, uint16_t *instance, int *kind, uint16_t *major, uint16_t *minor,
            uint16_t *build, uint16_t *revision, uint32_t capacity, uint32_t *length, clr_char *version),
           (self, instance, kind, major, minor, build, revision, capacity, length, version))
COM_METHOD(70, clr_get_module_info2,
           (struct clr_info *self, module_id module, const uint8_t **base, uint32_t capacity,
            uint32_t *length, clr_char *path, assembly_id *assembly, uint32_t *flags),
           (self, module, base, capacity, length, path, assembly, flags))
COM_METHOD(71, clr_enum_threads, (struct clr_info *self, struct clr_enumerator **result), (self, result))
COM_METHOD(73, clr_request_rejit,
           (struct clr_info *self, uint32_t count, const module_id *modules, const uint32_t *methods),
           (self, count, modules, methods))
COM_METHOD(74, clr_request_revert,
           (struct clr_info *self, uint32_t count, const module_id *modules, const uint32_t *methods,
            hresult *statuses),
           (self, count, modules, methods, statuses))
COM_METHOD(77, clr_get_rejit_ids,
           (struct clr_info *self, function_id function, uint32_t capacity, uint32_t *count,
            rejit_id *versions),
           (self, function, capacity, count, versions))
COM_METHOD(80, clr_get_object_size2, (struct clr_info *self, object_id object, size_t *size),
           (self, object, size))
COM_METHOD(81, clr_get_event_mask2, (struct clr_info *self, uint32_t *low, uint32_t *high),
           (self, low, high))
COM_METHOD(82, clr_set_event_mask2, (struct clr_info *self, uint32_t low, uint32_t high),
           (self, low, high))
COM_METHOD(83, clr_enum_precompiled_inliners,
           (struct clr_info *self, module_id within, module_id module, uint32_t method,
            clr_bool *is_incomplete, struct clr_enumerator **result),
           (self, within, module, method, is_incomplete, result))
COM_METHOD(84, clr_apply_metadata, (struct clr_info *self, module_id module), (self, module))
COM_METHOD(87, clr_is_function_dynamic, (struct clr_info *self, function_id function, clr_bool *dynamic),
           (self, function, dynamic))
COM_METHOD(88, clr_get_function_from_ip3,
           (struct clr_info *self, uintptr_t ip, function_id *function, rejit_id *version),
           (self, ip, function, version))
COM_METHOD(89, clr_get_dynamic_function_info,
           (struct clr_info *self, function_id function, module_id *module, const uint8_t **signature,
            uint32_t *signature_size, uint32_t capacity, uint32_t *length, clr_char *name),
           (self, function, module, signature, signature_size, capacity, length, name))
COM_METHOD(90, clr_get_native_code_start_addresses,
           (struct clr_info *self, function_id function, rejit_id version, uint32_t capacity,
            uint32_t *count, uintptr_t *addresses),
           (self, function, version, capacity, count, addresses))
COM_METHOD(91, clr_get_il_to_native_mapping3,
           (struct clr_info *self, uintptr_t code, uint32_t capacity, uint32_t *count,
            struct clr_il_mapping *mappings),
           (self, code, capacity, count, mappings))
COM_METHOD(92, clr_get_code_info4,
           (struct clr_info *self, uintptr_t code, uint32_t capacity, uint32_t *count,
            struct clr_code_range *ranges),
           (self, code, capacity, count, ranges))
COM_METHOD(93, clr_enumerate_object_references,
           (struct clr_info *self, object_id object, clr_reference_callback *callback, void *client),
           (self, object, callback, client))
COM_METHOD(96, clr_request_rejit_with_inliners,
           (struct clr_info *self, uint32_t flags, uint32_t count, const module_id *modules,
            const uint32_t *methods),
           (self, flags, count, modules, methods))
COM_METHOD(97, clr_suspend_runtime, (struct clr_info *self), (self))
COM_METHOD(98, clr_resume_runtime, (struct clr_info *self), (self))
COM_METHOD(101, clr_event_pipe_start_session,
           (struct clr_info *self, uint32_t count, const struct clr_event_provider *providers,
            clr_bool rundown, uint64_t *session),
           (self, count, providers, rundown, session))

// ICorProfilerModuleEnum, and those of functions, methods and threads
COM_METHOD(6, enumerator_get_count, (struct clr_enumerator *self, uint32_t *count), (self, count))
COM_METHOD(7, enumerator_next,
           (struct clr_enumerator *self, uint32_t capacity, void *items, uint32_t *count),
           (self, capacity, items, count))

// ICorProfilerFunctionControl
COM_METHOD(4, control_set_il_function_body,
           (struct clr_function_control *self, uint32_t size, const uint8_t *body), (self, size, body))
COM_METHOD(5, control_set_il_instrumented_code_map,
           (struct clr_function_control *self, uint32_t count, const void *map), (self, count, map))
// clang-format on
