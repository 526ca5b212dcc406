// Names the runtime's types, with their type arguments. Names are appended to the caller's buffers.
// Call these in a callback or on one of the agent's own threads, while something keeps the ids
// alive.
#pragma once

#include "agent/runtime/module_scope.h"
#include "metadata/names.h"

// A method's name shows at most the first of these numbers of type arguments, and a type's name the
// second. Any more become "...".
enum {
    USUAL_TYPE_ARGUMENTS = 32,
    MOST_TYPE_ARGUMENTS = 256
};

// The state of naming one member. Zeroed memory is a fresh one.
struct namer {
    struct module *collectible; // the newest collectible module met
    unsigned depth;
    unsigned types_named;
};

struct class_arguments {
    class_id types[USUAL_TYPE_ARGUMENTS];
    class_id *many; // used instead if there are more, since the stack may be small
    uint32_t count;
    struct span *names;
    struct buffer text;
};

// Like module_get, and notes the module if it is collectible.
struct module *namer_visit(struct namer *namer, module_id id);
// False if the runtime does not describe the type. `module` and `token` may be NULL.
bool class_arguments_read(struct class_arguments *arguments, class_id type, module_id *module,
                          uint32_t *token);
// Names the arguments. The result lasts until the arguments are freed.
struct type_arguments namer_arguments(struct namer *namer, struct class_arguments *arguments);
void class_arguments_free(struct class_arguments *arguments);

// False, with "?" appended, for what the runtime does not describe: pointers and by-refs.
bool name_type_handle(class_id type, struct buffer *out);

// The id of the newest collectible module that the type is made from, or 0.
uint64_t type_collectible_module(class_id type);

// For the signatures of a dynamic method, which hold the runtime's type handles.
struct handle_naming {
    struct naming naming;
    struct module_scope scope;
};

void handle_naming_open(struct handle_naming *naming, const struct module *host);
void handle_naming_close(struct handle_naming *naming);
