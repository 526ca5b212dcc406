// Writes the report as one HTML page that works offline.
#pragma once

#include "view/audience.h"
#include "view/report/report.h"

struct html_request {
    const struct report *report;
    const struct recording *recording; // the one that the report was made from
    enum audience audience;
    struct span selection_options; // the report's selection as options, for the page to state
};

// Reads the recording three more times, and appends the page. Fails only for lack of memory.
bool report_as_html(const struct html_request *request, struct buffer *out, struct error *error);
