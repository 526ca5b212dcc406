#include "metadata/schema.h"

// A column is a table_id, for an index into that table, or one of these.
enum column_kind {
    TYPE_DEF_OR_REF = TABLE_COUNT,
    HAS_CONSTANT,
    HAS_CUSTOM_ATTRIBUTE,
    HAS_FIELD_MARSHAL,
    HAS_DECL_SECURITY,
    MEMBER_REF_PARENT,
    HAS_SEMANTICS,
    METHOD_DEF_OR_REF,
    MEMBER_FORWARDED,
    IMPLEMENTATION,
    CUSTOM_ATTRIBUTE_TYPE,
    RESOLUTION_SCOPE,
    TYPE_OR_METHOD_DEF,
    HAS_CUSTOM_DEBUG_INFORMATION,
    U16,
    U32,
    STRING,
    GUID,
    BLOB,
};

enum {
    FIRST_CODED = TYPE_DEF_OR_REF,
    LAST_CODED = HAS_CUSTOM_DEBUG_INFORMATION,
    UNUSED_TAG = 0xFF
};

struct list {
    const uint8_t *items;
    unsigned count;
};

#define LIST(...)                                                              \
    {                                                                          \
        (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}) \
    }

#define ATTRIBUTE_TARGETS                                                                          \
    TABLE_METHOD_DEF, TABLE_FIELD, TABLE_TYPE_REF, TABLE_TYPE_DEF, TABLE_PARAM,                    \
        TABLE_INTERFACE_IMPL, TABLE_MEMBER_REF, TABLE_MODULE, TABLE_DECL_SECURITY, TABLE_PROPERTY, \
        TABLE_EVENT, TABLE_STAND_ALONE_SIG, TABLE_MODULE_REF, TABLE_TYPE_SPEC, TABLE_ASSEMBLY,     \
        TABLE_ASSEMBLY_REF, TABLE_FILE, TABLE_EXPORTED_TYPE, TABLE_MANIFEST_RESOURCE,              \
        TABLE_GENERIC_PARAM, TABLE_GENERIC_PARAM_CONSTRAINT, TABLE_METHOD_SPEC

// A coded index (II.24.2.6) has a row number above a tag, which picks one of these tables.
static const struct list TARGETS[] = {
    [TYPE_DEF_OR_REF - FIRST_CODED] = LIST(TABLE_TYPE_DEF, TABLE_TYPE_REF, TABLE_TYPE_SPEC),
    [HAS_CONSTANT - FIRST_CODED] = LIST(TABLE_FIELD, TABLE_PARAM, TABLE_PROPERTY),
    [HAS_CUSTOM_ATTRIBUTE - FIRST_CODED] = LIST(ATTRIBUTE_TARGETS),
    [HAS_FIELD_MARSHAL - FIRST_CODED] = LIST(TABLE_FIELD, TABLE_PARAM),
    [HAS_DECL_SECURITY - FIRST_CODED] = LIST(TABLE_TYPE_DEF, TABLE_METHOD_DEF, TABLE_ASSEMBLY),
    [MEMBER_REF_PARENT - FIRST_CODED] =
        LIST(TABLE_TYPE_DEF, TABLE_TYPE_REF, TABLE_MODULE_REF, TABLE_METHOD_DEF, TABLE_TYPE_SPEC),
    [HAS_SEMANTICS - FIRST_CODED] = LIST(TABLE_EVENT, TABLE_PROPERTY),
    [METHOD_DEF_OR_REF - FIRST_CODED] = LIST(TABLE_METHOD_DEF, TABLE_MEMBER_REF),
    [MEMBER_FORWARDED - FIRST_CODED] = LIST(TABLE_FIELD, TABLE_METHOD_DEF),
    [IMPLEMENTATION - FIRST_CODED] = LIST(TABLE_FILE, TABLE_ASSEMBLY_REF, TABLE_EXPORTED_TYPE),
    [CUSTOM_ATTRIBUTE_TYPE - FIRST_CODED] =
        LIST(UNUSED_TAG, UNUSED_TAG, TABLE_METHOD_DEF, TABLE_MEMBER_REF, UNUSED_TAG),
    [RESOLUTION_SCOPE - FIRST_CODED] =
        LIST(TABLE_MODULE, TABLE_MODULE_REF, TABLE_ASSEMBLY_REF, TABLE_TYPE_REF),
    [TYPE_OR_METHOD_DEF - FIRST_CODED] = LIST(TABLE_TYPE_DEF, TABLE_METHOD_DEF),
    [HAS_CUSTOM_DEBUG_INFORMATION - FIRST_CODED] =
        LIST(ATTRIBUTE_TARGETS, TABLE_DOCUMENT, TABLE_LOCAL_SCOPE, TABLE_LOCAL_VARIABLE,
             TABLE_LOCAL_CONSTANT, TABLE_IMPORT_SCOPE),
};

static const struct list COLUMNS[TABLE_COUNT] = {
    [TABLE_MODULE] = LIST(U16, STRING, GUID, GUID, GUID),
    [TABLE_TYPE_REF] = LIST(RESOLUTION_SCOPE, STRING, STRING),
    [TABLE_TYPE_DEF] = LIST(U32, STRING, STRING, TYPE_DEF_OR_REF, TABLE_FIELD, TABLE_METHOD_DEF),
    [TABLE_FIELD_PTR] = LIST(TABLE_FIELD),
    [TABLE_FIELD] = LIST(U16, STRING, BLOB),
    [TABLE_METHOD_PTR] = LIST(TABLE_METHOD_DEF),
    [TABLE_METHOD_DEF] = LIST(U32, U16, U16, STRING, BLOB, TABLE_PARAM),
    [TABLE_PARAM_PTR] = LIST(TABLE_PARAM),
    [TABLE_PARAM] = LIST(U16, U16, STRING),
    [TABLE_INTERFACE_IMPL] = LIST(TABLE_TYPE_DEF, TYPE_DEF_OR_REF),
    [TABLE_MEMBER_REF] = LIST(MEMBER_REF_PARENT, STRING, BLOB),
    [TABLE_CONSTANT] = LIST(U16, HAS_CONSTANT, BLOB),
    [TABLE_CUSTOM_ATTRIBUTE] = LIST(HAS_CUSTOM_ATTRIBUTE, CUSTOM_ATTRIBUTE_TYPE, BLOB),
    [TABLE_FIELD_MARSHAL] = LIST(HAS_FIELD_MARSHAL, BLOB),
    [TABLE_DECL_SECURITY] = LIST(U16, HAS_DECL_SECURITY, BLOB),
    [TABLE_CLASS_LAYOUT] = LIST(U16, U32, TABLE_TYPE_DEF),
    [TABLE_FIELD_LAYOUT] = LIST(U32, TABLE_FIELD),
    [TABLE_STAND_ALONE_SIG] = LIST(BLOB),
    [TABLE_EVENT_MAP] = LIST(TABLE_TYPE_DEF, TABLE_EVENT),
    [TABLE_EVENT_PTR] = LIST(TABLE_EVENT),
    [TABLE_EVENT] = LIST(U16, STRING, TYPE_DEF_OR_REF),
    [TABLE_PROPERTY_MAP] = LIST(TABLE_TYPE_DEF, TABLE_PROPERTY),
    [TABLE_PROPERTY_PTR] = LIST(TABLE_PROPERTY),
    [TABLE_PROPERTY] = LIST(U16, STRING, BLOB),
    [TABLE_METHOD_SEMANTICS] = LIST(U16, TABLE_METHOD_DEF, HAS_SEMANTICS),
    [TABLE_METHOD_IMPL] = LIST(TABLE_TYPE_DEF, METHOD_DEF_OR_REF, METHOD_DEF_OR_REF),
    [TABLE_MODULE_REF] = LIST(STRING),
    [TABLE_TYPE_SPEC] = LIST(BLOB),
    [TABLE_IMPL_MAP] = LIST(U16, MEMBER_FORWARDED, STRING, TABLE_MODULE_REF),
    [TABLE_FIELD_RVA] = LIST(U32, TABLE_FIELD),
    [TABLE_ENC_LOG] = LIST(U32, U32),
    [TABLE_ENC_MAP] = LIST(U32),
    [TABLE_ASSEMBLY] = LIST(U32, U16, U16, U16, U16, U32, BLOB, STRING, STRING),
    [TABLE_ASSEMBLY_PROCESSOR] = LIST(U32),
    [TABLE_ASSEMBLY_OS] = LIST(U32, U32, U32),
    [TABLE_ASSEMBLY_REF] = LIST(U16, U16, U16, U16, U32, BLOB, STRING, STRING, BLOB),
    [TABLE_ASSEMBLY_REF_PROCESSOR] = LIST(U32, TABLE_ASSEMBLY_REF),
    [TABLE_ASSEMBLY_REF_OS] = LIST(U32, U32, U32, TABLE_ASSEMBLY_REF),
    [TABLE_FILE] = LIST(U32, STRING, BLOB),
    [TABLE_EXPORTED_TYPE] = LIST(U32, U32, STRING, STRING, IMPLEMENTATION),
    [TABLE_MANIFEST_RESOURCE] = LIST(U32, U32, STRING, IMPLEMENTATION),
    [TABLE_NESTED_CLASS] = LIST(TABLE_TYPE_DEF, TABLE_TYPE_DEF),
    [TABLE_GENERIC_PARAM] = LIST(U16, U16, TYPE_OR_METHOD_DEF, STRING),
    [TABLE_METHOD_SPEC] = LIST(METHOD_DEF_OR_REF, BLOB),
    [TABLE_GENERIC_PARAM_CONSTRAINT] = LIST(TABLE_GENERIC_PARAM, TYPE_DEF_OR_REF),
    [TABLE_DOCUMENT] = LIST(BLOB, GUID, BLOB, GUID),
    [TABLE_METHOD_DEBUG_INFORMATION] = LIST(TABLE_DOCUMENT, BLOB),
    [TABLE_LOCAL_SCOPE] = LIST(TABLE_METHOD_DEF, TABLE_IMPORT_SCOPE, TABLE_LOCAL_VARIABLE,
                               TABLE_LOCAL_CONSTANT, U32, U32),
    [TABLE_LOCAL_VARIABLE] = LIST(U16, U16, STRING),
    [TABLE_LOCAL_CONSTANT] = LIST(STRING, BLOB),
    [TABLE_IMPORT_SCOPE] = LIST(TABLE_IMPORT_SCOPE, BLOB),
    [TABLE_STATE_MACHINE_METHOD] = LIST(TABLE_METHOD_DEF, TABLE_METHOD_DEF),
    [TABLE_CUSTOM_DEBUG_INFORMATION] = LIST(HAS_CUSTOM_DEBUG_INFORMATION, GUID, BLOB),
};

// The tables that a column can refer to. A plain index is a coded one with a single target.
static struct list targets_of(enum table_id table, unsigned column)
{
    if (table >= TABLE_COUNT || column >= COLUMNS[table].count)
        return (struct list){0};
    const uint8_t *kind = &COLUMNS[table].items[column];
    if (*kind < FIRST_CODED)
        return (struct list){kind, 1};
    return *kind <= LAST_CODED ? TARGETS[*kind - FIRST_CODED] : (struct list){0};
}

static unsigned tag_bits(struct list targets)
{
    unsigned bits = 0;
    while (1U << bits < targets.count)
        bits++;
    return bits;
}

static bool is_wide(enum table_id table, unsigned column, const struct schema_sizes *sizes)
{
    switch (COLUMNS[table].items[column]) {
    case U16:
        return false;
    case U32:
        return true;
    case STRING:
        return sizes->wide_strings;
    case GUID:
        return sizes->wide_guids;
    case BLOB:
        return sizes->wide_blobs;
    default:
        break;
    }
    struct list targets = targets_of(table, column);
    uint32_t most_rows = (uint32_t)UINT16_MAX >> tag_bits(targets);
    for (unsigned tag = 0; tag < targets.count; tag++) {
        if (targets.items[tag] != UNUSED_TAG && sizes->rows[targets.items[tag]] > most_rows)
            return true;
    }
    return sizes->wide_rows;
}

unsigned schema_lay_out(enum table_id table, const struct schema_sizes *sizes,
                        uint8_t offsets[SCHEMA_MAX_COLUMNS + 1])
{
    unsigned count = table < TABLE_COUNT ? COLUMNS[table].count : 0;
    offsets[0] = 0;
    for (unsigned column = 0; column < count; column++)
        offsets[column + 1] = (uint8_t)(offsets[column] + (is_wide(table, column, sizes) ? 4 : 2));
    return count;
}

uint32_t schema_decode(enum table_id table, unsigned column, uint32_t cell)
{
    struct list targets = targets_of(table, column);
    unsigned bits = tag_bits(targets);
    uint32_t tag = cell & ((1U << bits) - 1);
    uint32_t row = cell >> bits;
    if (tag >= targets.count || targets.items[tag] == UNUSED_TAG || row == 0 || row > TOKEN_MAX_ROW)
        return 0;
    return token_of(targets.items[tag], row);
}

uint32_t schema_encode(enum table_id table, unsigned column, uint32_t token)
{
    struct list targets = targets_of(table, column);
    if (token_table(token) >= TABLE_COUNT || token_row(token) == 0)
        return 0;
    for (unsigned tag = 0; tag < targets.count; tag++) {
        if (targets.items[tag] == token_table(token))
            return token_row(token) << tag_bits(targets) | tag;
    }
    return 0;
}
