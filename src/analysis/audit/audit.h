// The inventory of code that came from no file: the distinct facts of one or more recordings.
#pragma once

#include "analysis/audit/audit_fact.h"
#include "analysis/audit/audit_gaps.h"
#include "analysis/read/pass.h"
#include "base/map.h"

#define RULE_NONE RULE_COUNT

// A site and a generator.
struct audit_group {
    struct audit_fact fact;   // of kind FACT_GENERATES, with the site as it was seen
    struct audit_fact stable; // the same, as a baseline knows it
    struct span file;
    uint64_t line;
    uint64_t key;
    uint64_t dynamic_methods;
    uint64_t assembly_methods; // compiled from emitted assemblies and those loaded from bytes
    uint64_t emitted_assemblies;
    uint64_t stubs;
    struct audit_entry *entries;
};

struct audit_entry {
    struct audit_entry *next; // in its group
    const struct audit_group *group;
    struct audit_fact fact;
    enum audit_rule rule; // the built-in one that flags it, or RULE_NONE
    struct span method;   // the first generated method that showed it
    struct span detail;   // the subject as it was first seen
    uint64_t size;        // of FACT_BYTES
    uint64_t count;
    // A declared P/Invoke. Whether and where it gets a stub is up to the runtime, so no baseline
    // holds it.
    bool is_incidental;
};

// Zeroed memory is an empty audit.
struct audit {
    struct buffer groups;  // pointers
    struct buffer entries; // pointers, in the order of finding
    struct audit_gaps gaps;
    struct map groups_by_key;
    struct map entries_by_key;
    struct map bodies;          // group and body -> where its entries start in `body_entries`
    struct buffer body_entries; // runs of pointers, each ended by NULL
    struct arena arena;
    bool out_of_memory;
};

void audit_free(struct audit *audit);

// These two find or add, copy the texts, and give NULL when memory runs out.
struct audit_group *audit_group_add(struct audit *audit, const struct audit_group *wanted);
// Takes the kind, subject and hash from `wanted->fact`, and leaves the count alone.
struct audit_entry *audit_entry_add(struct audit *audit, struct audit_group *group,
                                    const struct audit_entry *wanted);

// Orders the groups and each one's entries by name.
void audit_sort(struct audit *audit);

uint64_t audit_fact_key(const struct audit_fact *fact);
// The entry's fact as a baseline knows it.
struct audit_fact audit_entry_stable(const struct audit_entry *entry);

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
