#include "agent/session/session.h"

#include "agent/core/agent.h"
#include "agent/core/degradation.h"
#include "agent/hooks/hooks.h"
#include "agent/jit/active_jit.h"
#include "agent/jit/creations.h"
#include "agent/jit/lifetimes.h"
#include "agent/jit/tiers.h"
#include "agent/runtime/code.h"
#include "agent/runtime/collections.h"
#include "agent/session/earlier.h"
#include "agent/session/forced_collections.h"
#include "agent/session/housekeeping.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    LONGEST_COMMAND = 64 * 1024
};

static struct record_process process;
static uint64_t sessions_started;

static struct span read_command_line(void)
{
    static uint8_t command[LONGEST_COMMAND];
    int descriptor = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    ssize_t size = descriptor < 0 ? 0 : read(descriptor, command, sizeof command);
    if (descriptor >= 0)
        (void)close(descriptor);
    if (size <= 0) {
        degradation_note(DEGRADATION_COMMAND);
        return (struct span){0};
    }
    if (size == sizeof command)
        memset(command + size - sizeof "...", '.', sizeof "...");
    command[size - 1] = '\0';
    return (struct span){command, (size_t)size};
}

hresult session_ask_for_events(bool is_recording, uint64_t features)
{
    // An idle agent follows modules, to keep its tables true, and keeps hooked methods from being
    // inlined. Neither costs a warmed-up program anything.
    uint32_t low = MONITOR_MODULE_LOADS | MONITOR_ASSEMBLY_LOADS | MONITOR_JIT_COMPILATION |
                   ENABLE_STACK_SNAPSHOT;
    uint32_t high = HIGH_MONITOR_DYNAMIC_FUNCTION_UNLOADS;
    if (!agent.is_notification_only)
        low |= ENABLE_REJIT;
    // Exceptions are watched because nothing else tells that the JIT rejected a method.
    if (is_recording) {
        low |= MONITOR_EXCEPTIONS;
        high |= HIGH_BASIC_GC | (features & FEATURE_TIERS ? HIGH_MONITOR_EVENT_PIPE : 0U);
    }
    return clr_set_event_mask2(agent.info, low, high);
}

static bool open_journal(const struct session_settings *settings)
{
    process = (struct record_process){
        .pid = settings->pid,
        .started_unix_ns = clock_ns(CLOCK_REALTIME),
        .features = settings->features,
        .runtime = span_of(agent.runtime_version),
        .agent = span_of(JITLEDGER_VERSION),
        .command = read_command_line(),
    };
    return journal_open(&settings->journal, &process);
}

bool session_start(const struct session_settings *settings, struct error *error)
{
    agent.features =
        settings->features & ~(uint64_t)(agent.is_notification_only ? FEATURE_HOOKS : 0);
    agent.started_ns = clock_ns(CLOCK_MONOTONIC);
    collections_reset();
    forced_collections_reset();
    code_forget_claims();
    lifetimes_reset(agent.is_attached);
    hresult status = session_ask_for_events(true, agent.features);
    if (status != S_OK)
        return error_set(error, "the runtime refused the agent's events (0x%08X).",
                         (unsigned)status);
    if (!open_journal(settings)) {
        (void)session_ask_for_events(false, 0);
        return error_out_of_memory(error);
    }

    if (!(agent.features & FEATURE_HOOKS))
        hooks_give_up(settings->features & FEATURE_HOOKS
                          ? "another profiler is loaded, and only that one may recompile methods"
                          : "the hooks were turned off");
    if (agent.features & FEATURE_TIERS)
        tiers_start();
    // The hooks come first, so that all that is made from the first record on has its creator.
    if (agent.is_attached)
        earlier_hook_modules();
    agent.session = ++sessions_started;
    if (agent.is_attached)
        earlier_record_modules();
    return true;
}

static void write_end(bool is_detached)
{
    active_jits_announce(0);
    journal_write(&(struct record){.type = RECORD_END, .end = {agent_now(), is_detached}}, NULL);
}

void session_stop(void)
{
    write_end(true);
    agent.session = 0;
    journal_close();
    hooks_remove();
    agent.features = 0;
    (void)session_ask_for_events(false, 0);
    lifetimes_reset(false);
    code_forget_claims();
    creations_forget();
}

void session_end_with_process(void)
{
    if (!session_is_open())
        return;
    housekeeping_sample_memory();
    collections_tend();
    write_end(false);
}

const struct record_process *session_process(void)
{
    return &process;
}
