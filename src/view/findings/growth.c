// The wording of growth: code piles up, but the evidence cannot tell whether that is a leak.
#include "base/clock.h"
#include "view/findings/population.h"
#include "view/units.h"

#define LEAST_RECORDING_NS (5 * NS_PER_SECOND)

static void append_evidence(const struct site_row *row, struct buffer *out)
{
    const struct verdict *verdict = &row->verdict;
    population_append_made(row, out);
    buffer_printf(out, ", %s of JIT, %s still live", units_duration(row->stats.jit_ns).text,
                  verdict->live == verdict->made ? "all" : units_count(verdict->live).text);
    if (verdict->subject == SUBJECT_METHODS)
        population_append_variety(row, out);
    if (verdict->reason == REASON_UNCLEAR_TREND)
        buffer_append_text(out, "; they are held, but the recording is too short to tell a leak "
                                "from a cache that is levelling off");
    else
        buffer_printf(out, "; %s to tell a leak from churn",
                      row->collections ? "too few full collections have run since"
                                       : "no full collection has run");
}

static void append_advice(const struct site_row *row, struct buffer *out)
{
    uint64_t wanted_ns = row->recorded_ns < UINT64_MAX / 3 ? row->recorded_ns * 3 : UINT64_MAX;
    struct figure longer =
        units_duration(wanted_ns > LEAST_RECORDING_NS ? wanted_ns : LEAST_RECORDING_NS);
    if (row->verdict.reason == REASON_UNCLEAR_TREND)
        buffer_printf(
            out,
            "Record for %s or more under steady load. A cache will level off, and a leak will not.",
            longer.text);
    else if (row->is_imported)
        buffer_append_text(out, "A trace forces no collection. Trace until the program has run "
                                "three full ones of its own, or use jitledger attach --gc.");
    else if (row->has_forced_collections)
        buffer_printf(out,
                      "They came after the last forced collections. Record for %s or more, with "
                      "the load going on.",
                      longer.text);
    else
        buffer_append_text(
            out,
            "Record for at least 3 s with --gc, which forces full collections, to learn which it "
            "is. With a large heap, --heap decides in fewer pauses.");
}

const struct finding_wording growth_wording = {
    .label = "GROWTH",
    .size = population_size,
    .evidence = append_evidence,
    .advice = append_advice,
};
