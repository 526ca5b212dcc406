// The wording of pinned pages: a few long-lived methods keep pages of code that are mostly free.
#include "view/findings/wording.h"
#include "view/units.h"

static struct finding_size size_of(const struct site_row *row)
{
    const struct population *methods = &row->stats.methods;
    return (struct finding_size){methods->made, population_live(methods), "methods"};
}

static void append_evidence(const struct site_row *row, struct buffer *out)
{
    const struct pinning *pinning = &row->pinning;
    buffer_printf(out,
                  "%s long-lived methods with %s of code pin %s pages (%s), in which %s other "
                  "methods were freed",
                  units_count(pinning->survivors).text, units_bytes(pinning->live_bytes).text,
                  units_count(pinning->pages).text,
                  units_bytes(pinning->pages * row->page_bytes).text,
                  units_count(pinning->freed).text);
}

static void append_advice(UNUSED const struct site_row *row, struct buffer *out)
{
    buffer_append_text(out, "Compile the long-lived methods together, such as at start-up, or stop "
                            "making the short-lived ones between them.");
}

const struct finding_wording pinned_wording = {
    .label = "PINNED",
    .size = size_of,
    .evidence = append_evidence,
    .advice = append_advice,
};
