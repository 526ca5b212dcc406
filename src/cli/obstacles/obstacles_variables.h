// Checks the environment that a process was started with.
//
// obstacles_survey.h has the rules that all checks follow.
#pragma once

#include "cli/obstacles/checks.h"
#include "diagnostics/target.h"

bool obstacles_survey_switches(const struct target *target, struct checks *checks);
void obstacles_survey_slot(const struct target *target, struct checks *checks);
// Explains why a process that has the variables of `run` or `env` is not being recorded. Such a
// problem does not hinder an attach, so this is no part of obstacles_survey.
void obstacles_survey_launch(const struct target *target, struct checks *checks);

// The path of the main profiler that the target's variables name and turn on. It is NULL if there
// is none, or if that profiler is the agent. The text belongs to the target.
const char *obstacles_other_profiler(const struct target *target);

#define KEEP_PROFILER_ADVICE                                                                    \
    "To allow the profiler and keep the rest off, set DOTNET_EnableDiagnostics_IPC=0 and "      \
    "DOTNET_EnableDiagnostics_Debugger=0 in its place, and record from launch with 'jitledger " \
    "run' or 'jitledger env'."
#define BESIDE_PROFILER_ADVICE                                                                   \
    "jitledger records beside it, with exact accounts and the stack at JIT time. Off are: true " \
    "creators, resolved tokens in dynamic IL, and regex patterns. For those, record an "         \
    "instance without that profiler."
