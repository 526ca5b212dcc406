// How one kind of finding reads. Each row of analysis/findings/kinds.h has a file here, which
// defines its NAME_wording. Writers do not call these functions: they use finding.h.
#pragma once

#include "analysis/findings/site_row.h"

struct finding_size {
    uint64_t count;
    uint64_t live;
    const char *unit;
};

// The row that these functions get is already cleared of what its audience may not see. They append
// text that is not yet escaped.
struct finding_wording {
    const char *label; // in capitals, at most FINDING_LABEL_WIDTH of them
    const char *title; // stands for the site, in a kind with FINDING_OF_PROCESS; otherwise NULL
    struct finding_size (*size)(const struct site_row *row);
    // A clause without a full stop, since the evidence of several kinds may be joined.
    void (*evidence)(const struct site_row *row, struct buffer *out);
    // Whole sentences.
    void (*advice)(const struct site_row *row, struct buffer *out);
};

enum {
    FINDING_LABEL_WIDTH = 6
};

#define DECLARE_WORDING(constant, name, word, traits) \
    extern const struct finding_wording name##_wording;
FINDING_KIND_ROWS(DECLARE_WORDING)
#undef DECLARE_WORDING
