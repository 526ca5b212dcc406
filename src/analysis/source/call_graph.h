// The methods of the program's assemblies and the calls between them, read from the IL as they are
// asked for.
//
// The graph owns its methods, which last until call_graph_free. Only one thread may use it at a
// time. When memory runs out, methods and calls are missing from it.
#pragma once

#include "analysis/source/assembly_files.h"
#include "base/arena.h"
#include "record/mentions.h"

enum call_kind {
    CALL_DIRECT,
    CALL_VIRTUAL, // to `target` or to an override of it
    CALL_NEW,
    CALL_ADDRESS, // the IL only takes the method's address, as for a delegate
};

struct graph_call {
    struct graph_method *target; // NULL if its assembly cannot be read
    struct span name;
    uint32_t offset;
    uint32_t block; // two calls with the same number have no branch between them
    enum call_kind kind;
    bool is_generic; // shared code may look up even a direct call's address as it runs
    bool is_last;    // the method returns right after it, so the JIT may jump in place of calling
};

struct graph_method {
    struct assembly *assembly;
    uint32_t token;
    uint32_t type; // the TypeDef that declares it
    struct span name;
    uint32_t parameters;
    uint32_t il_bytes; // 0 if it has no IL
    bool is_static, is_virtual, is_final;
    bool invokes_delegate;
    bool keeps_its_frame; // it is neither inlined, nor left by a tail call
    bool asks_for_inlining;
    // One of the program's methods that makes a delegate of it; set by call_graph_own_methods.
    const struct graph_method *maker;

    // These are set by call_graph_read.
    bool is_read;
    // If the target of some call was not found: how many images had been recorded then. Otherwise
    // 0.
    size_t incomplete_at;
    bool is_in_tail_names;
    bool returns; // a method that only throws is never inlined
    struct graph_call *calls;
    size_t call_count;
};

struct method_list {
    struct graph_method **items;
    size_t count;
};

// Set up `files`, and zero the rest.
struct call_graph {
    struct assembly_files files;
    struct map methods;    // by assembly and token, for references too
    struct map virtuals;   // a buffer of methods, by assembly and name
    struct map indexed;    // a set of the assemblies in `virtuals`
    struct map listed;     // a set of the assemblies in `own`
    struct map tail_names; // a set of the hashes of names that `own` may reach by tail calls
    struct buffer own;     // struct graph_method *
    struct buffer mine;    // struct assembly *
    size_t own_read_at; // how many images had been recorded when the calls of `own` were last read
    struct arena arena;
};

void call_graph_free(struct call_graph *graph);

// Takes a MethodDef, a MemberRef or a MethodSpec. NULL if the method cannot be found.
struct graph_method *call_graph_method(struct call_graph *graph, struct assembly *assembly,
                                       uint32_t token);
// Fills in the method's calls, unless that has been done. A recording is read from its start, so a
// call into an assembly that the program had not loaded yet is looked up again later.
void call_graph_read(struct call_graph *graph, struct graph_method *method);

// The next three return lists that last until the same function is called again.

// The program's own assemblies that have been recorded so far, as an array of struct assembly *.
struct span call_graph_own_assemblies(struct call_graph *graph);
// All their methods that have IL, with their calls read.
struct method_list call_graph_own_methods(struct call_graph *graph);
// The assembly's virtual methods that have IL and this name, which an explicit implementation of an
// interface has at the end of its own.
struct method_list call_graph_overrides(struct call_graph *graph, struct assembly *assembly,
                                        struct span name);

// Whether one of the program's methods may lead to this one by tail calls alone. It goes by name.
bool call_graph_is_tail_of_own(struct call_graph *graph, const struct graph_method *method);

// The part of a name after its last dot.
struct span name_last_part(struct span name);

static inline struct mention method_mention(const struct graph_method *method,
                                            enum mention_kind kind)
{
    return (struct mention){kind, method->assembly->mention,
                            kind == MENTION_TYPE ? method->type : method->token};
}
