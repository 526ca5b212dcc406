// Checks a process's file system: its temporary folder, its diagnostics socket, and the places from
// which it could load the agent. These checks write nothing.
//
// obstacles_survey.h has the rules that all checks follow.
#pragma once

#include "cli/obstacles/checks.h"
#include "diagnostics/target.h"

bool obstacles_survey_temporary_folder(const struct target *target, struct checks *checks);
void obstacles_survey_socket(const struct target *target, struct checks *checks);
void obstacles_survey_staging(const struct target *target, struct checks *checks);

// These two say why the target cannot use a path, in a constant text such as "is read-only". They
// return NULL if it can.
const char *obstacles_folder_fault(const struct target *target, const char *path, bool holds_code);
const char *obstacles_library_fault(const struct target *target, const char *path);

enum {
    MOST_STAGING_FOLDERS = 6
};

// Lists the folders in which a copy of the agent may be put for the target, best first, and returns
// how many there are. The texts are valid as long as the target.
size_t obstacles_staging_folders(const struct target *target,
                                 const char *folders[MOST_STAGING_FOLDERS]);
// Whether the target sees this very file at the same path, and may map it as code.
bool obstacles_allow_in_place(const struct target *target, const char *agent);
