// The runtime keeps two orders without a lock, where ThreadSanitizer cannot see them: no callback
// comes before the agent's initialization has returned, and no probe runs before its IL is written.
// Each thread learns of these when it next enters a function of the agent.
#include "agent/probes/probe_il.h"
#include "agent/session/lifecycle.h"

#include <stdatomic.h>

void __tsan_acquire(void *object);
void __tsan_release(void *object);
void __real___tsan_func_entry(void *caller);
__typeof__(agent_attach) __real_agent_attach;
__typeof__(probe_rewrite) __real_probe_rewrite;

static atomic_uint published;

static void publish(void)
{
    __tsan_release(&published);
    published++;
}

hresult __wrap_agent_attach(void *runtime, bool is_notification_only)
{
    hresult status = __real_agent_attach(runtime, is_notification_only);
    publish();
    return status;
}

bool __wrap_probe_rewrite(struct probe *probe, uint32_t token, enum probe_level level,
                          struct buffer *body, struct buffer *map, struct error *error)
{
    publish();
    return __real_probe_rewrite(probe, token, level, body, map, error);
}

void __wrap___tsan_func_entry(void *caller)
{
    static _Thread_local unsigned seen;
    if (seen != published) {
        seen = published;
        __tsan_acquire(&published);
    }
    __real___tsan_func_entry(caller);
}
