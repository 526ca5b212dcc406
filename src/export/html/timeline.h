// The page's timeline: far finer than the report's, so that it can be zoomed.
#pragma once

#include "export/html/page.h"

enum {
    CHART_BUCKETS = 4096
};

enum chart_series {
    SERIES_COMPILATIONS,
    SERIES_GENERATED_NS,
    SERIES_ORDINARY_NS,
    SERIES_LIVE_CHANGE, // in bytes of generated code
    SERIES_GEN0,        // the series of generations 1 and 2 follow it
    SERIES_COUNT = SERIES_GEN0 + 3
};

struct chart {
    const struct page *page;
    uint64_t start_ns, bucket_ns;
    // Changes can be negative, but are summed unsigned, so that no recording can overflow them.
    uint64_t (*buckets)[SERIES_COUNT];
    struct totals totals; // knows which frees are of selected compilations
    uint64_t process_live_bytes;
};

// False when memory runs out. The chart must be closed either way.
bool chart_open(struct chart *chart, const struct page *page);
void chart_close(struct chart *chart);
struct reducer chart_reducer(struct chart *chart);
json_t *chart_json(const struct chart *chart);
