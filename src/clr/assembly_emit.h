// The call of IMetaDataAssemblyEmit that the agent makes, named after the original.
#pragma once

#include "clr/com.h"

struct clr_assembly_emit;

static const struct guid IID_ASSEMBLY_EMIT = GUID(211EF15B, 5317, 4438, B196, DEC87B887693);

// Zeroed, it asks for any version.
struct clr_assembly_metadata {
    uint16_t version[4];
    clr_char *locale;
    uint32_t locale_size;
    uint32_t *processors;
    uint32_t processor_count;
    void *systems;
    uint32_t system_count;
};

// clang-format off
COM_METHOD(4, emit_define_assembly_ref,
           (struct clr_assembly_emit *self, const void *key, uint32_t key_size, const clr_char *name,
            const struct clr_assembly_metadata *metadata, const void *hash, uint32_t hash_size,
            uint32_t flags, uint32_t *token),
           (self, key, key_size, name, metadata, hash, hash_size, flags, token))
// clang-format on
