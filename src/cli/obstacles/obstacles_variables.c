#include "cli/obstacles/obstacles_variables.h"

#include "base/files.h"
#include "cli/common/runtime_settings.h"
#include "cli/obstacles/agent_presence.h"
#include "cli/obstacles/obstacles_files.h"
#include "control/launch.h"
#include "os/files.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

static const char *value_of(const struct target *target, const char *name)
{
    const char *value = settings_get(target, name);
    return value ? value : "";
}

static struct setting_name prevailing_name(const struct target *target, const char *variable)
{
    return settings_prevailing(target, settings_prefixes_of(target), variable);
}

static const char *prevailing_value(const struct target *target, const char *variable)
{
    return value_of(target, prevailing_name(target, variable).text);
}

bool obstacles_survey_switches(const struct target *target, struct checks *checks)
{
    const char *name = "diagnostics";
    const char *veto = settings_profiler_veto(target);
    const char *no_socket = settings_socket_veto(target);
    bool is_loaded = obstacles_find_agent(target) != PRESENCE_NONE;
    if (veto && !is_loaded) {
        checks_add(checks, name, CHECK_PROBLEM,
                   "it was started with %s=0, which turns profilers off", veto);
        return checks_advise(checks, "Restart it without that variable. " KEEP_PROFILER_ADVICE);
    }
    if (no_socket && !is_loaded) {
        checks_add(checks, name, CHECK_PROBLEM,
                   "it was started with %s=0, so it has no diagnostics socket", no_socket);
        return checks_advise(checks,
                             "Restart it without that variable. Or keep it, and record from "
                             "launch with 'jitledger run' or 'jitledger env', which need "
                             "no such socket.");
    }
    return checks_add(checks, name, CHECK_OK, "no variable keeps the agent out");
}

static bool names_our_profiler(const struct target *target)
{
    return strcasecmp(prevailing_value(target, PROFILER), AGENT_CLASS_ID) == 0;
}

static const char *other_profiler(const struct target *target, enum prefixes prefixes)
{
    return settings_have_other_profiler(target, prefixes)
               ? settings_get(target, settings_prevailing(target, prefixes, PROFILER_PATH).text)
               : NULL;
}

const char *obstacles_other_profiler(const struct target *target)
{
    const char *path = other_profiler(target, settings_prefixes_of(target));
    // A process that is not .NET stands for the programs that it will start, on any runtime.
    return path || target->is_dotnet ? path : other_profiler(target, ONLY_CORECLR);
}

// The process's list of libraries has the names of files, not of links to them, so any link is
// resolved first.
static bool is_mapped(const struct target *target, const char *path)
{
    char resolved[PATH_MAX];
    int file = target_open_path(target, path, O_PATH);
    if (file >= 0) {
        if (descriptor_file_name(file, resolved, sizeof resolved))
            path = resolved;
        (void)close(file);
    }
    return target_library(target, path_file_name(path)) != NULL;
}

void obstacles_survey_slot(const struct target *target, struct checks *checks)
{
    const char *name = "profiler-slot";
    const char *other = obstacles_other_profiler(target);
    if (other && is_mapped(target, other)) {
        checks_add(checks, name, CHECK_WARNING, "another profiler holds the profiler slot: %s",
                   other);
        checks_advise(checks, BESIDE_PROFILER_ADVICE);
    } else {
        checks_add(checks, name, CHECK_OK, "no other profiler was loaded at launch");
    }
}

// Finds the agent's entry in a list of the form "PATH={ID};". `is_closed` tells whether a semicolon
// follows the entry.
static bool find_listener(const char *list, char path[PATH_MAX], bool *is_closed)
{
    const char *end = strcasestr(list, "=" AGENT_CLASS_ID);
    if (!end)
        end = strcasestr(list, "=" AGENT_BESIDE_CLASS_ID);
    if (!end)
        return false;
    const char *start = end;
    while (start > list && start[-1] != ';')
        start--;
    (void)snprintf(path, PATH_MAX, "%.*s", (int)(end - start), start);
    *is_closed = strchr(end, ';') != NULL;
    return true;
}

#define NOT_LOADED "it was started with jitledger's variables, but is not being recorded: "
#define RESTART_ADVICE "Restart it with all that 'jitledger env -o DIR' prints."

static bool check_variables(const struct target *target, struct checks *checks, char path[PATH_MAX])
{
    const char *name = "launch";
    bool is_closed = true;
    bool is_listener = find_listener(prevailing_value(target, LISTENERS), path, &is_closed);
    struct setting_name enabler =
        prevailing_name(target, is_listener ? ENABLE_LISTENERS : ENABLE_PROFILER);
    if (!is_listener)
        (void)snprintf(path, PATH_MAX, "%s", prevailing_value(target, PROFILER_PATH));

    if (!is_listener && !names_our_profiler(target)) {
        checks_add(checks, name, CHECK_PROBLEM, NOT_LOADED "%s does not name the agent",
                   prevailing_name(target, PROFILER).text);
        return checks_advise(checks, RESTART_ADVICE " If another profiler sets that variable, add "
                                                    "--beside-profiler.");
    }
    if (!settings_is_on(target, enabler.text))
        checks_add(checks, name, CHECK_PROBLEM, NOT_LOADED "%s is not 1", enabler.text);
    else if (!is_closed && !target->has_agent)
        checks_add(checks, name, CHECK_PROBLEM, NOT_LOADED "%s lacks its last ';'",
                   prevailing_name(target, LISTENERS).text);
    else if (value_of(target, VARIABLE_DIRECTORY)[0] != '/')
        checks_add(checks, name, CHECK_PROBLEM,
                   NOT_LOADED VARIABLE_DIRECTORY " is not an absolute path");
    else if (strcmp(path_file_name(path), AGENT_FILE) != 0 && !target->has_agent)
        checks_add(checks, name, CHECK_PROBLEM, NOT_LOADED "%s is '%s', which is not the agent",
                   is_listener ? "the library listed" : prevailing_name(target, PROFILER_PATH).text,
                   path);
    else
        return true;
    return checks_advise(checks, RESTART_ADVICE);
}

static void check_paths(const struct target *target, struct checks *checks, const char *agent)
{
    const char *name = "launch";
    const char *directory = value_of(target, VARIABLE_DIRECTORY);
    const char *agent_fault = target->has_agent ? NULL : obstacles_library_fault(target, agent);
    const char *folder_fault = obstacles_folder_fault(target, directory, false);
    if (agent_fault) {
        checks_add(checks, name, CHECK_PROBLEM, NOT_LOADED "the agent '%s' %s", agent, agent_fault);
        checks_advise(checks, "Put the agent where the process can read and execute it (in a "
                              "container, mount it at that path), and restart the process.");
    } else if (folder_fault) {
        checks_add(checks, name, CHECK_PROBLEM, NOT_LOADED "the recording '%s' %s", directory,
                   folder_fault);
        checks_advise(checks,
                      "Give the process a folder there that it can write to, and restart it.");
    } else {
        checks_add(checks, name, CHECK_PROBLEM,
                   NOT_LOADED "its variables and files look right now");
        checks_advise(checks, "Mend any other problem listed here. If there is none, the agent or "
                              "the folder was out of reach at launch: restart the process.");
    }
}

void obstacles_survey_launch(const struct target *target, struct checks *checks)
{
    const char *name = "launch";
    const char *directory = value_of(target, VARIABLE_DIRECTORY);
    bool is_meant = *directory || names_our_profiler(target) ||
                    settings_name_agent(span_of(prevailing_value(target, LISTENERS)));
    const char *veto = settings_profiler_veto(target);
    char agent[PATH_MAX];
    if (!is_meant || !target->is_dotnet || obstacles_find_agent(target) == PRESENCE_RECORDING)
        return;
    if (veto) {
        checks_add(checks, name, CHECK_PROBLEM, NOT_LOADED "%s=0 turns profilers off", veto);
        checks_advise(checks, "Restart it without that variable.");
    } else if (check_variables(target, checks, agent)) {
        check_paths(target, checks, agent);
    }
}
