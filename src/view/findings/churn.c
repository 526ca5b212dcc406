// The wording of churn: the same code is compiled, freed and compiled again.
#include "view/findings/population.h"
#include "view/units.h"

#include <inttypes.h>

enum {
    NOTABLE_BYTES = 1000
};

static void append_evidence(const struct site_row *row, struct buffer *out)
{
    const struct creator_stats *stats = &row->stats;
    const struct verdict *verdict = &row->verdict;
    if (verdict->reason == REASON_REPEATS_MORE) {
        buffer_printf(out, "the same body is compiled %s times, where A compiles it ",
                      units_count(verdict->made).text);
        if (verdict->survivors == 1)
            buffer_append_text(out, "once");
        else
            buffer_printf(out, "%s times", units_count(verdict->survivors).text);
        return;
    }
    population_append_made(row, out);
    buffer_printf(out, ", %s of JIT", units_duration(stats->jit_ns).text);
    if (verdict->reason == REASON_STUCK) {
        buffer_append_text(out,
                           "; nothing can be freed, because the finalizer thread is stuck in ");
        buffer_append_span(out, row->stuck_finalizer);
    } else if (verdict->reason == REASON_EVICTS) {
        buffer_append_text(out, "; older ones go as these come, so a bounded cache holds them");
    } else {
        buffer_printf(out, ", %s %s",
                      verdict->live ? units_count(verdict->made - verdict->live).text : "all",
                      verdict->is_from_heap ? "dropped" : "freed");
    }
    if (verdict->subject != SUBJECT_METHODS)
        return;
    population_append_variety(row, out);
    if (site_row_can_show(row, stats->largest.id) && site_row_can_show(row, stats->slowest.id) &&
        (stats->largest.amount >= NOTABLE_BYTES || (stats->bodies.count > 1 && !stats->pattern[0])))
        buffer_printf(out, "; the largest is id %" PRIu64 " (%s), the slowest id %" PRIu64 " (%s)",
                      recording_id(&row->process, stats->largest.id),
                      units_bytes(stats->largest.amount).text,
                      recording_id(&row->process, stats->slowest.id),
                      units_duration(stats->slowest.amount).text);
    if (stats->simultaneous)
        buffer_printf(out, "; %s compiled while another thread compiled the same body",
                      units_count(stats->simultaneous).text);
}

const struct finding_wording churn_wording = {
    .label = "CHURN",
    .size = population_size,
    .evidence = append_evidence,
    .advice = population_append_remedy,
};
