#include "analysis/findings/kinds.h"

#define WORD(constant, name, word, traits) [constant] = (word),
const char *const finding_words[FINDING_KINDS] = {FINDING_KIND_ROWS(WORD)};

#define TRAITS(constant, name, word, traits) [constant] = (traits),
static const unsigned traits_of[FINDING_KINDS] = {FINDING_KIND_ROWS(TRAITS)};

unsigned finding_kinds_with(enum finding_trait trait)
{
    unsigned kinds = 0;
    for (enum finding_kind kind = 0; kind < FINDING_KINDS; kind++)
        if (traits_of[kind] & trait)
            kinds |= KIND_BIT(kind);
    return kinds;
}
