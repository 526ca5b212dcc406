// Names the runtime's functions and fields. Names are appended to the caller's buffers. Call these
// in a callback or on one of the agent's own threads, while something keeps the ids alive.
#pragma once

#include "agent/runtime/type_naming.h"
#include "metadata/signature.h"

// Follows the type in the name of each method that the runtime supplies for an array.
#define ARRAY_METHOD_ENDING ".<array method>"

struct function_facts {
    struct module *module; // NULL if unknown
    // The module whose unloading frees the function: its own, or that of a type argument.
    struct module *collectible;
    uint32_t token;  // 0 if it has no metadata
    bool is_dynamic; // a DynamicMethod or an IL stub
    bool is_generic; // it or its type has type arguments
    class_id type;   // that declares it; 0 if unknown
    bool has_signature;
    struct method_signature signature;
};

// Appends "?" for whatever the runtime does not tell. `signature` may be NULL.
struct function_facts name_function(function_id function, struct buffer *name,
                                    struct buffer *signature);
// `type`, unless 0, is the exact declaring type of a function that instantiations share.
struct function_facts name_function_of(function_id function, class_id type, struct buffer *name,
                                       struct buffer *signature);

// What the runtime keeps of a method without metadata. The signature is the runtime's own memory.
struct dynamic_function {
    module_id module;
    struct span signature;
    struct buffer name;
    uint8_t storage[64];
};

// Takes no lock, so it is safe during a collection. Free the name in either case.
bool dynamic_function_read(struct dynamic_function *described, function_id function);
// The kin (record/kin.h) of a dynamic method that is being freed. Its types may be gone already, so
// this is 0 unless another method with its signature has been named.
uint64_t name_kin_of_freed(function_id function);
// Names the signature of a dynamic method that `host` hosts.
void name_dynamic_signature(const struct module *host, struct span blob, struct buffer *out);

// Some runtimes do not tell the type of a method that instantiations share, so this reads it from
// their own structures. Returns 0 on the others.
class_id function_shared_type(function_id function);

struct field_facts {
    const struct module *module;
    uint32_t token;
    class_id type; // that declares it, which instantiations may share
};

bool field_handle_read(uintptr_t field, struct field_facts *facts);
// `type`, unless 0, is the field's exact declaring type. False if the field cannot be named.
bool name_field_handle(uintptr_t field, class_id type, struct buffer *out);

// Under --no-strings, a method's name without the regex pattern that it may end in.
struct span recordable_name(struct span name);
