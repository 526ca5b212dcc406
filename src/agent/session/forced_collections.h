// Decides when the agent forces full collections. Each stops the program, for seconds if its heap
// is large. So after a session's first they get a tenth of the time at most, and none comes while
// the program is in a no-GC region. Only the housekeeping thread calls this.
#pragma once

#include "agent/core/feature.h"
#include "control/messages.h"
#include "os/own_socket.h"

extern const struct feature forced_collections_feature;

// Forces one now, and walks the heap for a client. Takes the socket over. Returns whether the walk
// was whole.
bool forced_collections_walk(struct own_socket socket);

// The collections that a client wants at its end, to settle which methods are garbage. Zeroed
// memory is a series that has not begun.
struct closing_collections {
    bool ends_in_walk; // so the series may not be needed
    bool has_begun;
    uint64_t goal; // an epoch
    uint64_t forced;
    uint64_t begun_ns;
    // For telling when the finalizers have freed what the latest collection found dead.
    uint64_t epoch, frees;
    uint64_t collected_ns, quiet_since_ns; // the first is 0 once they have
};

// Takes the next step, without waiting for anything but a collection. A series gives up rather than
// take longer than `patience_ns`, and the recording says so.
struct message_collecting closing_collections_step(struct closing_collections *closing,
                                                   uint64_t patience_ns);
