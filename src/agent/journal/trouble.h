// Tells `jitledger run` what cannot be written into the recording.
#pragma once

#include "control/launch.h"

#include <stdbool.h>

void trouble_init(void);
// Never waits. False if the listener is there but busy, so that it is worth another try.
bool trouble_send(struct trouble_message message);
