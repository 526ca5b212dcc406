// What `doctor` checks when it has no target.
#pragma once

#include "cli/obstacles/obstacles_survey.h"

// The installation, and the environment that `run` would hand to a program.
void doctor_check_setup(struct checks *checks);
