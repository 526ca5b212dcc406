#include "cli/command_list.h"

#include <string.h>

const struct command *const command_list[] = {
    &command_run,     &command_attach, &command_env,    &command_top,        &command_report,
    &command_methods, &command_show,   &command_probe,  &command_diff,       &command_audit,
    &command_export,  &command_ps,     &command_doctor, &command_completion, NULL,
};

const struct command *command_list_find(const char *name)
{
    for (const struct command *const *each = command_list; *each; each++)
        if (strcmp((*each)->name, name) == 0)
            return *each;
    return NULL;
}
