#include "cli/common/runtime_settings.h"

#include "arch/arch.h"
#include "arch/machines.h"
#include "clr/versions.h"
#include "control/launch.h"
#include "diagnostics/runtime.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

// The two spellings of one of the runtime's settings, in the order that it looks for them.
#define SPELLINGS(name) "DOTNET_" name, "COMPlus_" name

enum setting {
    SETTING_ABSENT,
    SETTING_OFF,
    SETTING_ON
};

static void add_spellings(struct spellings *spellings, enum prefixes prefixes, const char *variable,
                          const char *suffix)
{
    size_t size = sizeof spellings->names[0].text;
    if (prefixes == DOTNET_FIRST)
        (void)snprintf(spellings->names[spellings->count++].text, size, "DOTNET_%s%s", variable,
                       suffix);
    (void)snprintf(spellings->names[spellings->count++].text, size, "CORECLR_%s%s", variable,
                   suffix);
}

struct spellings settings_spellings(enum prefixes prefixes, const char *variable)
{
    struct spellings spellings = {0};
    if (strcmp(variable, PROFILER_PATH) == 0 || strcmp(variable, LISTENERS) == 0)
        for (const char *const *suffix = machine_variable_suffixes(arch_machine()); *suffix;
             suffix++)
            add_spellings(&spellings, prefixes, variable, *suffix);
    add_spellings(&spellings, prefixes, variable, "");
    return spellings;
}

bool settings_name_agent(struct span text)
{
    size_t size = strlen(AGENT_CLASS_ID);
    for (size_t i = 0; i + size <= text.size; i++) {
        const char *here = (const char *)text.data + i;
        if (strncasecmp(here, AGENT_CLASS_ID, size) == 0 ||
            strncasecmp(here, AGENT_BESIDE_CLASS_ID, size) == 0)
            return true;
    }
    return false;
}

const char *settings_get(const struct target *target, const char *name)
{
    const char *value = target ? target_variable(target, name) : getenv(name);
    return value && *value ? value : NULL;
}

// The runtime reads a switch as a hexadecimal number, and ignores one without digits.
static enum setting read_switch(const struct target *target, const char *name)
{
    const char *text = settings_get(target, name);
    if (!text)
        return SETTING_ABSENT;
    char *end = NULL;
    unsigned long value = strtoul(text, &end, 16);
    if (end == text)
        return SETTING_ABSENT;
    return value ? SETTING_ON : SETTING_OFF;
}

bool settings_is_on(const struct target *target, const char *name)
{
    return read_switch(target, name) == SETTING_ON;
}

enum prefixes settings_prefixes_of(const struct target *target)
{
    struct runtime_facts facts;
    const struct runtime_version *version =
        target->is_dotnet && runtime_read_version(target, &facts)
            ? runtime_version_find(facts.major)
            : runtime_version_newest();
    return version && version->reads_dotnet_profiler_variables ? DOTNET_FIRST : ONLY_CORECLR;
}

struct setting_name settings_prevailing(const struct target *target, enum prefixes prefixes,
                                        const char *variable)
{
    struct spellings spellings = settings_spellings(prefixes, variable);
    size_t rank = 0;
    while (rank + 1 < spellings.count && !settings_get(target, spellings.names[rank].text))
        rank++;
    return spellings.names[rank];
}

static const char *find_off(const struct target *target, const char *first, const char *second)
{
    const char *name = settings_get(target, first) ? first : second;
    return read_switch(target, name) == SETTING_OFF ? name : NULL;
}

// runtimeconfig.json has no such setting: the runtime reads these from the environment alone.
const char *settings_profiler_veto(const struct target *target)
{
    const char *name = find_off(target, SPELLINGS("EnableDiagnostics"));
    return name ? name : find_off(target, SPELLINGS("EnableDiagnostics_Profiler"));
}

const char *settings_socket_veto(const struct target *target)
{
    return find_off(target, SPELLINGS("EnableDiagnostics_IPC"));
}

bool settings_have_other_profiler(const struct target *target, enum prefixes prefixes)
{
    const char *profiler =
        settings_get(target, settings_prevailing(target, prefixes, PROFILER).text);
    return settings_is_on(target, settings_prevailing(target, prefixes, ENABLE_PROFILER).text) &&
           profiler && strcasecmp(profiler, AGENT_CLASS_ID) != 0;
}
