// The wording of compilations that failed.
#include "view/findings/wording.h"
#include "view/units.h"

static struct finding_size size_of(const struct site_row *row)
{
    return (struct finding_size){row->stats.failed, 0, "compilations"};
}

static void append_evidence(const struct site_row *row, struct buffer *out)
{
    uint64_t failed = row->stats.failed;
    if (!row->stats.first_failed) {
        buffer_printf(out, "%s compilation%s failed, among the rows that were dropped",
                      units_count(failed).text, units_plural(failed));
        return;
    }
    if (failed > 1)
        buffer_printf(out, "%s compilations failed. First, ", units_count(failed).text);
    buffer_append_span(out, row->failed_name.size ? row->failed_name : span_of("a method"));
    buffer_append_text(out, row->diagnosis.found ? " was rejected" : " did not compile");
    if (row->diagnosis.found)
        buffer_printf(out, " (%s)", row->diagnosis.rule);
    if (row->diagnosis.message[0])
        buffer_printf(out, ": %s", row->diagnosis.message);
    if (out->size && out->data[out->size - 1] == '.')
        buffer_truncate(out, out->size - 1);
}

static const char *advice_for(const struct site_row *row)
{
    enum generator generator = row->origin.generator;
    if (!row->stats.first_failed)
        return "To see why, read the exception that the call threw, or record again with a larger "
               "--max-size.";
    if (!row->diagnosis.found)
        return "Read the exception that the call threw: a type, member or assembly that fails to "
               "load also fails a compilation.";
    if (generator == GENERATOR_EMIT)
        return "Mend the code that emits this IL. Calling the method throws.";
    return "Update the library, compiler or IL weaver that wrote this IL, or send its authors the "
           "listing.";
}

static void append_advice(const struct site_row *row, struct buffer *out)
{
    buffer_append_text(out, advice_for(row));
}

const struct finding_wording failed_wording = {
    .label = "FAILED",
    .size = size_of,
    .evidence = append_evidence,
    .advice = append_advice,
};
