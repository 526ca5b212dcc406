#include "import/ordering.h"

#include <stdlib.h>

enum {
    FEWEST_TO_SORT = 1024
};

struct held {
    struct nettrace_event event;
    uint64_t arrival;
    struct buffer bytes;
};

static size_t held_count(const struct ordering *ordering)
{
    return ordering->held.size / sizeof(struct held);
}

static int by_time(const void *left, const void *right)
{
    const struct held *a = left, *b = right;
    if (a->event.ticks != b->event.ticks)
        return a->event.ticks < b->event.ticks ? -1 : 1;
    return (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

bool ordering_release(struct ordering *ordering, uint64_t ticks)
{
    struct held *held = (struct held *)ordering->held.data;
    size_t count = held_count(ordering), done = 0;
    if (!count)
        return true;
    qsort(held, count, sizeof *held, by_time);
    bool goes_on = true;
    for (; goes_on && done < count && held[done].event.ticks <= ticks; done++) {
        goes_on = ordering->visit(ordering->context, &held[done].event);
        buffer_free(&held[done].bytes);
    }
    ordering->left_over = count - done;
    memmove(held, held + done, ordering->left_over * sizeof *held);
    buffer_truncate(&ordering->held, ordering->left_over * sizeof *held);
    return goes_on;
}

bool ordering_add(struct ordering *ordering, const struct nettrace_event *event,
                  uint64_t settled_ticks)
{
    struct held held = {.event = *event, .arrival = ordering->arrivals++};
    buffer_append_span(&held.bytes, event->payload);
    buffer_append_span(&held.bytes, event->stack);
    if (held.bytes.data) {
        held.event.payload.data = held.bytes.data;
        held.event.stack.data = held.bytes.data + event->payload.size;
    }
    ordering->held.failed |= held.bytes.failed;
    if (!ordering->held.failed)
        buffer_append(&ordering->held, &held, sizeof held);
    if (ordering->held.failed) {
        buffer_free(&held.bytes);
        return false;
    }
    // Waiting until they have doubled keeps the same events from being sorted over and over.
    return held_count(ordering) < FEWEST_TO_SORT + 2 * ordering->left_over ||
           ordering_release(ordering, settled_ticks);
}

void ordering_free(struct ordering *ordering)
{
    for (size_t i = 0; i < held_count(ordering); i++)
        buffer_free(&((struct held *)ordering->held.data)[i].bytes);
    buffer_free(&ordering->held);
}
