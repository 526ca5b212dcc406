// Builds the list of what a body's tokens stand for. The caller owns the list. Build it on the
// compiling thread as the compilation ends, while all that the method refers to is loaded.
#pragma once

#include "agent/runtime/dynamic_info.h"
#include "agent/runtime/modules.h"
#include "metadata/names.h"
#include "record/body_parts.h"

// Zeroed memory is an empty list.
struct token_list {
    struct buffer encoded;
    struct map meanings; // a hash for each token, plus 1
    uint64_t inlinees_hash;
    bool failed;
};

void token_list_free(struct token_list *list);
// A token_meaning, for il_identify.
uint64_t token_list_meaning(const void *list, uint32_t token);

// What the JIT resolved for a dynamic method. `naming` names its signatures.
void tokens_from_dynamic_info(struct token_list *list, const struct dynamic_info *info,
                              const struct naming *naming);
// Every token in the IL and the clauses of a method that has metadata.
void tokens_from_module(struct token_list *list, const struct module *module, struct span il,
                        struct span clauses);

// What a method calls that the JIT may have inlined into this body.
void tokens_from_inlinee(struct token_list *list, const struct module *module, uint32_t method);
