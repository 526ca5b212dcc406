// The report, for the commands that end by printing one.
#pragma once

#include "analysis/common/selection.h"

#include <stddef.h>
#include <stdio.h>

struct report_request {
    bool json;
    const char *html; // the file for the page, which replaces the text; or NULL
    bool with_strings;
    // What the recording itself cannot tell. With either, or with `even_if_empty`, a recording
    // that is gone or holds nothing gives a report of zeros, not an error.
    const char *const *extra_warnings;
    size_t extra_warning_count;
    uint64_t lost_at_least;
    bool even_if_empty;
    struct selection selection;
    unsigned fail_on; // the KIND_BIT of each kind of finding that gives EXIT_CHECK_FAILED
};

// Prints the report on `out`: as JSON it is one line, with `recording` and `warnings` in it.
// Errors, and the warnings of a text report, go to standard error. Returns an exit code.
int report_print(const char *recording, const struct report_request *request, FILE *out);
