#include "clr/versions.h"

#include <stddef.h>

enum {
    USUAL_RUNDOWN_NS = 5000
};

static const struct method_desc_layout method_desc_of_8 = {
    .distance_offset = 2, .distance_unit = 8, .chunk_header_bytes = 24};
static const struct field_desc_layout field_desc_of_8 = {
    .type_offset = 0, .row_offset = 8, .packed_row_mask = 0x1FFFF};

// From the oldest on, with no gaps.
static const struct runtime_version versions[] = {
    {
        .major = 8,
        .is_fully_tested = true,
        .method_desc = &method_desc_of_8,
        .field_desc = &field_desc_of_8,
        // Its rundown cannot be asked to leave out the maps from IL to machine code.
        .rundown_ns_per_method = 25000,
        .crashes_on_inlining_after_revert = true,
        .hides_hot_reload_refusal = true,
    },
    {
        .major = 9,
        .is_fully_tested = true,
        .method_desc = &method_desc_of_8,
        .field_desc = &field_desc_of_8,
        .rundown_ns_per_method = USUAL_RUNDOWN_NS,
    },
    {
        .major = 10,
        .is_fully_tested = true,
        .field_desc = &field_desc_of_8,
        .rundown_ns_per_method = USUAL_RUNDOWN_NS,
    },
    {
        .major = 11,
        .rundown_ns_per_method = USUAL_RUNDOWN_NS,
    },
};

static const struct runtime_version newer_version = {.rundown_ns_per_method = USUAL_RUNDOWN_NS};

enum {
    VERSION_COUNT = sizeof versions / sizeof versions[0]
};

const struct runtime_version *runtime_version_find(unsigned major)
{
    for (size_t i = 0; i < VERSION_COUNT; i++)
        if (versions[i].major == major)
            return &versions[i];
    return runtime_version_is_supported(major) ? &newer_version : NULL;
}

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
    size_t newest = VERSION_COUNT - 1;
    while (newest && !versions[newest].is_fully_tested)
        newest--;
    return &versions[newest];
}
