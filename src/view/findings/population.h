// The wording that leak, churn and growth share. All three are verdicts on the population of
// methods or assemblies that a site makes. The text that is appended is not yet escaped.
#pragma once

#include "view/findings/wording.h"

struct finding_size population_size(const struct site_row *row);
// Appends what was made, such as "1,000 expression trees compiled".
void population_append_made(const struct site_row *row, struct buffer *out);
// Appends how much the methods differ, such as "; all have one body", or nothing.
void population_append_variety(const struct site_row *row, struct buffer *out);
// Appends how to stop making the same code again: the library's own remedy, if it has one.
void population_append_remedy(const struct site_row *row, struct buffer *out);
