// What a command declares about itself, and the one parser of its command line. A command's file
// defines `const struct command command_NAME`, and has a row in cli/command_list.c. The parser uses
// getopt's global state, so only the main thread may call it.
#pragma once

#include "cli/common/message.h"
#include "cli/common/option_table.h"

// What an argument is, so that it can be completed.
enum cli_argument {
    CLI_ARGUMENT_NONE,
    CLI_ARGUMENT_TEXT,
    CLI_ARGUMENT_FILE,
    CLI_ARGUMENT_RECORDING,
    CLI_ARGUMENT_PROCESS,
    CLI_ARGUMENT_CHOICE,  // one of the command's `argument_choices`
    CLI_ARGUMENT_PROGRAM, // another program's command line, so our options end where it starts
};

enum {
    MOST_ARGUMENT_KINDS = 2
};

// One run of a command. The strings lie in the process's argv.
struct invocation {
    const struct command *command;
    const struct command *const *all_commands; // ends with NULL
    int argc;
    char **argv; // argv[0] is the command's name

    // command_parse fills these.
    char **arguments; // the words that are not options; ends with NULL
    size_t argument_count;
    int exit_code;
};

struct command {
    const char *name;
    const char *summary; // one line, for the list of commands
    int (*main)(struct invocation *call);

    const struct option_row *options; // ends with a zeroed row; -h and --help need no row
    enum cli_argument arguments[MOST_ARGUMENT_KINDS];
    bool repeats_last_argument;
    struct choices argument_choices;

    // The help has these parts in this order, with the options before the notes.
    const char *usage; // what follows "jitledger NAME"
    const char *description;
    void (*append_description)(struct buffer *out); // continues it with text from another table
    enum option_layout layout;
    const char *notes; // or NULL
    const char *examples;
};

// Stores the options in `request`, the struct that the command's rows name. Returns false if the
// command must end at once with call->exit_code, because the help or an error was printed.
bool command_parse(struct invocation *call, void *request);
// Prints the command's help on standard output, and returns an exit code.
int command_print_help(const struct command *command);
// `commands` ends with NULL. Returns NULL if none has that name.
const struct command *command_find(const struct command *const *commands, const char *name);
