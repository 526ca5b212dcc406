#include "agent/jit/lifetimes.h"

#include "agent/core/lock.h"
#include "agent/core/session_state.h"
#include "agent/journal/journal.h"
#include "agent/runtime/code.h"
#include "base/map.h"

#include <errno.h>
#include <stdlib.h>

// The free of a method past MOST_LIVE goes unseen, and is counted as lost. Past MOST_TOUCHED
// remembered ids, the rundown's methods are no longer accepted.
enum {
    MOST_LIVE = 3 * 1024 * 1024,
    MOST_TOUCHED = 512 * 1024
};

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
static struct map touched;
static atomic_bool awaits_earlier;
static atomic_uint_fast64_t ended;

static struct live_method live_method_of(const struct record_compilation *row)
{
    return (struct live_method){.compilation = row->id,
                                .address = row->address,
                                .creator = row->creator,
                                .epoch = (uint32_t)row->epoch,
                                .code_bytes = (uint32_t)row->code_bytes,
                                .kind = (uint8_t)row->kind};
}

static void record_free(const struct live_method *method)
{
    if (!method)
        return;
    struct record_free event = {
        .compilation = method->compilation,
        .time_ns = session_now(),
        .kind = method->kind,
        .code_bytes = method->code_bytes,
        .creator = method->creator,
        .epoch = method->epoch,
        .address = method->address,
    };
    journal_write(&(struct record){.type = RECORD_FREE, .free = event}, NULL);
}

// Called under the lock.
static void touch(function_id function)
{
    if (!awaits_earlier)
        return;
    if (touched.count >= MOST_TOUCHED || !map_insert(&touched, function)) {
        awaits_earlier = false;
        map_free(&touched);
    }
}

// Called under the lock.
static bool keep(function_id function, const struct record_compilation *row)
{
    struct live_method *method = live_methods.count < MOST_LIVE ? malloc(sizeof *method) : NULL;
    if (!method || !map_put(&live_methods, function, method)) {
        free(method);
        return false;
    }
    *method = live_method_of(row);
    return true;
}

void lifetime_begin(function_id function, const struct record_compilation *row)
{
    if (!row->address)
        return;
    lock(&live_lock);
    touch(function);
    struct live_method *forgotten = map_remove(&live_methods, function);
    bool is_kept = keep(function, row);
    unlock(&live_lock);

    // The runtime reuses an id only after freeing the method that had it.
    record_free(forgotten);
    free(forgotten);
    if (!is_kept)
        journal_lose(RECORD_FREE, ENOMEM);
}

bool lifetime_end(function_id function)
{
    lock(&live_lock);
    touch(function);
    struct live_method *method = map_remove(&live_methods, function);
    unlock(&live_lock);
    ended++;
    if (method && method->kind == KIND_STUB)
        code_forget_claim(function, method->address);
    bool was_followed = method != NULL;
    record_free(method);
    free(method);
    return was_followed;
}

bool lifetime_find(function_id function, uint64_t *compilation, uint64_t *creator)
{
    lock(&live_lock);
    const struct live_method *method = map_get(&live_methods, function);
    if (method) {
        *compilation = method->compilation;
        *creator = method->creator;
    }
    unlock(&live_lock);
    return method != NULL;
}

uint64_t lifetimes_ended(void)
{
    return ended;
}

void lifetimes_reset(bool await_earlier)
{
    lock(&live_lock);
    map_free_with_values(&live_methods);
    map_free(&touched);
    awaits_earlier = await_earlier;
    unlock(&live_lock);
}

bool lifetimes_await_earlier(void)
{
    return awaits_earlier;
}

void lifetime_expect(function_id function)
{
    if (!awaits_earlier)
        return;
    lock(&live_lock);
    touch(function);
    unlock(&live_lock);
}

// Called under the lock.
static bool is_untouched(function_id function)
{
    return !map_find(&touched, function) && !map_find(&live_methods, function);
}

void lifetime_begin_earlier(function_id function, const struct record *row,
                            const struct journal_needs *needs)
{
    // The row is written under the lock, so that the method's free cannot come before it.
    lock(&live_lock);
    if (awaits_earlier && function && is_untouched(function)) {
        journal_write(row, needs);
        if (!keep(function, &row->compilation))
            journal_lose(RECORD_FREE, ENOMEM);
    }
    unlock(&live_lock);
}

void lifetimes_end_earlier(void)
{
    lock(&live_lock);
    awaits_earlier = false;
    map_free(&touched);
    unlock(&live_lock);
}
