// A finding as one audience may see it, in figures and in words. Every output words a finding
// through these functions, and none needs to know the kinds.
//
// The texts are not yet escaped, and may come from the recorded program.
#pragma once

#include "view/audience.h"
#include "view/findings/wording.h"

// It borrows the texts of the row that it was made from.
struct finding {
    struct site_row row;
    struct span pattern; // of the regex that the site compiles; empty if none, or withheld
};

// `row` must have a finding. For a site that is divided among its callers, it is the gravest.
struct finding finding_of(const struct site_row *row, enum audience audience);

const struct finding_wording *finding_wording_of(enum finding_kind kind);
// Such as "LEAK". It is empty for FINDING_NONE.
const char *finding_label(enum finding_kind kind);
// What to head the finding with: the site's method, or else whatever can stand for it.
struct span finding_title(const struct site_row *row, enum audience audience);

// The size and the advice are those of the gravest kind. The evidence covers every kind that holds.
struct finding_size finding_size(const struct finding *finding);
void finding_append_evidence(const struct finding *finding, struct buffer *out);
void finding_append_advice(const struct finding *finding, struct buffer *out);
