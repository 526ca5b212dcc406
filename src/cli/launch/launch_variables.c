#include "cli/launch/launch_variables.h"

#include "base/buffer.h"
#include "control/launch.h"
#include "control/switches.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char *inherited(const struct launch_request *request, const char *name)
{
    return request->inherits ? settings_get(NULL, name) : NULL;
}

static void add(struct launch_variables *variables, const char *name, const char *value)
{
    variables->items[variables->count++] = (struct launch_variable){name, value};
}

// A NULL value means that the option is off. Its variable is then cleared, if it was inherited from
// an outer `jitledger run`.
static void add_option(struct launch_variables *variables, const struct launch_request *request,
                       const char *name, const char *value)
{
    if (value || inherited(request, name))
        add(variables, name, value ? value : "");
}

static void add_as_main_profiler(struct launch_variables *variables,
                                 const struct launch_request *request)
{
    add(variables, ENABLE_PROFILER, "1");
    add(variables, PROFILER, AGENT_CLASS_ID);
    add(variables, PROFILER_PATH, request->agent);
    variables->processor_path = settings_name_for_processor(PROFILER_PATH);
    if (inherited(request, variables->processor_path.text))
        add(variables, variables->processor_path.text, request->agent);
}

// Every entry gets a closing ';', because .NET 9 and 10 silently skip an entry without one.
static void append_other_listeners(struct buffer *out, const char *list)
{
    while (*list) {
        size_t length = strcspn(list, ";");
        if (length && !memmem(list, length, AGENT_CLASS_ID, strlen(AGENT_CLASS_ID))) {
            buffer_append(out, list, length);
            buffer_append_u8(out, ';');
        }
        list += length + (list[length] == ';');
    }
}

// Rewrites the list of notification profilers. It keeps those of other tools, drops the agent of an
// outer `jitledger run`, and with `join` adds our agent.
static bool add_listeners(struct launch_variables *variables, const struct launch_request *request,
                          bool join, struct error *error)
{
    variables->processor_listeners = settings_name_for_processor(LISTENERS);
    bool specific = inherited(request, variables->processor_listeners.text);
    const char *name = specific ? variables->processor_listeners.text : LISTENERS;
    bool enabled = request->inherits && settings_is_on(NULL, ENABLE_LISTENERS);
    const char *present = enabled ? inherited(request, name) : NULL;
    if (!join && !(present && strstr(present, AGENT_CLASS_ID)))
        return true;
    if (join && strpbrk(request->agent, "=;"))
        return error_set(error,
                         "beside another profiler, the runtime cannot load an agent from a path "
                         "with '=' or ';' in it: '%s'.\nMove jitledger to a path without them.",
                         request->agent);
    struct buffer list = {0};
    append_other_listeners(&list, present ? present : "");
    if (join) {
        buffer_printf(&list, "%s=" AGENT_CLASS_ID ";", request->agent);
        add(variables, ENABLE_LISTENERS, "1");
    }
    const char *value = (const char *)arena_copy(&variables->texts, buffer_span(&list)).data;
    bool complete = value && !list.failed;
    buffer_free(&list);
    if (!complete)
        return error_out_of_memory(error);
    // The variable without a suffix is always set, because the agent learns from it how it was
    // loaded.
    add(variables, LISTENERS, value);
    if (specific)
        add(variables, name, value);
    return true;
}

static void add_switches(struct launch_variables *variables, const struct launch_request *request)
{
    const struct recording_switch *each = NULL;
    for (size_t i = 0; (each = switches_at(i)); i++)
        add_option(variables, request, each->variable,
                   switch_is_on(each, request->features) ? "1" : NULL);
}

static void add_probes(struct launch_variables *variables, const struct launch_request *request)
{
    const struct probe_options *probes = request->probes;
    (void)snprintf(variables->slower_than_ns, sizeof variables->slower_than_ns, "%" PRIu64,
                   probes->slower_than_ns);
    (void)snprintf(variables->probe_limit, sizeof variables->probe_limit, "%" PRIu64,
                   probes->limit);
    add_option(variables, request, VARIABLE_PROBE, probes->pattern_count ? probes->patterns : NULL);
    add_option(variables, request, VARIABLE_PROBE_COUNT, probes->only_counts ? "1" : NULL);
    add_option(variables, request, VARIABLE_PROBE_SLOWER_THAN_NS,
               probes->slower_than_ns ? variables->slower_than_ns : NULL);
    add_option(variables, request, VARIABLE_PROBE_LIMIT,
               probes->limit ? variables->probe_limit : NULL);
}

bool launch_variables_make(struct launch_variables *variables, const struct launch_request *request,
                           struct error *error)
{
    *variables = (struct launch_variables){0};
    const char *conflict = switches_find_conflict(request->features);
    if (conflict)
        return error_set(error, "%s", conflict);
    bool beside =
        request->beside_profiler || (request->inherits && settings_have_other_profiler(NULL));
    if (!beside)
        add_as_main_profiler(variables, request);
    if (!add_listeners(variables, request, beside, error))
        return false;
    add(variables, VARIABLE_DIRECTORY, request->directory);
    add_switches(variables, request);
    add_probes(variables, request);
    (void)snprintf(variables->max_bytes, sizeof variables->max_bytes, "%" PRIu64,
                   request->max_bytes);
    add_option(variables, request, VARIABLE_MAX_BYTES,
               request->max_bytes ? variables->max_bytes : NULL);
    add_option(variables, request, VARIABLE_TROUBLE_SOCKET, request->trouble_socket);
    return true;
}

bool launch_variables_apply(const struct launch_variables *variables, struct error *error)
{
    for (size_t i = 0; i < variables->count; i++) {
        const struct launch_variable *item = &variables->items[i];
        if ((*item->value ? setenv(item->name, item->value, 1) : unsetenv(item->name)) != 0)
            return error_out_of_memory(error);
    }
    return true;
}

void launch_variables_free(struct launch_variables *variables)
{
    arena_free(&variables->texts);
}

const char *launch_variables_find_veto(void)
{
    return settings_profiler_veto(NULL);
}
