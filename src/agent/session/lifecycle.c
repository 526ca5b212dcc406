#include "agent/session/lifecycle.h"

#include "agent/core/degradation.h"
#include "agent/core/profiler.h"
#include "agent/core/thread.h"
#include "agent/journal/launcher_socket.h"
#include "agent/session/features.h"
#include "agent/session/housekeeping.h"
#include "agent/session/listener.h"
#include "agent/session/session.h"
#include "control/launch.h"
#include "control/switches.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    DEFAULT_SEGMENT_BYTES = 16 * 1024 * 1024
};

static hresult withdraw(hresult status)
{
    profiler_disconnect();
    return status;
}

static hresult decline(enum trouble_kind kind, uint32_t detail)
{
    (void)launcher_socket_send((struct trouble_message){.kind = kind, .error = detail});
    return withdraw(CORPROF_E_PROFILER_CANCEL_ACTIVATION);
}

hresult agent_launch(void *runtime, bool is_notification_only)
{
    const char *directory = getenv(VARIABLE_DIRECTORY);
    // The agent may be listed twice, as the profiler and as a notification-only one.
    if (!directory || directory[0] != '/' || profiler_info())
        return CORPROF_E_PROFILER_CANCEL_ACTIVATION;
    launcher_socket_init();
    uint16_t major = 0;
    if (!profiler_connect((struct profiler_arrival){runtime, false, is_notification_only}, &major))
        return decline(TROUBLE_RUNTIME_TOO_OLD, major);

    struct session_settings settings = {
        .journal = {directory, launch_number(VARIABLE_SEGMENT_BYTES, DEFAULT_SEGMENT_BYTES),
                    launch_number(VARIABLE_MAX_BYTES, DEFAULT_MAX_BYTES)},
        .features = switches_from_environment(),
        .pid = (uint64_t)getpid(),
    };
    struct error error;
    features_init();
    hresult status = session_ask_for_events(true, settings.features);
    if (status == S_OK && (!threads_init() || !session_start(&settings, &error)))
        status = E_OUTOFMEMORY;
    if (status != S_OK)
        return decline(TROUBLE_RUNTIME_REFUSED, (uint32_t)status);
    if (getenv("DOTNET_MultiCoreJitProfile") || getenv("COMPlus_MultiCoreJitProfile"))
        degradation_note(DEGRADATION_MULTICORE_JIT);
    housekeeping_start();
    return S_OK;
}

hresult agent_attach(void *runtime, bool is_notification_only)
{
    if (profiler_info())
        return CORPROF_E_PROFILER_ALREADY_ACTIVE;
    uint16_t major = 0;
    if (!profiler_connect((struct profiler_arrival){runtime, true, is_notification_only}, &major))
        return withdraw(CORPROF_E_PROFILER_NOT_ATTACHABLE);
    features_init();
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
    profiler_note_shutdown();
    session_end_with_process();
    listener_remove();
    journal_report_degradations();
    journal_end_with_process();
}
