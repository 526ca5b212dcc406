#include "agent/jit/type_times.h"

#include "agent/core/session_state.h"
#include "agent/journal/journal.h"

enum {
    MOST_OPEN = 8
};

struct open_type {
    uint32_t token;
    struct definition *creator;
    uint64_t begun_ns; // on the clock of uncharged_ns
};

struct open_types {
    uint64_t session;
    uint64_t charged_ns, begun_ns;
    size_t count;
    struct open_type types[MOST_OPEN]; // from the oldest
};

static struct thread_part part = {.size = sizeof(struct open_types)};

static void init(void)
{
    thread_part_add(&part);
}

static struct open_types *open_types_of(const struct thread *thread)
{
    struct open_types *open = thread_part_of(thread, &part);
    if (open->session != session_number())
        *open = (struct open_types){.session = session_number()};
    return open;
}

// The thread's processor time, less all that was charged to types.
static uint64_t uncharged_ns(const struct open_types *open)
{
    return clock_ns(CLOCK_THREAD_CPUTIME_ID) - open->charged_ns;
}

static void remove_at(struct open_types *open, size_t index)
{
    memmove(open->types + index, open->types + index + 1,
            (--open->count - index) * sizeof *open->types);
}

void type_times_begin(const struct thread *thread)
{
    struct open_types *open = open_types_of(thread);
    open->begun_ns = uncharged_ns(open);
}

void type_times_define(const struct thread *thread, uint32_t type, struct definition *creator)
{
    struct open_types *open = open_types_of(thread);
    if (!open->begun_ns || !creator)
        return;
    // The oldest stay, since they cover the time of any in between. The newest stay too, since the
    // oldest may never be created.
    if (open->count == MOST_OPEN)
        remove_at(open, MOST_OPEN / 2);
    open->types[open->count++] = (struct open_type){type, creator, open->begun_ns};
}

void type_times_create(const struct thread *thread, uint32_t type)
{
    struct open_types *open = open_types_of(thread);
    size_t index = open->count;
    while (index && open->types[index - 1].token != type)
        index--;
    if (!index--)
        return;
    struct open_type created = open->types[index];
    remove_at(open, index);
    uint64_t emit_ns = uncharged_ns(open) - created.begun_ns;
    open->charged_ns += emit_ns;
    // The types that were begun since have had their time so far charged to this one.
    for (size_t i = index; i < open->count; i++)
        open->types[i].begun_ns = created.begun_ns;
    struct record_created_type record = {session_now(), created.creator->id, emit_ns};
    journal_write(&(struct record){.type = RECORD_CREATED_TYPE, .created_type = record},
                  &(struct journal_needs){.definitions = {created.creator}});
}

const struct feature type_times_feature = {.init = init};
