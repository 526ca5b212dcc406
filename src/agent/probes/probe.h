// The table of probes. There is one probe for each method definition, shared by every set that
// wants it. Probes are never freed, because rewritten IL holds their addresses.
//
// Any thread may call these. They change only what is wanted; rejit.h makes the requests to the
// runtime.
#pragma once

#include "agent/calls/call_tree.h"
#include "agent/probes/probe_figures.h"
#include "agent/probes/probe_plan.h"

// Each level does all that the ones below it do.
enum probe_level {
    LEVEL_OFF,
    LEVEL_CALLEE, // it does only what a tree needs
    LEVEL_COUNT,
    LEVEL_TIME,
    LEVEL_SLOW_CALLS,
    LEVEL_LIMIT
};

struct probe_failure {
    enum probe_cause cause;
    hresult status;
    char detail[240];
};

struct probe {
    uint64_t id;
    const struct module *module; // NULL if refused, for then the module may unload
    uint32_t token;
    struct probe_plan plan;
    struct span name, signature, assembly;
    struct figures *figures; // from its first use on
    atomic_uint_fast64_t slow_floor_ns;
    atomic_int level;          // the level that the runtime was asked for
    struct tree_method tree;   // its role is set before its tree's set becomes a user
    atomic_bool has_tree_code; // the runtime was asked for code that serves a tree
    atomic_bool is_in_generated_code;
    atomic_uint retries;
    atomic_bool has_code;         // the runtime has fetched its IL since it was last removed
    atomic_bool is_in_new_module; // it was placed as its module loaded, before any of it ran
    atomic_bool counts_in_place;  // it recurses deeply, so whatever its level it only counts
    atomic_bool has_gone_deep;    // at any time
    atomic_bool was_patched;      // by another library, while it was in place

    // The rest is under the table's lock.
    unsigned users[LEVEL_LIMIT];
    struct probe_failure failure;
    bool wants_retry;
    bool is_queued;
    struct probe *next_queued;
};

// Finds or makes the method's probe, copying the text. NULL when memory runs out.
struct probe *probe_get(const struct module *module, uint32_t token, struct span name,
                        struct span signature);
// 0 if there is none.
uint64_t probe_id_of(const struct module *module, uint32_t token);
// The probe that rewrites this method, as its own or as its MoveNext. The ids may be anything.
struct probe *probe_find(module_id module, uint32_t token);
bool probe_is_in_use(const struct probe *probe);

// False when memory runs out. `has_history` says that the figures hold other users' calls.
bool probe_add_user(struct probe *probe, enum probe_level level, bool *has_history);
void probe_remove_user(struct probe *probe, enum probe_level level);

// Notes why the probe failed. It is then taken out, until all its users have left.
void probe_fail(struct probe *probe, enum probe_cause cause, hresult status, const char *detail);
// The same for a probe that the caller takes out itself, or has not put in.
void probe_drop(struct probe *probe, enum probe_cause cause);
// Queues another attempt, after a status that may pass. False if there have been enough.
bool probe_retry(struct probe *probe);
// Repeats the request to the runtime, and with it the search for inliners.
void probe_request_again(struct probe *probe);
struct probe_failure probe_failure(const struct probe *probe);

// What the runtime must be asked for, to bring a probe to the level that its users want.
struct probe_change {
    struct probe *probe;
    struct method_ref methods[2];
    size_t count;    // 0 if there turned out to be nothing to do
    bool is_rewrite; // or else the methods are to be restored
    bool is_first;   // the probe was not in place
};

// Takes the probe that has waited longest, of `module` unless that is NULL, and sets its level.
bool probes_take_change(const struct module *module, struct probe_change *change);
size_t probes_count_changes(void);
// Whether any probe has a user and has not failed.
bool probes_are_wanted(void);

// Whether `is_in_generated_code` may be missing from a probe, for lack of room to remember it.
bool probes_have_forgotten_inlinees(void);
// From the JIT's question whether it may inline the method.
bool probes_forbid_inlining(module_id module, uint32_t token, bool caller_is_generated);
