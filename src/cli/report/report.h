// The report, for `report` itself and for the commands that end by printing one. It borrows the
// request's strings for the length of the call, and runs on the main thread.
#pragma once

#include "analysis/common/selection.h"

#include <stddef.h>
#include <stdio.h>

struct report_request {
    bool json;
    bool shows_all;
    const char *html; // the file for the page, which replaces the text; or NULL
    bool with_strings;
    // Warnings and losses that the caller knows of, but the recording does not hold. If there are
    // any, or with `even_if_empty`, a missing or empty recording gives a report of zeros instead of
    // an error.
    const char *const *extra_warnings;
    size_t extra_warning_count;
    uint64_t lost_at_least;
    bool even_if_empty;
    struct selection selection;
    unsigned fail_on; // the KIND_BIT of each kind of finding that gives EXIT_CHECK_FAILED
    bool allows_gaps; // `fail_on` may pass although records are missing
};

// Prints the report on `out`: as JSON it is one line, with `recording` and `warnings` in it.
// Errors, and the warnings of a text report, go to standard error. Returns an exit code.
int report_print(const char *recording, const struct report_request *request, FILE *out);
