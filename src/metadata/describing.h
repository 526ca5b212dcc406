// Writes descriptions (description.h) of a module's types and signatures.
//
// Whatever cannot be read, or is past a limit, sets `is_spoiled`, and then the output must be
// thrown away. It keeps no state of its own, so it may run wherever the scope and the callbacks
// may.
#pragma once

#include "metadata/description.h"
#include "metadata/scope.h"

struct describing {
    const struct metadata_scope *scope;
    struct span assembly; // the scope's own
    struct buffer *out;
    // Describes a type that a signature gives by the runtime's handle. If `is_definition`, it must
    // write a named type only up to the count of its arguments.
    void (*describe_handle)(struct describing *describing, uint64_t handle, bool is_definition);
    // Optional. The tag of a type in another assembly, or DESCRIBED_NAMED.
    unsigned (*find_tag)(struct span assembly, struct span path);
    unsigned depth;
    bool is_spoiled;
};

// Goes one level deeper, or spoils the output. After true, decrement `depth`.
bool describing_enter(struct describing *describing);

// A TypeDef or TypeRef, up to the count of its arguments. False if it has none, as `int` does.
bool describe_definition(struct describing *describing, uint32_t token);
// Any token of a type.
void describe_type_token(struct describing *describing, uint32_t token);
// The signature of a method or a field.
void describe_signature(struct describing *describing, struct span blob);
// The types in the signature of locals, or of a generic method's arguments.
void describe_type_list(struct describing *describing, struct span blob);

// DESCRIBED_ENUM, DESCRIBED_STRUCT or ELEMENT_CLASS.
unsigned described_tag_of_definition(const struct metadata_scope *scope, uint32_t type_def);
