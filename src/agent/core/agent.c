#include "agent/core/agent.h"

#include "agent/core/degradation.h"
#include "agent/core/thread.h"
#include "agent/journal/trouble.h"
#include "agent/probes/probing.h"
#include "agent/session/housekeeping.h"
#include "agent/session/listener.h"
#include "agent/session/session.h"
#include "control/launch.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

enum {
    OLDEST_RUNTIME = 8,
    DEFAULT_SEGMENT_BYTES = 16 * 1024 * 1024
};

struct agent agent;

// strtoull would do, but new glibc headers rename it to a symbol that old ones lack.
static uint64_t number_from_environment(const char *name, uint64_t fallback)
{
    const char *text = getenv(name);
    if (!text || !*text || strlen(text) > 18)
        return fallback;
    uint64_t value = 0;
    for (; *text >= '0' && *text <= '9'; text++)
        value = value * 10 + (uint64_t)(*text - '0');
    return *text ? fallback : value;
}

static uint64_t features_from_environment(void)
{
    return (number_from_environment(VARIABLE_TIERS, 0) ? FEATURE_TIERS : 0U) |
           (number_from_environment(VARIABLE_NO_HOOKS, 0) ? 0U : FEATURE_HOOKS) |
           (number_from_environment(VARIABLE_GC, 0) ? FEATURE_FORCED_GC : 0U) |
           (number_from_environment(VARIABLE_CODE, 0) ? FEATURE_ALL_CODE : 0U) |
           (number_from_environment(VARIABLE_ASSEMBLIES, 0) ? FEATURE_ASSEMBLIES : 0U) |
           (number_from_environment(VARIABLE_NO_STRINGS, 0) ? FEATURE_NO_STRINGS : 0U);
}

// False if the runtime is too old.
static bool meet_runtime(void *runtime, bool is_notification_only)
{
    struct clr_info *info = NULL;
    uint16_t minor = 0, build = 0;
    if (com_query(runtime, &IID_INFO_3, &info) != S_OK)
        return false;
    (void)clr_get_runtime_information(info, NULL, NULL, &agent.runtime_major, &minor, &build, NULL,
                                      0, NULL, NULL);
    (void)com_release(info);
    (void)snprintf(agent.runtime_version, sizeof agent.runtime_version, "%u.%u.%u",
                   agent.runtime_major, minor, build);
    agent.is_notification_only = is_notification_only;
    const char *modifiable = getenv("DOTNET_MODIFIABLE_ASSEMBLIES");
    agent.allows_hot_reload = modifiable && strcasecmp(modifiable, "debug") == 0;
    return agent.runtime_major >= OLDEST_RUNTIME &&
           com_query(runtime, &IID_INFO_13, &agent.info) == S_OK;
}

// The library stays loaded, and a later attach may try again.
static hresult withdraw(hresult status)
{
    agent.info = NULL;
    return status;
}

static hresult decline(enum trouble_kind kind, uint32_t detail)
{
    (void)trouble_send((struct trouble_message){.kind = kind, .error = detail});
    return withdraw(CORPROF_E_PROFILER_CANCEL_ACTIVATION);
}

static void probe_from_environment(void)
{
    const char *patterns = getenv(VARIABLE_PROBE);
    if (patterns && *patterns)
        probing_start_at_launch(&(struct message_probe){
            .patterns = span_of(patterns),
            .only_counts = number_from_environment(VARIABLE_PROBE_COUNT, 0),
            .slower_than_ns = number_from_environment(VARIABLE_PROBE_SLOWER_THAN_NS, 0),
            .limit = number_from_environment(VARIABLE_PROBE_LIMIT, 0),
        });
}

hresult agent_launch(void *runtime, bool is_notification_only)
{
    const char *directory = getenv(VARIABLE_DIRECTORY);
    // The agent may be listed twice, as the profiler and as a notification-only one.
    if (!directory || directory[0] != '/' || agent.info)
        return CORPROF_E_PROFILER_CANCEL_ACTIVATION;
    trouble_init();
    if (!meet_runtime(runtime, is_notification_only))
        return decline(TROUBLE_RUNTIME_TOO_OLD, agent.runtime_major);

    struct session_settings settings = {
        .journal = {directory,
                    number_from_environment(VARIABLE_SEGMENT_BYTES, DEFAULT_SEGMENT_BYTES),
                    number_from_environment(VARIABLE_MAX_BYTES, DEFAULT_MAX_BYTES)},
        .features = features_from_environment(),
        .pid = (uint64_t)getpid(),
    };
    struct error error;
    hresult status = session_ask_for_events(true, settings.features);
    if (status == S_OK && (!threads_init() || !session_start(&settings, &error)))
        status = E_OUTOFMEMORY;
    if (status != S_OK)
        return decline(TROUBLE_RUNTIME_REFUSED, (uint32_t)status);
    if (getenv("DOTNET_MultiCoreJitProfile") || getenv("COMPlus_MultiCoreJitProfile"))
        degradation_note(DEGRADATION_MULTICORE_JIT);
    probe_from_environment();
    housekeeping_start();
    return S_OK;
}

hresult agent_attach(void *runtime, bool is_notification_only)
{
    if (agent.info)
        return CORPROF_E_PROFILER_ALREADY_ACTIVE;
    if (!meet_runtime(runtime, is_notification_only))
        return withdraw(CORPROF_E_PROFILER_NOT_ATTACHABLE);
    agent.is_attached = true;
    int error = listener_ensure();
    if (error)
        return withdraw((hresult)(AGENT_STATUS_ERRNO_BASE + (uint32_t)error));
    hresult status = threads_init() ? session_ask_for_events(false, 0) : E_OUTOFMEMORY;
    if (status == S_OK)
        return S_OK;
    listener_close();
    return withdraw(status);
}

void agent_attach_complete(void)
{
    housekeeping_start();
}

void agent_shut_down(void)
{
    agent.shutting_down = true;
    probing_end_with_process();
    session_end_with_process();
    listener_remove();
}
