// Searches the call graph for the ways from one frame of a stack to the next frame inward, through
// methods that the JIT may have inlined or left by a tail call.
//
// A search first spreads from the outer frame over every such method, then works out which of them
// lead to the callee, and last lists the paths. It takes time linear in the methods that it meets.
// It borrows the graph, and is for one thread.
#pragma once

#include "analysis/source/call_graph.h"

enum {
    PATH_MOST_STEPS = 24,
    SEARCH_MOST_PATHS = 64,
};

// A method, and the call by which it leads on.
struct path_step {
    const struct graph_method *method;
    const struct graph_call *call;
    bool is_inlined; // and not left by a tail call
};

struct call_path {
    struct path_step steps[PATH_MOST_STEPS]; // the outermost first
    size_t count;
    // The first method that is on the path only because a delegate may have pointed to it, or a
    // library may have called it through an interface; or NULL.
    const struct graph_method *guess;
    bool is_by_position; // it was chosen by the order of calls in optimised code
    bool is_partial;     // nobody knows how it goes on to the callee
};

enum delegate_reach {
    DELEGATES_NOT_FOLLOWED,
    DELEGATES_TO_CALLEE,
    DELEGATES_TO_OWN_TARGETS, // the program's methods of which it makes delegates
    DELEGATES_TO_OWN_METHODS, // any of its methods, since generated code may have come between
};

// What a search may assume that the JIT has done.
struct search_rules {
    bool inlines;
    // With a profile, the JIT inlines larger methods, and the likely targets of virtual calls. The
    // program's own methods are always searched so.
    bool has_profile;
    enum delegate_reach delegates;
};

struct search_goal {
    struct graph_method *callee; // NULL for generated code, and where its file is missing
    struct span callee_name;     // without its type; empty for a dynamic method
    struct graph_method *called; // by the outer frame's machine code; NULL if unknown
    bool casts_arguments;        // the outer frame is generated code that gets them as objects
    bool is_indirect;            // that call is to a virtual method or a delegate
    struct span mentions;        // the outer frame's
};

// Set the first three members, and zero the rest.
struct call_search {
    struct call_graph *graph;
    struct search_goal goal;
    struct search_rules rules;

    struct buffer nodes, edges;
    struct map node_numbers;
    struct span own_assemblies;
    struct buffer mentioned_assemblies; // the others that have a type among the mentions
    struct buffer mentioned_methods;    // those whose addresses are
    struct map mentioned_types;         // a set
    struct buffer paths;                // struct call_path, in the order of their calls in the IL
    size_t steps_taken;
};

void call_search_free(struct call_search *search);

// Each start gets a number. The first kind is the outer frame, whose call lies in
// [from, to) of its IL. The second is a method that generated code may have inlined, or with
// `is_inlined` false has called.
size_t call_search_start_in(struct call_search *search, struct graph_method *frame, uint32_t from,
                            uint32_t to);
size_t call_search_start_at(struct call_search *search, struct graph_method *method,
                            bool is_inlined);

// Call it once, after the last start.
void call_search_run(struct call_search *search);
bool call_search_reaches(const struct call_search *search, size_t start);
// The fewest calls by which the method leads to the callee, or SIZE_MAX if the search found none.
size_t call_search_distance(const struct call_search *search, const struct graph_method *method);
// Adds the paths from a start to `paths`. Where only other code than the program's differs between
// two paths, it adds the shorter.
void call_search_list(struct call_search *search, size_t start);

// Whether the JIT may inline the method. This reads its calls.
bool call_search_may_inline(struct call_graph *graph, struct graph_method *method,
                            bool has_profile);
