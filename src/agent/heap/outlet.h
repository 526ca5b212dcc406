// The bounded buffer through which a walk leaves the process (record/walk_stream.h). The program is
// paused while most of it is written, so a reader that does not keep up is given up on, and all
// later writes do nothing. One thread at a time may use an outlet.
#pragma once

#include "os/own_socket.h"
#include "record/walk_stream.h"

enum {
    OUTLET_BYTES = 64 * 1024,
    OUTLET_LONGEST_NUMBER = 10
};

struct outlet {
    struct own_socket socket;
    bool is_broken;
    uint64_t begun_ns, waited_ns;
    size_t size;
    uint8_t bytes[OUTLET_BYTES];
};

// Sends the plan, and waits a moment for the command's limit on the heap's size. The outlet takes
// the socket over, and must be closed in either case.
bool outlet_open(struct outlet *outlet, struct own_socket socket, const struct walk_plan *plan,
                 uint64_t *most_bytes);
// Starts anew the count of the time spent waiting.
void outlet_restart_clock(struct outlet *outlet);
void outlet_flush(struct outlet *outlet);
void outlet_close(struct outlet *outlet);

static inline void outlet_number(struct outlet *outlet, uint64_t number)
{
    if (outlet->size > OUTLET_BYTES - OUTLET_LONGEST_NUMBER)
        outlet_flush(outlet);
    size_t size = outlet->size;
    for (; number >= 0x80; number >>= 7)
        outlet->bytes[size++] = (uint8_t)(number | 0x80);
    outlet->bytes[size] = (uint8_t)number;
    outlet->size = size + 1;
}

// A long text is cut.
void outlet_text(struct outlet *outlet, struct span text);
void outlet_target(struct outlet *outlet, const struct walk_target *target);
void outlet_end(struct outlet *outlet, const struct walk_end *end);
