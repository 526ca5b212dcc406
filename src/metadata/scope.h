// A scope gives what naming needs from a module's metadata, whether that lies in an image or, for
// an emitted module, only inside the runtime.
//
// Whoever implements a scope owns it, and says on which threads it may be used.
#pragma once

#include "base/buffer.h"

struct metadata_scope;

// Each call appends the row's name to `name`, and returns false for a token that the module
// does not have. Blobs live as long as the module.
struct metadata_scope_calls {
    // A TypeDef or TypeRef. The name has its namespace and arity: "System.Span`1".
    // `enclosing` is the type that it is nested in, or 0.
    bool (*type)(const struct metadata_scope *, uint32_t token, struct buffer *name,
                 uint32_t *enclosing);
    // A MethodDef, Field or MemberRef. `parent` is the token of what declares it.
    bool (*member)(const struct metadata_scope *, uint32_t token, struct buffer *name,
                   uint32_t *parent, struct span *signature);
    // The signature of a TypeSpec or StandAloneSig, or the instantiation of a MethodSpec, whose
    // generic method goes to `method`.
    bool (*blob)(const struct metadata_scope *, uint32_t token, struct span *blob,
                 uint32_t *method);
    // Generic parameter number `index` of a TypeDef or MethodDef.
    bool (*generic_parameter)(const struct metadata_scope *, uint32_t owner, uint32_t index,
                              struct buffer *name);
    // A string literal (token 0x70...), as UTF-8.
    bool (*literal)(const struct metadata_scope *, uint32_t token, struct buffer *text);
    // For a TypeRef that is not nested, the name of its assembly, or nothing if that is the
    // module's own. For a TypeDef, the token of its base type, or 0.
    bool (*origin)(const struct metadata_scope *, uint32_t type, struct buffer *assembly,
                   uint32_t *base);
};

// Implementations embed this as their first member.
struct metadata_scope {
    const struct metadata_scope_calls *calls;
};
