#include "agent/runtime/rundown_guard.h"

#include "agent/core/lock.h"
#include "agent/core/profiler.h"
#include "agent/runtime/code_heaps.h"
#include "agent/runtime/unload_guard.h"
#include "clr/event_pipe.h"
#include "control/messages.h"

static pthread_mutex_t state_lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_allowed; // a client may be about to start a session
static bool is_tracing; // its session has started, and not ended

static void set_reason(bool *reason, bool holds)
{
    lock(&state_lock);
    if (holds && !*reason)
        unload_guard_hold();
    *reason = holds;
    if (!is_allowed && !is_tracing)
        unload_guard_release();
    unlock(&state_lock);
}

// The request of a client that has died may still be waiting in the runtime's socket. Its session
// then starts late, and takes the hold again. The keyword tells it from another tool's session
// that turns every provider on.
static void provider_switched(UNUSED const uint8_t *source, uint32_t is_enabled,
                              UNUSED uint8_t level, uint64_t keywords)
{
    set_reason(&is_tracing, is_enabled && keywords == RUNDOWN_KEYWORD);
}

static bool ensure_provider(void)
{
    static uintptr_t provider;
    struct clr_info *info = NULL;
    if (provider || com_query(profiler_info(), &IID_INFO_14, &info) != S_OK)
        return provider != 0;
    if (clr_event_pipe_create_provider2(info, u"" RUNDOWN_PROVIDER, provider_switched, &provider) !=
        S_OK)
        provider = 0;
    (void)com_release(info);
    return provider != 0;
}

bool rundown_guard_begin(void)
{
    if (!ensure_provider())
        return false;
    set_reason(&is_allowed, true);
    // A context that holds no assembly unloads unannounced, so none at all may exist yet.
    bool is_safe = code_heaps_unload_history() == UNLOADS_IMPOSSIBLE_SO_FAR;
    if (!is_safe)
        set_reason(&is_allowed, false);
    return is_safe;
}

void rundown_guard_end(void)
{
    set_reason(&is_allowed, false);
}
