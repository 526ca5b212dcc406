#include "analysis/audit/audit.h"

#include "base/hash.h"

#include <stdlib.h>

void audit_free(struct audit *audit)
{
    buffer_free(&audit->groups);
    buffer_free(&audit->entries);
    buffer_free(&audit->body_entries);
    map_free(&audit->groups_by_key);
    map_free(&audit->entries_by_key);
    map_free(&audit->bodies);
    arena_free(&audit->arena);
}

uint64_t audit_fact_key(const struct audit_fact *fact)
{
    const struct span parts[] = {fact->site, fact->module, fact->generator, fact->subject,
                                 fact->sha256};
    uint64_t key = fact->kind;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        key = hash_key(parts[i], key);
    return key;
}

struct audit_fact audit_entry_exact(const struct audit_entry *entry)
{
    struct audit_fact fact = entry->group->stable;
    fact.kind = entry->fact.kind;
    fact.subject = entry->fact.subject;
    fact.sha256 = entry->fact.sha256;
    return fact;
}

struct audit_fact audit_entry_stable(const struct audit_entry *entry)
{
    struct audit_fact fact = audit_entry_exact(entry);
    if (entry->lasting_name.size) {
        fact.subject = entry->lasting_name;
        fact.sha256 = span_of(HASH_THAT_VARIES);
    }
    return fact;
}

static void keep_copy(struct audit *audit, struct span *text)
{
    *text = arena_copy(&audit->arena, *text);
    audit->out_of_memory |= !text->data;
}

static void keep_site(struct audit *audit, struct audit_fact *fact)
{
    keep_copy(audit, &fact->site);
    keep_copy(audit, &fact->module);
    keep_copy(audit, &fact->generator);
}

// Allocates an item, and adds it to both the map and the list. Returns NULL when memory runs out.
static void *allocate_listed(struct audit *audit, struct map *map, uint64_t key,
                             struct buffer *list, size_t size)
{
    void *item = arena_allocate(&audit->arena, size);
    if (item)
        buffer_append(list, (const void *)&item, sizeof item);
    audit->out_of_memory |= !item || list->failed || !map_put(map, key, item);
    return audit->out_of_memory ? NULL : item;
}

struct audit_group *audit_group_add(struct audit *audit, const struct audit_group *wanted)
{
    uint64_t key = hash_pair(audit_fact_key(&wanted->fact), audit_fact_key(&wanted->stable));
    struct audit_group *group = map_get(&audit->groups_by_key, key);
    if (group)
        return group;
    group = allocate_listed(audit, &audit->groups_by_key, key, &audit->groups, sizeof *group);
    if (!group)
        return NULL;
    *group = *wanted;
    group->key = key;
    keep_site(audit, &group->fact);
    keep_site(audit, &group->stable);
    keep_copy(audit, &group->place.method);
    keep_copy(audit, &group->place.file);
    keep_copy(audit, &group->place.alternatives);
    return audit->out_of_memory ? NULL : group;
}

struct audit_entry *audit_entry_add(struct audit *audit, struct audit_group *group,
                                    const struct audit_entry *wanted)
{
    struct audit_fact fact = group->fact;
    fact.kind = wanted->fact.kind;
    fact.subject = wanted->fact.subject;
    fact.sha256 = wanted->fact.sha256;
    uint64_t key = hash_pair(group->key + wanted->is_incidental, audit_fact_key(&fact));
    struct audit_entry *entry = map_get(&audit->entries_by_key, key);
    if (entry)
        return entry;
    entry = allocate_listed(audit, &audit->entries_by_key, key, &audit->entries, sizeof *entry);
    if (!entry)
        return NULL;
    *entry = *wanted;
    entry->fact = fact;
    entry->group = group;
    entry->next = group->entries;
    group->entries = entry;
    keep_copy(audit, &entry->fact.subject);
    keep_copy(audit, &entry->fact.sha256);
    keep_copy(audit, &entry->lasting_name);
    keep_copy(audit, &entry->method);
    keep_copy(audit, &entry->detail);
    return audit->out_of_memory ? NULL : entry;
}

static int compare_facts(const struct audit_fact *a, const struct audit_fact *b)
{
    const struct span left[] = {a->site, a->module, a->generator, a->subject, a->sha256};
    const struct span right[] = {b->site, b->module, b->generator, b->subject, b->sha256};
    for (size_t i = 0; i < COUNT_OF(left); i++) {
        size_t common = left[i].size < right[i].size ? left[i].size : right[i].size;
        int order = common ? memcmp(left[i].data, right[i].data, common) : 0;
        if (order)
            return order;
        if (left[i].size != right[i].size)
            return left[i].size < right[i].size ? -1 : 1;
    }
    return (int)a->kind - (int)b->kind;
}

static int by_group(const void *left, const void *right)
{
    const struct audit_group *a = *(struct audit_group *const *)left;
    const struct audit_group *b = *(struct audit_group *const *)right;
    int order = compare_facts(&a->fact, &b->fact);
    return order ? order : compare_facts(&a->stable, &b->stable);
}

static int by_entry(const void *left, const void *right)
{
    return compare_facts(&(*(struct audit_entry *const *)left)->fact,
                         &(*(struct audit_entry *const *)right)->fact);
}

void audit_sort(struct audit *audit)
{
    if (audit->groups.size)
        qsort(audit->groups.data, audit_group_count(audit), sizeof(void *), by_group);
    if (audit->entries.size)
        qsort(audit->entries.data, audit_entry_count(audit), sizeof(void *), by_entry);
    for (size_t i = 0; i < audit_group_count(audit); i++)
        audit_group_at(audit, i)->entries = NULL;
    // Going backwards and adding at the front leaves each group's list in sorted order.
    for (size_t i = audit_entry_count(audit); i--;) {
        struct audit_entry *entry = audit_entry_at(audit, i);
        struct audit_group *group = map_get(&audit->groups_by_key, entry->group->key);
        entry->next = group->entries;
        group->entries = entry;
    }
}
