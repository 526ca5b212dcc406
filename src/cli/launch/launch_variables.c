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
    struct launch_variable *item = &variables->items[variables->count++];
    (void)snprintf(item->name.text, sizeof item->name.text, "%s", name);
    item->value = value;
}

// A NULL value means that the option is off. Its variable is then cleared, if it was inherited from
// an outer `jitledger run`.
static void add_option(struct launch_variables *variables, const struct launch_request *request,
                       const char *name, const char *value)
{
    if (value || inherited(request, name))
        add(variables, name, value ? value : "");
}

// What a runtime that reads these prefixes would take for the variable, if we changed nothing.
static const char *inherited_setting(const struct launch_request *request, enum prefixes prefixes,
                                     const char *variable)
{
    return inherited(request, settings_prevailing(NULL, prefixes, variable).text);
}

// What the program will find under that name, or NULL.
static const char *planned(const struct launch_variables *variables,
                           const struct launch_request *request, const char *name)
{
    for (size_t i = 0; i < variables->count; i++)
        if (strcmp(variables->items[i].name.text, name) == 0)
            return *variables->items[i].value ? variables->items[i].value : NULL;
    return inherited(request, name);
}

// Sets the CORECLR_ spelling, and the form for this processor too if that is there to outrank it.
static void set_for_older(struct launch_variables *variables, const struct launch_request *request,
                          const char *variable, const char *value)
{
    struct spellings spellings = settings_spellings(ONLY_CORECLR, variable);
    add(variables, spellings.names[spellings.count - 1].text, value);
    size_t rank = 0;
    while (rank + 1 < spellings.count && !inherited(request, spellings.names[rank].text))
        rank++;
    if (rank + 1 < spellings.count)
        add(variables, spellings.names[rank].text, value);
}

// Makes a runtime that prefers DOTNET_ see the value. Call it after set_for_older. Where the
// environment is known, that spelling is set only if it must be: it would also outrank the CORECLR_
// variables with which the program gives a child a profiler of its own.
static void set_for_newer(struct launch_variables *variables, const struct launch_request *request,
                          const char *variable, const char *value)
{
    // The names come in pairs, each DOTNET_ one before its CORECLR_ one.
    struct spellings spellings = settings_spellings(DOTNET_FIRST, variable);
    const char *present = NULL;
    size_t rank = 0;
    while (!(present = planned(variables, request, spellings.names[rank].text)) &&
           rank + 1 < spellings.count)
        rank++;
    if (value && (!request->inherits || strcmp(present ? present : "", value) != 0))
        // Only a list can be empty. An empty variable would not hide the CORECLR_ one.
        add(variables, spellings.names[rank - rank % 2].text, *value ? value : ";");
}

static void set(struct launch_variables *variables, const struct launch_request *request,
                enum prefixes prefixes, const char *variable, const char *value)
{
    (prefixes == ONLY_CORECLR ? set_for_older : set_for_newer)(variables, request, variable, value);
}

static void add_as_main_profiler(struct launch_variables *variables,
                                 const struct launch_request *request, enum prefixes prefixes)
{
    set(variables, request, prefixes, ENABLE_PROFILER, "1");
    set(variables, request, prefixes, PROFILER, AGENT_CLASS_ID);
    set(variables, request, prefixes, PROFILER_PATH, request->agent);
}

// The other profiler may owe some of its variables to the CORECLR_ spellings, which are now ours.
static void keep_main_profiler_for_newer(struct launch_variables *variables,
                                         const struct launch_request *request)
{
    static const char *const kept[] = {ENABLE_PROFILER, PROFILER, PROFILER_PATH};
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        set_for_newer(variables, request, kept[i],
                      inherited_setting(request, DOTNET_FIRST, kept[i]));
}

// Every entry gets a closing ';', because some runtimes silently skip an entry without one.
static void append_other_listeners(struct buffer *out, const char *list)
{
    while (*list) {
        size_t length = strcspn(list, ";");
        if (length && !settings_name_agent((struct span){(const uint8_t *)list, length})) {
            buffer_append(out, list, length);
            buffer_append_u8(out, ';');
        }
        list += length + (list[length] == ';');
    }
}

// Rewrites the list of notification profilers. It keeps those of other tools, drops the agent of an
// outer `jitledger run`, and adds our agent under `class_id` unless that is NULL.
static bool add_listeners(struct launch_variables *variables, const struct launch_request *request,
                          enum prefixes prefixes, const char *class_id, struct error *error)
{
    const char *present = inherited_setting(request, prefixes, LISTENERS);
    if (!class_id && !(present && settings_name_agent(span_of(present)))) {
        if (prefixes == DOTNET_FIRST)
            set_for_newer(variables, request, LISTENERS, present);
        return true;
    }
    if (class_id && strpbrk(request->agent, "=;"))
        return error_set(error,
                         "beside another profiler, the runtime cannot load an agent from a path "
                         "with '=' or ';' in it: '%s'.\nMove jitledger to a path without them.",
                         request->agent);
    struct buffer list = {0};
    // Joining turns the list on, which must not wake listeners that were off.
    bool is_on = settings_is_on(NULL, settings_prevailing(NULL, prefixes, ENABLE_LISTENERS).text);
    append_other_listeners(&list, present && (is_on || !class_id) ? present : "");
    if (class_id) {
        buffer_printf(&list, "%s=%s;", request->agent, class_id);
        set(variables, request, prefixes, ENABLE_LISTENERS, "1");
    }
    const char *value = (const char *)arena_copy(&variables->texts, buffer_span(&list)).data;
    bool complete = value && !list.failed;
    buffer_free(&list);
    if (!complete)
        return error_out_of_memory(error);
    set(variables, request, prefixes, LISTENERS, value);
    return true;
}

// Nothing tells which runtime the command will start, and it may start several. So the variables
// must be right for those that read only CORECLR_, and for those that prefer DOTNET_.
static bool add_profiler(struct launch_variables *variables, const struct launch_request *request,
                         struct error *error)
{
    if (request->beside_profiler ||
        (request->inherits && settings_have_other_profiler(NULL, ONLY_CORECLR)))
        return add_listeners(variables, request, ONLY_CORECLR, AGENT_CLASS_ID, error) &&
               add_listeners(variables, request, DOTNET_FIRST, AGENT_CLASS_ID, error);

    add_as_main_profiler(variables, request, ONLY_CORECLR);
    if (!add_listeners(variables, request, ONLY_CORECLR, NULL, error))
        return false;
    if (!request->inherits || !settings_have_other_profiler(NULL, DOTNET_FIRST)) {
        add_as_main_profiler(variables, request, DOTNET_FIRST);
        return add_listeners(variables, request, DOTNET_FIRST, NULL, error);
    }
    // Only newer runtimes will load the other profiler. The agent must choose its role before it
    // learns the runtime's version, so here the class id tells it.
    keep_main_profiler_for_newer(variables, request);
    return add_listeners(variables, request, DOTNET_FIRST, AGENT_BESIDE_CLASS_ID, error);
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
    (void)snprintf(variables->tree_depth, sizeof variables->tree_depth, "%" PRIu64,
                   probes->tree_depth);
    add_option(variables, request, VARIABLE_PROBE_TREE,
               probes->tree_depth ? variables->tree_depth : NULL);
    add_option(variables, request, VARIABLE_PROBE_INTO, probes->into[0] ? probes->into : NULL);
}

bool launch_variables_make(struct launch_variables *variables, const struct launch_request *request,
                           struct error *error)
{
    *variables = (struct launch_variables){0};
    const char *conflict = switches_find_conflict(request->features);
    if (conflict)
        return error_set(error, "%s", conflict);
    if (!add_profiler(variables, request, error))
        return false;
    add(variables, VARIABLE_DIRECTORY, request->directory);
    add_switches(variables, request);
    add_probes(variables, request);
    (void)snprintf(variables->max_bytes, sizeof variables->max_bytes, "%" PRIu64,
                   request->max_bytes);
    add_option(variables, request, VARIABLE_MAX_BYTES,
               request->max_bytes ? variables->max_bytes : NULL);
    add_option(variables, request, VARIABLE_TROUBLE_SOCKET, request->trouble_socket);
    add_option(variables, request, VARIABLE_HEAP_SOCKET, request->heap_socket);
    return true;
}

bool launch_variables_apply(const struct launch_variables *variables, struct error *error)
{
    for (size_t i = 0; i < variables->count; i++) {
        const struct launch_variable *item = &variables->items[i];
        if ((*item->value ? setenv(item->name.text, item->value, 1) : unsetenv(item->name.text)) !=
            0)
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
