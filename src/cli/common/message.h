// The CLI's exit codes, and its messages on standard error. A message is printed as
// "jitledger: MESSAGE", with every control character but the newline escaped. Any thread may print.
#pragma once

#include <stdbool.h>

enum {
    EXIT_DONE = 0,
    EXIT_CHECK_FAILED = 1,
    EXIT_TROUBLE = 2
};

__attribute__((format(printf, 1, 2))) void cli_warn(const char *format, ...);
// Prints the message and returns EXIT_TROUBLE, for a function that returns an exit code.
__attribute__((format(printf, 1, 2))) int cli_fail(const char *format, ...);
// Prints the message and returns false, for a function that returns whether it succeeded.
__attribute__((format(printf, 1, 2))) bool cli_refuse(const char *format, ...);
