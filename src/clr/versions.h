// What differs between versions of the .NET runtime, one row for each. The table is constant, so
// any thread may read it. internals.h has the private facts that all versions share.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// A function's id points at its MethodDesc, which lies in a chunk that starts with the declaring
// type. One byte of the MethodDesc says how far it is from the end of the chunk's header.
struct method_desc_layout {
    unsigned distance_offset; // where that byte lies
    unsigned distance_unit;   // in bytes
    unsigned chunk_header_bytes;
};

// A field's handle points at its FieldDesc.
struct field_desc_layout {
    unsigned type_offset; // of the declaring type's id
    unsigned row_offset;  // of 32 bits that hold the field's metadata row below some flags
    // A small row may have a hash of the field's name packed above it. This mask leaves the row.
    uint32_t packed_row_mask;
};

// A column that is left out of a row means that the version has no such fault or known layout.
struct runtime_version {
    unsigned major;
    bool is_fully_tested;

    // NULL where the profiling API tells the type of a method that instantiations share.
    const struct method_desc_layout *method_desc;
    // No call describes a field's handle, so where this is NULL such fields have no names.
    const struct field_desc_layout *field_desc;

    // What a rundown takes for each compiled method, with room for a slower machine.
    // docs/performance.md says how to measure it.
    uint64_t rundown_ns_per_method;

    // The runtime can crash if a method is inlined again after its probe was reverted.
    bool crashes_on_inlining_after_revert;
    // The runtime reports no error for a ReJIT request in a module that is under hot reload.
    bool hides_hot_reload_refusal;
};

// NULL if that version is too old. One that is newer than the table gets a row with no private
// layouts, whose `major` is 0.
const struct runtime_version *runtime_version_find(unsigned major);
const struct runtime_version *runtime_version_oldest(void);
// Whether jitledger can record that version. It tries those that are newer than the table.
bool runtime_version_is_supported(unsigned major);
// The newest on which every test runs.
const struct runtime_version *runtime_version_newest_tested(void);
