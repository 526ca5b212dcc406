// The checks behind `doctor`, `ps` and obstacles_check. None connects to the target.
#pragma once

#include "diagnostics/target.h"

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

// These return false if they add a problem.
__attribute__((format(printf, 4, 5))) bool checks_add(struct checks *checks, const char *name,
                                                      enum check_status status, const char *cause,
                                                      ...);
__attribute__((format(printf, 2, 3))) bool checks_advise(struct checks *checks, const char *remedy,
                                                         ...);
// A problem, from a message whose first line is the cause.
void checks_add_error(struct checks *checks, const char *name, const struct error *error);
// NULL if there is none.
const struct check *checks_first_problem(const struct checks *checks);

// Leaves out the checks that an earlier problem makes meaningless.
void obstacles_survey(const struct target *target, struct checks *checks);

enum agent_presence {
    PRESENCE_NONE,
    PRESENCE_IDLE,
    PRESENCE_RECORDING
};

enum agent_presence obstacles_find_agent(const struct target *target);

// The parts of the survey.
bool obstacles_survey_access(const struct target *target, struct checks *checks);
void obstacles_survey_state(const struct target *target, struct checks *checks);
bool obstacles_survey_runtime(const struct target *target, struct checks *checks);
void obstacles_survey_platform(const struct target *target, struct checks *checks);
bool obstacles_survey_switches(const struct target *target, struct checks *checks);
void obstacles_survey_slot(const struct target *target, struct checks *checks);
bool obstacles_survey_temporary_folder(const struct target *target, struct checks *checks);
void obstacles_survey_socket(const struct target *target, struct checks *checks);
void obstacles_survey_staging(const struct target *target, struct checks *checks);
// For a process started with the variables of `run` or `env`; these do not hinder an attach.
void obstacles_survey_launch(const struct target *target, struct checks *checks);

// Why the target cannot use a path, as in "is read-only", or NULL if it can.
const char *obstacles_folder_fault(const struct target *target, const char *path, bool holds_code);
const char *obstacles_library_fault(const struct target *target, const char *path);
// The library that its variables name as the main profiler, if they turn that on and it is not
// ours.
const char *obstacles_other_profiler(const struct target *target);

#define KEEP_PROFILER_ADVICE                                                                    \
    "To allow the profiler and keep the rest off, set DOTNET_EnableDiagnostics_IPC=0 and "      \
    "DOTNET_EnableDiagnostics_Debugger=0 in its place, and record from launch with 'jitledger " \
    "run' or 'jitledger env'."
#define SUSPENDED_ADVICE                                           \
    "Try again in a few seconds. Under DOTNET_DiagnosticPorts or " \
    "DOTNET_DefaultDiagnosticPortSuspend, it waits until a monitor resumes it."
#define BESIDE_PROFILER_ADVICE                                                                   \
    "jitledger records beside it, with exact accounts and the stack at JIT time. Off are: true " \
    "creators, resolved tokens in dynamic IL, and regex patterns. For those, record an "         \
    "instance without that profiler."
