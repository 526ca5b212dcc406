// A set is the probes of one request. This keeps its members, and writes their records. A set has
// no lock of its own: probing.c owns every set, and keeps other threads away from it.
#pragma once

#include "agent/probes/inlined_copies.h"
#include "agent/probes/probe.h"
#include "agent/probes/tree_search.h"
#include "base/map.h"
#include "control/messages.h"

struct probe_set {
    struct probe_set *next;
    uint64_t id;
    struct message_probe request; // its patterns are those below
    struct buffer patterns, into;
    size_t callee_count;         // the members that are there only for the tree
    struct map members;          // by probe
    struct member *first, *last; // in the order in which they came
    struct map left_out;         // matches past the limit
    bool is_placed;
    uint64_t started_ns, placed_ns, next_report_ns;
    uint64_t depth_reverts; // their count when the set was placed
    bool awaits_loads;
    bool is_for_launch;
    bool is_ending;
    bool lacks_listing; // earlier collectible instantiations could not be looked for

    bool has_tree, lacks_callees;
    struct buffer modules; // in which the tree may find callees
    struct map edges;      // a set, of the probes' ids with the caller's in the upper half
    size_t collectible_searches;
    uint64_t tree_hash; // as last written
};

struct probe_set *probe_set_new(uint64_t id, const struct message_probe *request);
void probe_set_free(struct probe_set *set);

bool probe_set_is_full(const struct probe_set *set);
bool probe_set_has_generic(const struct probe_set *set);
// `is_new` says that the method's module has only just been loaded.
void probe_set_add(struct probe_set *set, struct probe *probe, bool is_new);
// The first fills in a search for the callees of the set's tree, and the second adds what that
// found. It returns whether it added a probe outside `new_module`, which may be NULL.
void probe_set_prepare_tree_search(const struct probe_set *set, struct tree_search *search);
bool probe_set_add_callees(struct probe_set *set, const struct tree_search *search,
                           const struct module *new_module);

// The first makes the set a user of its probes, also of those added later. The second ends that.
void probe_set_place(struct probe_set *set);
void probe_set_withdraw(struct probe_set *set);
// Gives up the probes that the runtime has not been asked for yet, and marks them as refused.
void probe_set_drop_unplaced(struct probe_set *set);

// The first appends a struct copy_search for each probe that earlier code could have inlined. The
// second takes over what one of them found.
void probe_set_list_searches(const struct probe_set *set, struct buffer *searches);
void probe_set_take_search(struct probe_set *set, struct copy_search *search);

// Finds the inliners that could not be found while their module was loading.
void probe_set_follow_loads(struct probe_set *set, uint64_t now);

enum probe_writing {
    WRITE_CHANGES,
    WRITE_ALL,
    WRITE_FINAL
};

// Writes some of the probes that follow `*last`, or the first ones if that is NULL, and moves it
// on. False when none is left. Between the calls, other threads may add to the set.
bool probe_set_write_some(struct probe_set *set, enum probe_writing writing, struct member **last);
// Writes the set's own record, which must follow those of its probes.
void probe_set_write_phase(const struct probe_set *set, enum probe_set_phase phase);
