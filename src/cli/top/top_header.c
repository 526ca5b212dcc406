#include "cli/top/top_header.h"

#include "base/clock.h"
#include "cli/common/screen.h"
#include "cli/top/top_table.h"

#include <inttypes.h>

enum {
    WIDEST_NAME = 22,
    WIDEST_RUNTIME = 16
};

static void append_name(struct buffer *out, struct span name, size_t width)
{
    struct screen screen = {.text = *out};
    screen_name(&screen, name, width);
    *out = screen.text;
}

void top_header_process(const struct watch *watch, struct buffer *out)
{
    append_name(out, span_of(watch->target.name), WIDEST_NAME);
    buffer_printf(out, "   pid %d", (int)watch->target.pid);
    if (watch->follower.reader.summary->runtime.size) {
        buffer_append_text(out, "   .NET ");
        append_name(out, watch->follower.reader.summary->runtime, WIDEST_RUNTIME);
    }
    uint64_t seconds = watch_elapsed_ns(watch) / NS_PER_SECOND;
    buffer_printf(out, "   %" PRIu64 ":%02" PRIu64 ":%02" PRIu64, seconds / 3600, seconds / 60 % 60,
                  seconds % 60);
    const struct review *review = &watch->follower.review;
    if (review->phases.warmth == WARMTH_WARMING)
        buffer_printf(out, "   warming up (JIT %.0f%%)", 100 * review->background_share);
    else if (review->phases.warmth == WARMTH_WARM && review->phases.warm_up.busy_until_ns)
        buffer_append_text(out, "   warm-up is over");
}

void top_header_totals(const struct watch *watch, struct buffer *out)
{
    const struct review *review = &watch->follower.review;
    buffer_printf(out, "%s compiled (%s/s)   %s of JIT (%s/s)   %s of live code",
                  units_count(review->cost.compilations).text,
                  top_rate(review->pace.compilations).text,
                  units_duration(review->cost.jit_ns).text,
                  units_duration((uint64_t)review->pace.jit_ns).text,
                  units_bytes(review->live_code_bytes).text);
}

void top_header_memory(const struct watch *watch, struct buffer *out)
{
    const struct review *review = &watch->follower.review;
    const uint64_t *counts = review->collections.by_generation;
    uint64_t collections = counts[0] + counts[1] + counts[2];
    if (review->resident_bytes)
        buffer_printf(out, "%s resident   ", units_bytes(review->resident_bytes).text);
    buffer_printf(out, "%s collection%s (%s full)   %s generated method%s live",
                  units_count(collections).text, units_plural(collections),
                  units_count(counts[2]).text, units_count(review->live_methods).text,
                  units_plural(review->live_methods));
}
