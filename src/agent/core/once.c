#include "agent/core/once.h"

#include "agent/core/session_state.h"

enum {
    MOST_REMEMBERED = 16384
};

bool once_is_first(struct once *once, uint64_t key)
{
    lock(&once->lock);
    uint64_t session = session_number();
    if (once->session != session || once->seen.count >= MOST_REMEMBERED)
        map_free(&once->seen);
    once->session = session;
    bool is_first = !map_find(&once->seen, key);
    if (is_first)
        (void)map_insert(&once->seen, key);
    unlock(&once->lock);
    return is_first;
}
