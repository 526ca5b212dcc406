// What differs between versions of the .NET runtime, one row for each. The table is constant, so
// any thread may read it.
#pragma once

#include <stdbool.h>

struct runtime_version {
    unsigned major;
};

const struct runtime_version *runtime_version_oldest(void);
// Whether jitledger can record that version. It tries those that are newer than the table.
bool runtime_version_is_supported(unsigned major);
// The newest on which every test runs.
const struct runtime_version *runtime_version_newest_tested(void);
