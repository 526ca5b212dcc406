// Where the sampled processes spent their processor time. Each sample is charged to the code that
// lay at its address at its time. The profile owns all that it points to.
#pragma once

#include "analysis/read/pass.h"

// What a frame ran: a method, all dynamic methods of one site, a library, or unknown code.
struct cpu_code {
    const struct recorded_process *process; // it lasts as long as the profile, and has no folder
    struct source_frame frame;              // a name in brackets is not a method's
    bool is_generated;
    bool has_site;
    struct origin origin;
    uint64_t self_ns;
};

// One path of calls. Its caller comes before it in the list.
struct cpu_node {
    uint32_t caller; // an index plus one, or 0
    uint32_t code;   // an index
    uint64_t self_ns;
};

// Zeroed memory is empty.
struct cpu_profile {
    struct buffer codes, nodes;
    struct buffer sampled; // the uint64_t ordinal of each process that has samples
    uint64_t samples, lost, total_ns;
    uint64_t longest_interval_ns;
    struct arena arena;
};

// Reads nothing if no selected process was sampled. Warnings go to the survey. Fails only for lack
// of memory.
bool cpu_profile_read(struct cpu_profile *profile, const struct recording *recording,
                      const struct selection *selection, struct survey *survey,
                      struct error *error);
void cpu_profile_free(struct cpu_profile *profile);

static inline size_t cpu_profile_code_count(const struct cpu_profile *profile)
{
    return profile->codes.size / sizeof(struct cpu_code);
}

static inline struct cpu_code *cpu_profile_code(const struct cpu_profile *profile, size_t index)
{
    return (struct cpu_code *)profile->codes.data + index;
}

static inline size_t cpu_profile_node_count(const struct cpu_profile *profile)
{
    return profile->nodes.size / sizeof(struct cpu_node);
}

static inline struct cpu_node *cpu_profile_node(const struct cpu_profile *profile, size_t index)
{
    return (struct cpu_node *)profile->nodes.data + index;
}

// Fills `order` with the indexes of the codes that have the most time of their own. Returns how
// many.
size_t cpu_profile_busiest(const struct cpu_profile *profile, size_t *order, size_t most);
