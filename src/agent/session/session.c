#include "agent/session/session.h"

#include "agent/core/degradation.h"
#include "agent/core/profiler.h"
#include "agent/core/session_state.h"
#include "agent/session/features.h"
#include "arch/arch.h"
#include "os/own_memory.h"
#include "os/own_process.h"
#include "os/own_threads.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    LONGEST_COMMAND = 64 * 1024
};

static struct span read_command_line(void)
{
    static uint8_t command[LONGEST_COMMAND];
    size_t size = own_command_line(command, sizeof command);
    if (!size)
        degradation_note(DEGRADATION_COMMAND);
    return (struct span){command, size};
}

hresult session_ask_for_events(bool is_recording, uint64_t features)
{
    struct events events = features_events(is_recording, features);
    // Only the main profiler may change code.
    if (profiler_is_notification_only())
        events.low &= ~(uint32_t)ENABLE_REJIT;
    return clr_set_event_mask2(profiler_info(), events.low, events.high);
}

// The runtime reads its variables as hex numbers, and the first name outranks the second.
static bool is_ready_to_run_off(void)
{
    const char *value = getenv("DOTNET_ReadyToRun");
    if (!value || !*value)
        value = getenv("COMPlus_ReadyToRun");
    return value && *value == '0' && !value[strspn(value, "0x")];
}

static uint64_t find_circumstances(void)
{
    uint64_t features = profiler_runtime()->is_unknown ? FEATURE_UNKNOWN_RUNTIME : 0U;
    // After an attach, reading a variable could race with a thread that sets one.
    if (profiler_is_attached())
        return features;
    return features | (is_ready_to_run_off() ? FEATURE_NO_READY_TO_RUN : 0U) |
           (own_processor_count() > 1 ? FEATURE_SPARE_PROCESSOR : 0U);
}

static bool open_journal(const struct session_settings *settings)
{
    struct record_process process = {
        .pid = settings->pid,
        .started_unix_ns = clock_ns(CLOCK_REALTIME),
        .features = settings->features | find_circumstances(),
        .runtime = span_of(profiler_runtime_text()),
        .agent = span_of(JITLEDGER_VERSION),
        .command = read_command_line(),
        .machine = arch_machine(),
        .page_bytes = own_page_bytes(),
    };
    session_set_process(&process);
    return journal_open(&settings->journal, session_process());
}

static void report_unknown_runtime(void)
{
    char text[384];
    (void)snprintf(text, sizeof text,
                   "It runs .NET %s, and this jitledger knows .NET %u to %u. So the fields that "
                   "dynamic methods use have no names, async thunks are not told from their "
                   "methods, and an audit cannot be sure of seeing all. Update jitledger.",
                   profiler_runtime_text(), runtime_version_oldest()->major,
                   runtime_version_newest()->major);
    journal_notice(0, text);
}

bool session_start(const struct session_settings *settings, struct error *error)
{
    uint64_t denied = profiler_is_notification_only() ? FEATURE_HOOKS : 0;
    session_set_features(settings->features, settings->features & ~denied);
    session_restart_clock();
    FEATURES_CALL(prepare, ());
    hresult status = session_ask_for_events(true, session_features());
    if (status != S_OK)
        return error_set(error, "the runtime refused the agent's events (0x%08X).",
                         (unsigned)status);
    if (!open_journal(settings)) {
        (void)session_ask_for_events(false, 0);
        return error_set(error,
                         "the agent got no memory or no thread. Raise the process's limits.");
    }
    if (profiler_runtime()->is_unknown)
        report_unknown_runtime();

    FEATURES_CALL(start, ());
    session_mark_open();
    FEATURES_CALL(started, ());
    return true;
}

static void write_end(bool is_detached)
{
    FEATURES_CALL_IN_REVERSE(finish, ());
    journal_write(&(struct record){.type = RECORD_END, .end = {session_now(), is_detached}}, NULL);
}

void session_stop(void)
{
    write_end(true);
    session_mark_closed();
    journal_close();
    FEATURES_CALL_IN_REVERSE(stop, ());
    session_set_features(0, 0);
    (void)session_ask_for_events(false, 0);
    FEATURES_CALL_IN_REVERSE(forget, ());
}

void session_end_with_process(void)
{
    FEATURES_CALL_IN_REVERSE(process_exiting, ());
    if (session_is_open())
        write_end(false);
}
