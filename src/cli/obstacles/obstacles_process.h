// Checks what a process is and who owns it: its user, state, runtime and platform.
//
// obstacles_survey.h has the rules that all checks follow.
#pragma once

#include "cli/obstacles/checks.h"
#include "diagnostics/target.h"

bool obstacles_survey_access(const struct target *target, struct checks *checks);
void obstacles_survey_state(const struct target *target, struct checks *checks);
bool obstacles_survey_runtime(const struct target *target, struct checks *checks);
void obstacles_survey_platform(const struct target *target, struct checks *checks);

#define SUSPENDED_ADVICE                                           \
    "Try again in a few seconds. Under DOTNET_DiagnosticPorts or " \
    "DOTNET_DefaultDiagnosticPortSuspend, it waits until a monitor resumes it."

// Such as "musl" and "x64". Both are "" if the process's libraries cannot be seen.
struct platform {
    const char *libc, *architecture;
};

struct platform obstacles_platform(const struct target *target);
// Its processor, as ELF numbers it.
unsigned obstacles_machine(const struct target *target);
