// Tells `jitledger run`, over a datagram socket, what cannot be written into the recording: that
// records were lost, or that the agent could not start. Once it is set up, any thread may send.
#pragma once

#include "control/launch.h"

#include <stdbool.h>

// Reads the socket's name from the environment. Without one, nothing is sent.
void launcher_socket_init(void);
// It never waits. False if the message did not get through but another try may succeed.
bool launcher_socket_send(struct trouble_message message);
