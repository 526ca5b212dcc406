// What every command shares.
#pragma once

enum {
    EXIT_DONE = 0,
    EXIT_CHECK_FAILED = 1,
    EXIT_TROUBLE = 2
};

struct command {
    const char *name;
    const char *summary;                // one line, for the list of commands
    const char *help;                   // usage, options and examples
    int (*main)(int argc, char **argv); // argv[0] is the command's name
};

extern const struct command command_attach, command_probe;
extern const struct command command_audit, command_export;
extern const struct command command_ps, command_doctor;
extern const struct command command_top, command_diff;
extern const struct command command_run, command_env, command_report, command_methods, command_show;

// Print "jitledger: MESSAGE" on standard error, with control characters but newline escaped.
// cli_fail returns EXIT_TROUBLE.
__attribute__((format(printf, 1, 2))) int cli_fail(const char *format, ...);
__attribute__((format(printf, 1, 2))) void cli_warn(const char *format, ...);

// Prints the command's help on standard output, and returns EXIT_DONE.
int command_help(const struct command *command);
// Explains why getopt_long returned '?' or ':' (start its option string with ':'), and returns
// EXIT_TROUBLE.
int command_bad_option(const struct command *command, int result, char **argv);
