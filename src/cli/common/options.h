// Option values and arguments that the reading commands share. Each function that fails has
// printed why.
#pragma once

#include "analysis/common/selection.h"
#include "base/buffer.h"
#include "cli/common/command.h"

#include <getopt.h>

enum {
    OPTION_PID = 256,
    OPTION_SINCE,
    OPTION_UNTIL,
    OPTION_MINE,
    OPTION_PROCESS,
    OPTION_JSON,
    OPTION_FIRST_OWN // a command numbers its other options from here
};

// Rows for getopt_long, whose values options_select takes.
// clang-format off
#define SELECTION_OPTIONS                             \
    {"pid", required_argument, NULL, OPTION_PID},     \
    {"since", required_argument, NULL, OPTION_SINCE}, \
    {"until", required_argument, NULL, OPTION_UNTIL}, \
    {"mine", required_argument, NULL, OPTION_MINE}
#define PROCESS_OPTION {"process", required_argument, NULL, OPTION_PROCESS}
// clang-format on

#define SELECTION_HELP                                                                       \
    "  --pid N          only that process\n"                                                 \
    "  --since T        only from that time on, such as 500ms, 2s, 1.5m or 1h\n"             \
    "  --until T        only before that time; both count from the start of the recording\n" \
    "  --mine GLOB      count these assemblies as your own code, where sites lie; repeatable\n"

#define PROCESS_HELP \
    "  --process GLOB   only processes that started in such an assembly; repeatable\n"

#define MAX_SIZE_HELP                                                                          \
    "      --max-size SIZE    drop the oldest detail past this size (default 1G, least 1M);\n" \
    "                         totals and verdicts still cover the whole run\n"

// A whole number, at least `least`.
bool options_number(const char *option, const char *text, uint64_t least, uint64_t *number);
bool options_duration(const char *option, const char *text, uint64_t *ns);
// The value of --max-size, such as 64M, 1.5G or 500MiB, in any letter case. Units are powers of
// 1024.
bool options_max_size(const char *text, uint64_t *bytes);
// The index of the word, in any letter case.
bool options_choice(const char *option, const char *text, const char *const *words, size_t count,
                    size_t *index);

struct word {
    char text[64];
};

// Without the blanks around it, and cut short if it is too long to mean anything.
struct word options_word(const char *text, size_t size);
// Takes the first word of a list with commas. After the last one, `*list` is NULL.
struct word options_take_word(const char **list);

// Takes OPTION_PID, OPTION_SINCE, OPTION_UNTIL, OPTION_MINE or OPTION_PROCESS. `text` must outlast
// the selection.
bool options_select(int option, const char *text, struct selection *selection);
// Appends the options that would make the selection, each after a space.
void options_append_selection(struct buffer *out, const struct selection *selection);

// The one argument that is left after the options, or NULL.
const char *options_recording(const struct command *command, int argc, char **argv);
