#include "agent/core/profiler.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static struct clr_info *info;
static const struct runtime_version *version;
static char version_text[24];
static bool is_attached, is_notification_only, allows_hot_reload;
static atomic_bool is_shutting_down;

bool profiler_connect(struct profiler_arrival arrival, uint16_t *major)
{
    // Every runtime has this older interface, and so can say that it is too old.
    struct clr_info *oldest = NULL;
    uint16_t minor = 0, build = 0;
    *major = 0;
    if (com_query(arrival.runtime, &IID_INFO_3, &oldest) != S_OK)
        return false;
    (void)clr_get_runtime_information(oldest, NULL, NULL, major, &minor, &build, NULL, 0, NULL,
                                      NULL);
    (void)com_release(oldest);
    (void)snprintf(version_text, sizeof version_text, "%u.%u.%u", *major, minor, build);
    version = runtime_version_find(*major);
    is_attached = arrival.is_attached;
    is_notification_only = arrival.is_notification_only;
    const char *modifiable = getenv("DOTNET_MODIFIABLE_ASSEMBLIES");
    allows_hot_reload = modifiable && strcasecmp(modifiable, "debug") == 0;
    return version && com_query(arrival.runtime, &IID_INFO_13, &info) == S_OK;
}

void profiler_disconnect(void)
{
    info = NULL;
}

void profiler_note_shutdown(void)
{
    is_shutting_down = true;
}

struct clr_info *profiler_info(void)
{
    return info;
}

const struct runtime_version *profiler_runtime(void)
{
    return version;
}

const char *profiler_runtime_text(void)
{
    return version_text;
}

bool profiler_is_attached(void)
{
    return is_attached;
}

bool profiler_is_notification_only(void)
{
    return is_notification_only;
}

bool profiler_allows_hot_reload(void)
{
    return allows_hot_reload;
}

bool profiler_is_shutting_down(void)
{
    return is_shutting_down;
}
