// The wording of a method that the JIT did not optimise, or not as well as it can.
#include "view/findings/wording.h"
#include "view/remedies.h"
#include "view/units.h"

static struct finding_size size_of(const struct site_row *row)
{
    return (struct finding_size){row->unoptimized.count, row->unoptimized.count, "compilations"};
}

static void append_evidence(const struct site_row *row, struct buffer *out)
{
    const struct hard_method *method = &row->unoptimized;
    if (row->stats.pattern[0] && !row->stats.has_other_patterns)
        buffer_printf(out, "the regex %s", row->stats.pattern);
    else
        buffer_append_span(out, method->name);
    if (method->hindrance == HINDRANCE_TOO_LARGE)
        buffer_printf(out, ", with %s of IL,", units_bytes(method->il_bytes).text);
    buffer_printf(out, " %s", hindrance_cause(method->hindrance));
    if (method->count > 1 && !row->is_of_plain_method)
        buffer_printf(out, ", like %s more", units_count(method->count - 1).text);
}

static void append_advice(const struct site_row *row, struct buffer *out)
{
    if (row->origin.generator == GENERATOR_REGEX || row->stats.pattern[0])
        buffer_append_text(out,
                           "Split the pattern into several, or drop RegexOptions.Compiled. For "
                           "a list of words, use a HashSet or SearchValues.");
    else
        buffer_append_text(out, hindrance_remedy(row->unoptimized.hindrance));
}

const struct finding_wording unoptimized_wording = {
    .label = "UNOPT",
    .size = size_of,
    .evidence = append_evidence,
    .advice = append_advice,
};
