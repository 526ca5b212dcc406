#include "analysis/audit/baseline_facts.h"

#include "base/hash.h"

#include <ctype.h>
#include <stdlib.h>

struct baseline *baseline_new(void)
{
    return calloc(1, sizeof(struct baseline));
}

void baseline_free(struct baseline *baseline)
{
    if (!baseline)
        return;
    arena_free(&baseline->arena);
    map_free(&baseline->facts);
    free(baseline);
}

static int compare_text(struct span a, struct span b)
{
    for (size_t i = 0; i < a.size && i < b.size; i++)
        if (tolower(a.data[i]) != tolower(b.data[i]))
            return tolower(a.data[i]) - tolower(b.data[i]);
    return (a.size > b.size) - (a.size < b.size);
}

int baseline_compare(const struct audit_fact *a, const struct audit_fact *b)
{
    int order = compare_text(a->site, b->site);
    order = order ? order : compare_text(a->module, b->module);
    order = order ? order : compare_text(a->generator, b->generator);
    order = order ? order : (int)a->kind - (int)b->kind;
    order = order ? order : compare_text(a->subject, b->subject);
    return order ? order : compare_text(a->sha256, b->sha256);
}

static uint64_t hash_text(struct span text, uint64_t seed)
{
    uint8_t folded[256];
    for (size_t at = 0; at < text.size;) {
        size_t size = 0;
        while (size < sizeof folded && at < text.size)
            folded[size++] = (uint8_t)tolower(text.data[at++]);
        seed = hash_bytes((struct span){folded, size}, seed);
    }
    return seed;
}

// Returns the key under which the fact is stored, or else the free key where it belongs. Facts are
// compared in full, so that a collision of hashes cannot make a new fact pass as a known one.
static uint64_t key_of(const struct baseline *baseline, const struct audit_fact *fact)
{
    const struct span texts[] = {fact->site, fact->module, fact->generator, fact->subject,
                                 fact->sha256};
    uint64_t key = fact->kind;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        key = hash_text(texts[i], key);
    for (key |= 1;; key += 2) {
        const struct audit_fact *held = map_get(&baseline->facts, key);
        if (!held || baseline_compare(held, fact) == 0)
            return key;
    }
}

static struct audit_fact site_of(const struct audit_fact *fact)
{
    return (struct audit_fact){.kind = FACT_GENERATES,
                               .site = fact->site,
                               .module = fact->module,
                               .generator = fact->generator};
}

static const struct audit_fact *find(const struct baseline *baseline, const struct audit_fact *fact)
{
    return map_get(&baseline->facts, key_of(baseline, fact));
}

enum baseline_match baseline_has(const struct baseline *baseline, const struct audit_fact *fact)
{
    if (find(baseline, fact))
        return BASELINE_KNOWN;
    struct audit_fact site = site_of(fact);
    return find(baseline, &site) ? BASELINE_NEW_FACT : BASELINE_NEW_SITE;
}

static bool copy_text(struct baseline *baseline, struct span *text)
{
    *text = arena_copy(&baseline->arena, *text);
    return text->data != NULL;
}

static bool insert(struct baseline *baseline, const struct audit_fact *fact)
{
    struct audit_fact *copy = arena_allocate(&baseline->arena, sizeof *copy);
    if (!copy)
        return false;
    *copy = *fact;
    return map_put(&baseline->facts, key_of(baseline, copy), copy);
}

bool baseline_add(struct baseline *baseline, const struct audit_fact *fact)
{
    struct audit_fact copy = site_of(fact);
    const struct audit_fact *site = find(baseline, &copy);
    // The facts of one site share that site's copies of its texts.
    if (site)
        copy = *site;
    else if (!copy_text(baseline, &copy.site) || !copy_text(baseline, &copy.module) ||
             !copy_text(baseline, &copy.generator) || !insert(baseline, &copy))
        return false;
    if (fact->kind == FACT_GENERATES || find(baseline, fact))
        return true;
    copy.kind = fact->kind;
    copy.subject = fact->subject;
    copy.sha256 = fact->sha256;
    return copy_text(baseline, &copy.subject) && copy_text(baseline, &copy.sha256) &&
           insert(baseline, &copy);
}
