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

// A method that returns a task may exist twice in the runtime, under one token: as it is declared,
// and as an "async variant" that runtime-async code calls. Each of the two has a MethodDesc, which
// is followed by some optional parts and then by 32 bits that say which it is.
struct async_data_layout {
    unsigned flags_offset; // of the MethodDesc's 16 bits of flags, which the next four describe
    uint16_t has_data;
    uint16_t kind_mask;
    uint8_t bytes_of_kind[8]; // the size of each kind of MethodDesc; 0 if it has no IL
    struct {
        uint16_t flag;
        uint8_t bytes;
    } parts[3];

    // Among the 32 bits.
    uint32_t is_async_variant;
    uint32_t is_thunk;     // the method's IL was written for the other of the two
    uint32_t drops_result; // it lets a Task<T> method override one that returns Task
};

// A type's id points at its MethodTable.
struct method_table_layout {
    unsigned module_offset; // of the id of the module that defines it
    unsigned row_offset;    // of 32 bits that hold the type's metadata row above some flags
    unsigned row_shift;
};

// A column that is left out of a row means that the version has no such fault or known layout.
struct runtime_version {
    unsigned major;
    bool is_unknown; // it is newer than the table

    // NULL where the profiling API tells the type of a method that instantiations share.
    const struct method_desc_layout *method_desc;
    // No call describes a field's handle, so where this is NULL such fields have no names.
    const struct field_desc_layout *field_desc;
    // NULL where no method has an async variant. On an unknown version it may have one.
    const struct async_data_layout *async_data;

    // The variables that load profilers may also begin with DOTNET_, which outranks CORECLR_.
    bool reads_dotnet_profiler_variables;
    // No call tells safely whether a number in machine code is a type. Where this is NULL, frames
    // mention no types, and inlined methods are more often listed as alternatives.
    const struct method_table_layout *method_table;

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
// The last row of the table.
const struct runtime_version *runtime_version_newest(void);
