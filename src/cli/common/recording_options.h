// The options of the commands that make a recording. They are used like those of
// cli/common/options.h. A function that fails has printed why.
#pragma once

#include "cli/common/option_values.h"
#include "control/switches.h"

// The member is a set of features that starts as DEFAULT_FEATURES. TAKE_SWITCH is for a command
// that lists a recording switch with a help of its own.
#define TAKE_SWITCH(type, member) \
    .take = option_take_switch, .offset = FIELD(type, member, uint64_t)

// clang-format off
// Every recording switch.
#define LAUNCH_SWITCH_OPTIONS(type, member) \
    {.generate = launch_switch_option, .offset = FIELD(type, member, uint64_t)}
// The recording switches that also work in a process that is already running.
#define ATTACH_SWITCH_OPTIONS(type, member) \
    {.generate = attach_switch_option, .offset = FIELD(type, member, uint64_t)}

#define NEW_FOLDER_OPTION(type, member)                \
    {"--output", "DIR", 'o', TAKE_TEXT(type, member), \
     .help = "a new or empty folder (default: jitledger-DATE-TIME)"}
#define MAX_SIZE_OPTION(type, member)                                                            \
    {"--max-size", "SIZE", .take = option_take_max_size, .offset = FIELD(type, member, uint64_t), \
     .help = "drop the oldest detail past this size (default 1G, least 1M);\n"                   \
             "totals and verdicts still cover the whole run"}
#define QUIET_OPTION(type, member) \
    {"--quiet", .letter = 'q', TAKE_FLAG(type, member), .help = "print no report, only warnings"}
// clang-format on

bool launch_switch_option(size_t index, struct option_row *row);
bool attach_switch_option(size_t index, struct option_row *row);
bool option_take_switch(const struct option_use *use);
bool option_take_max_size(const struct option_use *use);
