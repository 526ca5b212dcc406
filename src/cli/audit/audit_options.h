// What `audit` was asked to do.
#pragma once

#include "analysis/common/selection.h"

enum audit_format {
    AUDIT_TEXT,
    AUDIT_JSON,
    AUDIT_SARIF
};

struct audit_options {
    char **recordings;
    size_t recording_count;
    struct selection selection;
    const char *policy; // each of these four is NULL if it was not given
    const char *baseline;
    const char *output;
    const char *assemblies_folder;
    enum audit_format format;
    unsigned allowed_gaps;
    bool learn;
    bool follow;
    bool with_strings;
    bool help;
};

// Fills zeroed options. On failure it has printed why.
bool audit_options_parse(struct audit_options *options, int argc, char **argv);
