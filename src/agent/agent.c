#include "agent/agent.h"

#include "agent/flights.h"
#include "agent/hooks.h"
#include "agent/housekeeping.h"
#include "agent/journal.h"
#include "agent/thread.h"
#include "agent/tiers.h"
#include "agent/trouble.h"
#include "control/launch.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    OLDEST_RUNTIME = 8,
    LONGEST_COMMAND = 4096,
    SMALLEST_SEGMENT = 4096,
    DEFAULT_SEGMENT = 16 * 1024 * 1024,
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

static void read_command_line(struct buffer *out)
{
    int descriptor = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    uint8_t *room = buffer_extend(out, LONGEST_COMMAND);
    ssize_t size = room ? read(descriptor, room, LONGEST_COMMAND) : 0;
    buffer_truncate(out, size > 0 ? (size_t)size : 0);
    if (size > 0)
        room[size - 1] = '\0';
    (void)close(descriptor);
}

// Returns the major version, or 0.
static uint16_t read_runtime_version(void *runtime, struct buffer *text)
{
    struct clr_info *info = NULL;
    uint16_t major = 0, minor = 0, build = 0;
    if (com_query(runtime, &IID_INFO_3, &info) != S_OK)
        return 0;
    (void)clr_get_runtime_information(info, NULL, NULL, &major, &minor, &build, NULL, 0, NULL,
                                      NULL);
    (void)com_release(info);
    buffer_printf(text, "%u.%u.%u", major, minor, build);
    return major;
}

static bool open_journal(const char *directory, struct span runtime_version, uint64_t features)
{
    static struct buffer command;
    read_command_line(&command);
    agent.started_ns = clock_ns(CLOCK_MONOTONIC);
    struct record_process process = {
        .pid = (uint64_t)getpid(),
        .started_unix_ns = clock_ns(CLOCK_REALTIME),
        .features = features,
        .runtime = runtime_version,
        .agent = span_of(JITLEDGER_VERSION),
        .command = buffer_span(&command),
    };
    uint64_t segment_bytes = number_from_environment(VARIABLE_SEGMENT_BYTES, DEFAULT_SEGMENT);
    return journal_open(directory, &process,
                        segment_bytes < SMALLEST_SEGMENT ? SMALLEST_SEGMENT : segment_bytes);
}

static hresult ask_for_events(uint64_t features)
{
    // Exceptions are watched because nothing else tells that the JIT rejected a method.
    uint32_t low =
        MONITOR_MODULE_LOADS | MONITOR_JIT_COMPILATION | MONITOR_EXCEPTIONS | ENABLE_STACK_SNAPSHOT;
    uint32_t high = HIGH_MONITOR_DYNAMIC_FUNCTION_UNLOADS | HIGH_BASIC_GC;
    if (features & FEATURE_HOOKS)
        low |= ENABLE_REJIT;
    if (features & FEATURE_TIERS)
        high |= HIGH_MONITOR_EVENT_PIPE;
    return clr_set_event_mask2(agent.info, low, high);
}

static uint64_t features_from_environment(void)
{
    return (number_from_environment(VARIABLE_TIERS, 0) ? FEATURE_TIERS : 0U) |
           (number_from_environment(VARIABLE_NO_HOOKS, 0) ? 0U : FEATURE_HOOKS) |
           (number_from_environment(VARIABLE_GC, 0) ? FEATURE_FORCED_GC : 0U) |
           (number_from_environment(VARIABLE_CODE, 0) ? FEATURE_ALL_CODE : 0U) |
           (number_from_environment(VARIABLE_NO_STRINGS, 0) ? FEATURE_NO_STRINGS : 0U);
}

static hresult decline(enum trouble_kind kind, uint32_t detail)
{
    (void)trouble_send((struct trouble_message){.kind = kind, .error = detail});
    return CORPROF_E_PROFILER_CANCEL_ACTIVATION;
}

hresult agent_start(void *runtime)
{
    static struct buffer version;
    const char *directory = getenv(VARIABLE_DIRECTORY);
    // The agent may be listed twice, as the profiler and as a notification-only one.
    if (!directory || directory[0] != '/' || agent.info)
        return CORPROF_E_PROFILER_CANCEL_ACTIVATION;
    trouble_init();

    uint16_t major = read_runtime_version(runtime, &version);
    if (major < OLDEST_RUNTIME || com_query(runtime, &IID_INFO_13, &agent.info) != S_OK)
        return decline(TROUBLE_RUNTIME_TOO_OLD, major);

    uint64_t features = features_from_environment();
    agent.runtime_major = major;
    agent.features = agent.is_notification_only ? features & ~(uint64_t)FEATURE_HOOKS : features;
    hresult status = ask_for_events(agent.features);
    if (status != S_OK)
        return decline(TROUBLE_RUNTIME_REFUSED, (uint32_t)status);
    if (!threads_init() || !open_journal(directory, buffer_span(&version), features))
        return decline(TROUBLE_RUNTIME_REFUSED, (uint32_t)E_OUTOFMEMORY);

    if (!(agent.features & FEATURE_HOOKS))
        hooks_give_up(features & FEATURE_HOOKS
                          ? "another profiler is loaded, and only that one may recompile methods"
                          : "the hooks were turned off");
    if (features & FEATURE_TIERS)
        tiers_start();
    housekeeping_start();
    return S_OK;
}

void agent_shut_down(void)
{
    housekeeping_sample_memory();
    agent.shutting_down = true;
    flights_announce(0);
    journal_write(&(struct record){.type = RECORD_END, .end = {agent_now()}}, NULL);
}
