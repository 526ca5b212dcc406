// The checks behind `doctor`, `ps` and obstacles_check. This header includes all their parts.
//
// Each obstacles_survey_* function adds its result to the caller's list, and one that returns a
// bool returns false if that result is a problem. No check connects to the target. Some act as the
// target's user for a moment, which affects every thread (see target_impersonate).
#pragma once

#include "cli/obstacles/agent_presence.h"
#include "cli/obstacles/checks.h"
#include "cli/obstacles/obstacles_files.h"
#include "cli/obstacles/obstacles_process.h"
#include "cli/obstacles/obstacles_variables.h"

// Runs the checks that matter for an attach, except those that an earlier problem makes
// meaningless.
void obstacles_survey(const struct target *target, struct checks *checks);
