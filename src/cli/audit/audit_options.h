// The options of `audit`, and the check that they go together. Their strings point into argv.
#pragma once

#include "analysis/common/selection.h"
#include "cli/common/command.h"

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
};

extern const struct option_row audit_option_table[];

// Fills zeroed options. Returns false if the command must end at once with call->exit_code.
bool audit_options_parse(struct audit_options *options, struct invocation *call);
