#include "agent/heap/outlet.h"

#include "base/clock.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

enum {
    ANSWER_MS = 2000,
    LONGEST_STALL_MS = 250,
    LONGEST_TEXT = 512
};

static bool wait_for(const struct outlet *outlet, short event, int most_ms)
{
    return poll(&(struct pollfd){outlet->socket.descriptor, event, 0}, 1, most_ms) > 0;
}

// A reader may stall for an instant, and beyond that may at most double the walk's time.
static bool wait_for_room(struct outlet *outlet)
{
    uint64_t before_ns = clock_ns(CLOCK_MONOTONIC);
    uint64_t worked_ns = before_ns - outlet->begun_ns - outlet->waited_ns;
    if (outlet->waited_ns > worked_ns + LONGEST_STALL_MS * NS_PER_MS)
        return false;
    bool has_room = wait_for(outlet, POLLOUT, LONGEST_STALL_MS);
    uint64_t waited_ns = clock_ns(CLOCK_MONOTONIC) - before_ns;
    outlet->waited_ns += waited_ns;
    // A signal may have cut the wait short.
    return has_room || waited_ns < LONGEST_STALL_MS * NS_PER_MS;
}

void outlet_restart_clock(struct outlet *outlet)
{
    outlet->begun_ns = clock_ns(CLOCK_MONOTONIC);
    outlet->waited_ns = 0;
}

void outlet_flush(struct outlet *outlet)
{
    outlet->is_broken = outlet->is_broken || !own_socket_is_intact(&outlet->socket);
    for (size_t done = 0; !outlet->is_broken && done < outlet->size;) {
        ssize_t sent = send(outlet->socket.descriptor, outlet->bytes + done, outlet->size - done,
                            MSG_NOSIGNAL);
        if (sent > 0)
            done += (size_t)sent;
        else
            outlet->is_broken = errno != EAGAIN || !wait_for_room(outlet);
    }
    outlet->size = 0;
}

bool outlet_open(struct outlet *outlet, struct own_socket socket, const struct walk_plan *plan,
                 uint64_t *most_bytes)
{
    outlet->socket = socket;
    outlet->is_broken = false;
    outlet->size = sizeof *plan;
    memcpy(outlet->bytes, plan, sizeof *plan);
    outlet_restart_clock(outlet);
    outlet_flush(outlet);
    return !outlet->is_broken && wait_for(outlet, POLLIN, ANSWER_MS) &&
           own_socket_is_intact(&socket) &&
           recv(socket.descriptor, most_bytes, sizeof *most_bytes, 0) == sizeof *most_bytes;
}

void outlet_close(struct outlet *outlet)
{
    outlet_flush(outlet);
    own_socket_close(&outlet->socket);
}

void outlet_text(struct outlet *outlet, struct span text)
{
    size_t size = text.size < LONGEST_TEXT ? text.size : LONGEST_TEXT;
    while (size && size < text.size && (text.data[size] & 0xC0) == 0x80)
        size--;
    outlet_number(outlet, size);
    if (size > OUTLET_BYTES - outlet->size)
        outlet_flush(outlet);
    if (size)
        memcpy(outlet->bytes + outlet->size, text.data, size);
    outlet->size += size;
}

static void write_numbers(struct outlet *outlet, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        outlet_number(outlet, numbers[i]);
}

void outlet_target(struct outlet *outlet, const struct walk_target *target)
{
    const uint64_t numbers[] = {WALK_TARGET,     target->address, target->is_module, target->id,
                                target->creator, target->shape,   target->body};
    write_numbers(outlet, numbers, COUNT_OF(numbers));
}

void outlet_end(struct outlet *outlet, const struct walk_end *end)
{
    const uint64_t numbers[] = {WALK_END,   end->outcome,    end->time_ns,
                                end->epoch, end->heap_bytes, end->pause_ns};
    write_numbers(outlet, numbers, COUNT_OF(numbers));
}
