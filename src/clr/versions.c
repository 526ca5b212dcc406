#include "clr/versions.h"

static const struct runtime_version versions[] = {{8}, {9}, {10}, {11}};

const struct runtime_version *runtime_version_oldest(void)
{
    return &versions[0];
}

bool runtime_version_is_supported(unsigned major)
{
    return major >= versions[0].major;
}

const struct runtime_version *runtime_version_newest_tested(void)
{
    return &versions[2];
}
