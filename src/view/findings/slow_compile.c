// The wording of a method, or a few of one site, that took long to compile.
#include "view/findings/wording.h"
#include "view/units.h"

enum {
    NOTABLE_BYTES = 50000000
};

static struct finding_size size_of(const struct site_row *row)
{
    return (struct finding_size){row->slow.count, row->slow.count, "compilations"};
}

static void append_evidence(const struct site_row *row, struct buffer *out)
{
    const struct hard_method *method = &row->slow;
    buffer_append_span(out, method->name);
    buffer_printf(out,
                  method->is_unfinished
                      ? ", with %s of IL, had been compiling for %s when the records end"
                      : ", with %s of IL, took %s to compile",
                  units_bytes(method->il_bytes).text, units_duration(method->jit_ns).text);
    if (method->is_in_background)
        buffer_append_text(out, ", in the background, where all other optimising waits for it");
    if (method->memory_bytes >= NOTABLE_BYTES)
        buffer_printf(out, "; the process grew by %s meanwhile",
                      units_bytes(method->memory_bytes).text);
    if (method->count > 1)
        buffer_printf(out, "; %s slow compilations took %s in all", units_count(method->count).text,
                      units_duration(method->sum_ns).text);
}

static void append_advice(const struct site_row *row, struct buffer *out)
{
    if (row->is_of_plain_method && row->has_site)
        buffer_append_text(out,
                           "Split it into smaller methods, or move its data into a table. If it "
                           "runs once, precompile it with -p:PublishReadyToRun=true.");
    else if (row->origin.generator == GENERATOR_REGEX)
        buffer_append_text(out, "Split the pattern, drop RegexOptions.Compiled, or precompile it "
                                "with [GeneratedRegex] and ReadyToRun.");
    else
        buffer_append_text(out,
                           "The JIT's time grows faster than a method's size. Generate several "
                           "small methods, and store values in locals before a branch. If it "
                           "runs seldom, interpret it.");
}

const struct finding_wording slow_compile_wording = {
    .label = "HEAVY",
    .size = size_of,
    .evidence = append_evidence,
    .advice = append_advice,
};
