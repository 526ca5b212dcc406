// An audit is the inventory of code that came from no file: the distinct facts (see audit_fact.h)
// of one or more recordings, grouped by site. audit_reducer fills it, and audit_judge judges it.
//
// The audit owns its groups, its entries and their texts, which keep their addresses until
// audit_free. A failed allocation sets `out_of_memory`.
#pragma once

#include "analysis/audit/audit_fact.h"
#include "analysis/audit/audit_gaps.h"
#include "analysis/read/pass.h"
#include "base/map.h"

#define RULE_NONE RULE_COUNT

// All that one generator made for one site.
struct audit_group {
    struct audit_fact fact; // of kind FACT_GENERATES, with the site as it was seen
    // The same fact in the form that is alike in every run, for baselines.
    struct audit_fact stable;
    struct source_frame place; // as in a violation
    uint64_t key;
    uint64_t dynamic_methods;
    uint64_t assembly_methods; // compiled from emitted assemblies and those loaded from bytes
    uint64_t emitted_assemblies;
    uint64_t stubs;
    struct audit_entry *entries;
};

// One distinct fact of a group, and how often it was seen.
struct audit_entry {
    struct audit_entry *next; // in its group
    const struct audit_group *group;
    struct audit_fact fact;
    enum audit_rule rule; // the built-in rule that flags the fact, or RULE_NONE
    struct span method;   // the first generated method that showed the fact
    struct span detail;   // the subject as it was first seen
    // For FACT_BYTES whose name has a GUID: the name without it. Such an assembly was compiled on
    // the spot, so its hash never comes again, and what its code calls must stand for it.
    struct span lasting_name;
    uint64_t size; // for FACT_BYTES, the size of the assembly
    uint64_t count;
    // The fact is a declared P/Invoke. The runtime decides whether and where that gets a stub,
    // which differs between runs, so baselines leave it out.
    bool is_incidental;
};

// A zeroed struct is an empty audit.
struct audit {
    struct buffer groups;  // pointers
    struct buffer entries; // pointers, in the order in which they were found
    struct audit_gaps gaps;
    struct map groups_by_key;
    struct map entries_by_key;
    // A cache for audit_calls.c, so that each distinct body is decoded once. It maps a group and a
    // body to the index in `body_entries` at which the body's callees start.
    struct map bodies;
    struct buffer body_entries; // lists of pointers to entries, each ended by NULL
    struct arena arena;
    bool out_of_memory;
};

void audit_free(struct audit *audit);

// Finds the group, or adds a copy of `wanted`. Returns NULL when memory runs out.
struct audit_group *audit_group_add(struct audit *audit, const struct audit_group *wanted);
// Finds the entry in the group, or adds a copy of `wanted`. Of `wanted->fact`, only the kind,
// subject and hash are used. The caller raises the count. Returns NULL when memory runs out.
struct audit_entry *audit_entry_add(struct audit *audit, struct audit_group *group,
                                    const struct audit_entry *wanted);

// Sorts the groups, and the entries of each group, by name.
void audit_sort(struct audit *audit);

uint64_t audit_fact_key(const struct audit_fact *fact);
// Returns the entry's fact with the stable form of its site, as a baseline holds it.
struct audit_fact audit_entry_stable(const struct audit_entry *entry);
// The same, with the name and hash of an assembly as they were.
struct audit_fact audit_entry_exact(const struct audit_entry *entry);

static inline size_t audit_group_count(const struct audit *audit)
{
    return audit->groups.size / sizeof(void *);
}

static inline struct audit_group *audit_group_at(const struct audit *audit, size_t index)
{
    return ((struct audit_group **)audit->groups.data)[index];
}

static inline size_t audit_entry_count(const struct audit *audit)
{
    return audit->entries.size / sizeof(void *);
}

static inline struct audit_entry *audit_entry_at(const struct audit *audit, size_t index)
{
    return ((struct audit_entry **)audit->entries.data)[index];
}
