// The checks that `doctor` makes when it is given no process. They load the agent library and read
// the environment, so only the main thread may run them.
#pragma once

#include "cli/obstacles/obstacles_survey.h"

// Adds checks of the installation, and of the environment that `run` would hand to a program.
void doctor_check_setup(struct checks *checks);
