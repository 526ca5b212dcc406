#include "cli/obstacles/obstacles_survey.h"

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
