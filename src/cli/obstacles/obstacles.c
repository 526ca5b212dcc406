#include "cli/obstacles/obstacles.h"

#include "cli/obstacles/obstacles_survey.h"
#include "control/messages.h"
#include "diagnostics/proc.h"

#include <stdio.h>

bool checks_add(struct checks *checks, const char *name, enum check_status status,
                const char *cause, ...)
{
    checks->count += checks->count < MOST_CHECKS;
    struct check *check = &checks->items[checks->count - 1];
    *check = (struct check){.name = name, .status = status};
    va_list arguments;
    va_start(arguments, cause);
    (void)vsnprintf(check->cause, sizeof check->cause, cause, arguments);
    va_end(arguments);
    return status != CHECK_PROBLEM;
}

bool checks_advise(struct checks *checks, const char *remedy, ...)
{
    struct check *check = &checks->items[checks->count - 1];
    va_list arguments;
    va_start(arguments, remedy);
    (void)vsnprintf(check->remedy, sizeof check->remedy, remedy, arguments);
    va_end(arguments);
    return check->status != CHECK_PROBLEM;
}

void checks_add_error(struct checks *checks, const char *name, const struct error *error)
{
    const char *text = error->message;
    size_t length = strcspn(text, "\n");
    checks_add(checks, name, CHECK_PROBLEM, "%.*s",
               (int)length - (length && text[length - 1] == '.'), text);
    checks_advise(checks, "%s", text + length + (text[length] != '\0'));
}

const struct check *checks_first_problem(const struct checks *checks)
{
    for (size_t i = 0; i < checks->count; i++)
        if (checks->items[i].status == CHECK_PROBLEM)
            return &checks->items[i];
    return NULL;
}

static bool is_segment(const char *link, void *unused)
{
    (void)unused;
    const char *suffix = strrchr(link, '.');
    return suffix && (strcmp(suffix, ".seg") == 0 || strcmp(suffix, ".seg (deleted)") == 0);
}

static bool is_control_socket(const char *path, void *unused)
{
    (void)unused;
    return strcmp(path_file_name(path), CONTROL_SOCKET_NAME) == 0;
}

// The library also stays mapped after it has declined to load.
enum agent_presence obstacles_find_agent(const struct target *target)
{
    char path[TARGET_SOCKET_PATH_BYTES];
    if (!target->has_agent)
        return PRESENCE_NONE;
    if (target_has_descriptor(target, is_segment, NULL))
        return PRESENCE_RECORDING;
    return target_find_socket(target, is_control_socket, NULL, path) ? PRESENCE_IDLE
                                                                     : PRESENCE_NONE;
}

void obstacles_survey(const struct target *target, struct checks *checks)
{
    if (!obstacles_survey_access(target, checks) || !obstacles_survey_runtime(target, checks))
        return;
    obstacles_survey_platform(target, checks);
    obstacles_survey_state(target, checks);
    bool is_allowed = obstacles_survey_switches(target, checks);
    if (obstacles_survey_temporary_folder(target, checks) && is_allowed)
        obstacles_survey_socket(target, checks);
    obstacles_survey_staging(target, checks);
    obstacles_survey_slot(target, checks);
}

bool obstacles_check(const struct target *target, struct error *error)
{
    struct checks checks = {0};
    obstacles_survey(target, &checks);
    const struct check *problem = checks_first_problem(&checks);
    return !problem || error_set(error, "process %d cannot be attached: %s.\n%s", target->pid,
                                 problem->cause, problem->remedy);
}
