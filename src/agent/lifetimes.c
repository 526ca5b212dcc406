#include "agent/lifetimes.h"

#include "agent/agent.h"
#include "agent/journal.h"
#include "agent/lock.h"
#include "base/map.h"

#include <errno.h>
#include <stdlib.h>

struct live_method {
    uint64_t compilation;
    uint64_t address;
    uint64_t creator;
    uint32_t epoch;
    uint32_t code_bytes;
    uint8_t kind;
};

static pthread_mutex_t live_lock = PTHREAD_MUTEX_INITIALIZER;
static struct map live_methods; // by function

static void record_free(struct live_method *method)
{
    if (!method)
        return;
    struct record_free event = {
        .compilation = method->compilation,
        .time_ns = agent_now(),
        .kind = method->kind,
        .code_bytes = method->code_bytes,
        .creator = method->creator,
        .epoch = method->epoch,
        .address = method->address,
    };
    journal_defer(&(struct record){.type = RECORD_FREE, .free = event});
    free(method);
}

void lifetime_begin(function_id function, const struct record_compilation *row)
{
    if (!row->address)
        return;
    struct live_method *method = malloc(sizeof *method);
    if (method)
        *method = (struct live_method){row->id,
                                       row->address,
                                       row->creator,
                                       (uint32_t)row->epoch,
                                       (uint32_t)row->code_bytes,
                                       (uint8_t)row->kind};

    lock(&live_lock);
    struct live_method *forgotten = map_remove(&live_methods, function);
    bool is_kept = method && map_put(&live_methods, function, method);
    unlock(&live_lock);

    // The runtime reuses an id only after freeing the method that had it.
    record_free(forgotten);
    if (!is_kept) {
        free(method);
        journal_lose(RECORD_FREE, ENOMEM);
    }
}

void lifetime_end(function_id function)
{
    lock(&live_lock);
    struct live_method *method = map_remove(&live_methods, function);
    unlock(&live_lock);
    record_free(method);
}
