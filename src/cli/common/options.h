// The options and arguments that several commands share. Each macro is one row for a command's
// table, and names the member of the command's request that receives the values. Stored text points
// into argv. A function that fails has printed why.
#pragma once

#include "analysis/common/selection.h"
#include "cli/common/command.h"
#include "cli/common/option_values.h"

// clang-format off
// --pid, --since, --until and --mine.
#define SELECTION_OPTIONS(type, member) \
    {.include = selection_options, .offset = FIELD(type, member, struct selection)}
// --mine, for a command that takes no other part of a selection but --process.
#define MINE_OPTION(type, member) \
    {.include = mine_option, .offset = FIELD(type, member, struct selection)}
#define PROCESS_OPTION(type, member) \
    {.include = process_option, .offset = FIELD(type, member, struct selection)}
#define ADVICE_OPTION \
    {"--advice", "FILE", .take = option_take_advice, .help = "add your own advice for libraries; repeatable"}
// clang-format on

// Adds the file to the global table of advice.
bool option_take_advice(const struct option_use *use);

extern const struct option_row selection_options[], mine_option[], process_option[];

// Appends the options that would make the selection, each after a space.
void options_append_selection(struct buffer *out, const struct selection *selection);

// The argument of a command that reads one recording, or NULL if there is not exactly one.
const char *options_recording(const struct invocation *call);
