// Tells from outside whether the agent is at work in a process, without connecting to it. The
// target stays the caller's.
#pragma once

#include "diagnostics/target.h"

enum agent_presence {
    PRESENCE_NONE,
    PRESENCE_IDLE,
    PRESENCE_RECORDING
};

enum agent_presence obstacles_find_agent(const struct target *target);
