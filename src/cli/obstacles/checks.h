// The list of results that `doctor` prints: for each check its name, status, cause and remedy.
//
// The list copies its texts, except for the names, which must be constants. It is not thread-safe.
#pragma once

#include "base/error.h"

#include <stddef.h>

enum check_status {
    CHECK_OK,
    CHECK_WARNING,
    CHECK_PROBLEM
};

struct check {
    const char *name;
    enum check_status status;
    char cause[1024]; // a clause about the process: "it is stopped"
    char remedy[768]; // sentences; "" if all is well
};

enum {
    MOST_CHECKS = 16
};

// Zeroed memory is an empty list.
struct checks {
    struct check items[MOST_CHECKS];
    size_t count;
};

// checks_add appends a result, and checks_advise gives the latest result its remedy. Both return
// false if that result is a problem.
__attribute__((format(printf, 4, 5))) bool checks_add(struct checks *checks, const char *name,
                                                      enum check_status status, const char *cause,
                                                      ...);
__attribute__((format(printf, 2, 3))) bool checks_advise(struct checks *checks, const char *remedy,
                                                         ...);
// Adds a problem from an error, whose first line is the cause and whose other lines are the remedy.
void checks_add_error(struct checks *checks, const char *name, const struct error *error);
// Returns NULL if there is no problem.
const struct check *checks_first_problem(const struct checks *checks);
