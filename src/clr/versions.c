#include "clr/versions.h"

#include <stddef.h>

enum {
    USUAL_RUNDOWN_NS = 5000
};

static const struct method_desc_layout method_desc_of_8 = {
    .distance_offset = 2, .distance_unit = 8, .chunk_header_bytes = 24};
static const struct field_desc_layout field_desc_of_8 = {
    .type_offset = 0, .row_offset = 8, .packed_row_mask = 0x1FFFF};
static const struct async_data_layout async_data_of_11 = {
    .flags_offset = 6,
    .has_data = 0x40,
    .kind_mask = 0x7,
    .bytes_of_kind = {[0] = 16, [5] = 40},
    .parts = {{0x08, 8}, {0x10, 16}, {0x20, 8}},
    .is_async_variant = 0x04,
    .is_thunk = 0x10,
    .drops_result = 0x20,
};
static const struct method_table_layout method_table_of_8 = {
    .module_offset = 24, .row_offset = 8, .row_shift = 16};
static const struct method_table_layout method_table_of_9 = {
    .module_offset = 24, .row_offset = 8, .row_shift = 8};

// From the oldest on, with no gaps.
static const struct runtime_version versions[] = {
    {
        .major = 8,
        .method_table = &method_table_of_8,
        .method_desc = &method_desc_of_8,
        .field_desc = &field_desc_of_8,
        // Its rundown cannot be asked to leave out the maps from IL to machine code.
        .rundown_ns_per_method = 25000,
        .crashes_on_inlining_after_revert = true,
        .hides_hot_reload_refusal = true,
    },
    {
        .major = 9,
        .method_table = &method_table_of_9,
        .method_desc = &method_desc_of_8,
        .field_desc = &field_desc_of_8,
        .rundown_ns_per_method = USUAL_RUNDOWN_NS,
    },
    {
        .major = 10,
        .method_table = &method_table_of_9,
        .field_desc = &field_desc_of_8,
        .rundown_ns_per_method = USUAL_RUNDOWN_NS,
    },
    {
        .major = 11,
        .field_desc = &field_desc_of_8,
        .async_data = &async_data_of_11,
        .reads_dotnet_profiler_variables = true,
        .method_table = &method_table_of_9,
        .rundown_ns_per_method = USUAL_RUNDOWN_NS,
    },
};

static const struct runtime_version newer_version = {
    .is_unknown = true,
    .reads_dotnet_profiler_variables = true,
    .rundown_ns_per_method = USUAL_RUNDOWN_NS,
};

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

const struct runtime_version *runtime_version_newest(void)
{
    return &versions[VERSION_COUNT - 1];
}
