#include "cli/common/runtime_settings.h"

#include "arch/arch.h"
#include "arch/machines.h"
#include "control/launch.h"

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

struct setting_name settings_name_for_processor(const char *plain)
{
    struct setting_name name;
    (void)snprintf(name.text, sizeof name.text, "%s%s", plain,
                   machine_variable_suffix(arch_machine()));
    return name;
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

static const char *find_off(const struct target *target, const char *first, const char *second)
{
    const char *name = settings_get(target, first) ? first : second;
    return read_switch(target, name) == SETTING_OFF ? name : NULL;
}

// runtimeconfig.json has no such setting: .NET 8 to 10 read these from the environment alone.
const char *settings_profiler_veto(const struct target *target)
{
    const char *name = find_off(target, SPELLINGS("EnableDiagnostics"));
    return name ? name : find_off(target, SPELLINGS("EnableDiagnostics_Profiler"));
}

const char *settings_socket_veto(const struct target *target)
{
    return find_off(target, SPELLINGS("EnableDiagnostics_IPC"));
}

bool settings_have_other_profiler(const struct target *target)
{
    const char *profiler = settings_get(target, PROFILER);
    return settings_is_on(target, ENABLE_PROFILER) && profiler &&
           strcasecmp(profiler, AGENT_CLASS_ID) != 0;
}
