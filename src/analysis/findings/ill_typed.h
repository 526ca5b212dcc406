// Notes the generated methods whose IL is ill-typed, although the JIT did not reject them.
#pragma once

#include "analysis/il/diagnosis.h"
#include "base/arena.h"
#include "base/map.h"

// Some methods of one creator or site, and a late one of them. `count` is 0 if there are none.
struct ill_typed {
    uint64_t count;
    uint64_t id;
    struct span name;
    const struct diagnosis *diagnosis;
    bool is_unfinished; // so it may have crashed the JIT
};

// Zeroed memory is empty. It owns the names and the diagnoses.
struct ill_typed_methods {
    struct map diagnoses;  // by the hash of the body
    struct map by_creator; // plus one
    struct arena arena;
    size_t example_count;
};

void ill_typed_methods_free(struct ill_typed_methods *methods);
// These two return false when memory runs out. A body comes before its compilations.
bool ill_typed_methods_check(struct ill_typed_methods *methods, const struct record_body *body);
bool ill_typed_methods_apply(struct ill_typed_methods *methods,
                             const struct record_compilation *compilation);

// Adds the creator's methods to the sum.
void ill_typed_add(struct ill_typed *sum, const struct ill_typed_methods *methods,
                   uint64_t creator);
