#include "analysis/findings/ill_typed.h"

// A faulty generator may make any number of bodies, and a few show its fault.
enum {
    MOST_BODIES = 4096,
    MOST_EXAMPLES = 4 * MOST_BODIES
};

void ill_typed_methods_free(struct ill_typed_methods *methods)
{
    map_free(&methods->diagnoses);
    map_free(&methods->by_creator);
    arena_free(&methods->arena);
}

bool ill_typed_methods_check(struct ill_typed_methods *methods, const struct record_body *body)
{
    if (!body->descriptions.size || methods->diagnoses.count == MOST_BODIES ||
        map_find(&methods->diagnoses, body->hash))
        return true;
    struct diagnosis diagnosis = diagnosis_of_accepted(body);
    if (!diagnosis.found || diagnosis.is_harmless || !body->hash)
        return true;
    struct diagnosis *kept = arena_allocate(&methods->arena, sizeof *kept);
    if (kept)
        *kept = diagnosis;
    return kept && map_put(&methods->diagnoses, body->hash, kept);
}

bool ill_typed_methods_apply(struct ill_typed_methods *methods,
                             const struct record_compilation *compilation)
{
    const struct diagnosis *diagnosis = map_get(&methods->diagnoses, compilation->body);
    bool is_unfinished = compilation->status == STATUS_UNFINISHED;
    // Only a first compilation of generated code has a shape.
    bool is_first = compilation->status == STATUS_OK && compilation->shape;
    if (!diagnosis || !(is_first || is_unfinished) || !diagnosis_applies(diagnosis, compilation))
        return true;
    struct map_slot *slot = map_insert(&methods->by_creator, compilation->creator + 1);
    if (!slot || (!slot->pointer &&
                  !(slot->pointer = arena_allocate(&methods->arena, sizeof(struct ill_typed)))))
        return false;
    struct ill_typed *own = slot->pointer;
    own->count++;
    if (own->diagnosis && (own->diagnosis == diagnosis || methods->example_count >= MOST_EXAMPLES))
        return true;
    methods->example_count++;
    *own = (struct ill_typed){
        own->count, compilation->id,
        arena_copy(&methods->arena, compilation->name.size ? compilation->name : span_of("")),
        diagnosis, is_unfinished};
    return own->name.data;
}

void ill_typed_add(struct ill_typed *sum, const struct ill_typed_methods *methods, uint64_t creator)
{
    const struct ill_typed *part = map_get(&methods->by_creator, creator + 1);
    if (!part)
        return;
    uint64_t count = sum->count + part->count;
    if (part->id > sum->id)
        *sum = *part;
    sum->count = count;
}
