// Walks the heap at the end of a forced collection, while the program is still paused, and sends
// the graph of its objects to a command (record/walk_stream.h). Only the housekeeping thread calls
// this.
#pragma once

#include "agent/core/feature.h"
#include "os/own_socket.h"

extern const struct feature walk_feature;

// Takes the socket over. `force` must force a collection, or else return false; it is called only
// if the command is ready. Returns whether the command got a whole walk.
bool walk_heap(struct own_socket socket, bool (*force)(void));
