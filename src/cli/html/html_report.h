// The report as one page that works offline.
#pragma once

#include "cli/report/report_forms.h"

// Reads the recording that the report was made of three more times, and appends the page. Fails
// only for lack of memory.
bool report_as_html(const struct report *report, const struct recording *recording,
                    bool with_strings, struct buffer *out, struct error *error);
