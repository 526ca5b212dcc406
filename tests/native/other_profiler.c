// Stands for an APM agent: it takes the profiler slot, forbids the inlining of one method, and
// keeps its counts in the file that OTHER_PROFILER_COUNTS names, where a test reads them live.
// With OTHER_PROFILER_IDLE it asks for the agent's events and does nothing with them, which shows
// the benchmark what those cost.
#include "../../src/clr/callback.h"
#include "../../src/clr/info.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define UNUSED __attribute__((unused))

struct counts {
    _Atomic uint64_t initialized, compiled, dynamic, allowed, forbidden, shut_down;
};

static struct counts *counts;
static struct clr_info *info;
static uint32_t forbidden_token;

static hresult ignore(void)
{
    return S_OK;
}

static hresult query_callbacks(void *self, const struct guid *id, void **result)
{
    bool is_ours = guid_equals(id, &IID_UNKNOWN);
    for (size_t i = 0; i < sizeof IID_CALLBACKS / sizeof *IID_CALLBACKS; i++)
        is_ours |= guid_equals(id, &IID_CALLBACKS[i]);
    *result = is_ours ? self : NULL;
    return is_ours ? S_OK : E_NOINTERFACE;
}

static hresult load_as_notification_only(UNUSED void *self, clr_bool *answer)
{
    *answer = false;
    return S_OK;
}

static hresult initialize_idle(void *runtime)
{
    static struct counts unread;
    counts = &unread;
    if (com_query(runtime, &IID_INFO_13, &info) != S_OK)
        return E_FAIL;
    return clr_set_event_mask2(info,
                               MONITOR_JIT_COMPILATION | MONITOR_MODULE_LOADS |
                                   MONITOR_ASSEMBLY_LOADS | MONITOR_CLASS_LOADS |
                                   MONITOR_EXCEPTIONS | ENABLE_REJIT | ENABLE_STACK_SNAPSHOT,
                               HIGH_BASIC_GC | HIGH_MONITOR_DYNAMIC_FUNCTION_UNLOADS);
}

static hresult initialize(UNUSED void *self, void *runtime)
{
    if (getenv("OTHER_PROFILER_IDLE"))
        return initialize_idle(runtime);
    const char *path = getenv("OTHER_PROFILER_COUNTS"), *token = getenv("OTHER_PROFILER_FORBID");
    int file = path && token ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0)
        return E_FAIL;
    counts = mmap(NULL, sizeof *counts, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    (void)close(file);
    if (counts == MAP_FAILED || com_query(runtime, &IID_INFO_13, &info) != S_OK)
        return E_FAIL;
    forbidden_token = (uint32_t)strtoul(token, NULL, 0);
    counts->initialized++;
    return clr_set_event_mask2(info, MONITOR_JIT_COMPILATION | ENABLE_REJIT, 0);
}

static hresult compiled(void)
{
    counts->compiled++;
    return S_OK;
}

static hresult dynamic_compiled(void)
{
    counts->dynamic++;
    return S_OK;
}

static hresult inlining(UNUSED void *self, UNUSED function_id caller, function_id callee,
                        clr_bool *allowed)
{
    module_id module = 0;
    uint32_t token = 0;
    (void)clr_get_function_info(info, callee, NULL, &module, &token);
    *allowed = token != forbidden_token;
    if (*allowed)
        counts->allowed++;
    else
        counts->forbidden++;
    return S_OK;
}

static hresult shut_down(void)
{
    counts->shut_down++;
    return S_OK;
}

static hresult create_instance(UNUSED void *self, UNUSED void *outer, const struct guid *id,
                               void **result)
{
    static com_function table[CALLBACK_SLOT_COUNT] = {
        [SLOT_QUERY_INTERFACE] = (com_function)query_callbacks,
        [ON_LOAD_AS_NOTIFICATION_ONLY] = (com_function)load_as_notification_only,
        [ON_INITIALIZE] = (com_function)initialize,
        [ON_JIT_COMPILATION_FINISHED] = (com_function)compiled,
        [ON_DYNAMIC_METHOD_JIT_COMPILATION_FINISHED] = (com_function)dynamic_compiled,
        [ON_JIT_INLINING] = (com_function)inlining,
        [ON_SHUTDOWN] = (com_function)shut_down,
    };
    static struct com_object callbacks = {table};
    for (size_t slot = 0; slot < CALLBACK_SLOT_COUNT; slot++)
        if (!table[slot])
            table[slot] = (com_function)ignore;
    return query_callbacks(&callbacks, id, result);
}

static hresult query_factory(void *self, const struct guid *id, void **result)
{
    bool is_ours = guid_equals(id, &IID_UNKNOWN) || guid_equals(id, &IID_CLASS_FACTORY);
    *result = is_ours ? self : NULL;
    return is_ours ? S_OK : E_NOINTERFACE;
}

hresult DllGetClassObject(const struct guid *wanted_class, const struct guid *id, void **result);

hresult DllGetClassObject(UNUSED const struct guid *wanted_class, const struct guid *id,
                          void **result)
{
    static const com_function table[] = {
        (com_function)query_factory,   (com_function)ignore, (com_function)ignore,
        (com_function)create_instance, (com_function)ignore,
    };
    static struct com_object factory = {table};
    return query_factory(&factory, id, result);
}
