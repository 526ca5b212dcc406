#include "agent/runtime/foreign_types.h"

#include "agent/runtime/module_scope.h"
#include "agent/runtime/name_cache.h"
#include "base/hash.h"
#include "metadata/describing.h"
#include "metadata/flags.h"
#include "metadata/lookup.h"

#include <strings.h>

// 0 for a nested type too.
static uint32_t find_type(const struct module *module, struct span path)
{
    if (!module || !path.size || memchr(path.data, 0, path.size))
        return 0;
    uint8_t storage[128];
    struct buffer text = buffer_in(storage, sizeof storage);
    uint32_t type = 0;
    uint64_t key = hash_key(path, hash_pair(module->id, NAME_OF_FOREIGN_TYPE));
    if (name_cache_find(key, &text)) {
        type = reader_u32(&(struct reader){.data = text.data, .size = text.size});
    } else {
        buffer_append_span(&text, path);
        const char *whole = buffer_text(&text);
        char *dot = text.failed ? NULL : strrchr((char *)text.data, '.');
        if (dot)
            *dot = '\0';
        type = lookup_type(&module->metadata, dot ? whole : "", dot ? dot + 1 : whole);
        if (!text.failed)
            name_cache_add(key, (struct span){(const uint8_t *)&type, sizeof type});
    }
    buffer_free(&text);
    return type;
}

unsigned foreign_type_tag(struct span assembly, struct span path)
{
    const struct module *module = module_find_by_name(assembly);
    uint32_t type = find_type(module, path);
    return type ? described_tag_of_definition(&module->metadata.scope, type) : DESCRIBED_NAMED;
}

// The widest access of the members with that name, or METHOD_PUBLIC if there is none.
static uint32_t widest_access(const struct tables *tables, uint32_t type,
                              const struct description *member)
{
    bool is_field = member->signature.data[0] == SIGNATURE_FIELD;
    struct buffer name = {0};
    buffer_append_span(&name, member->name);
    uint32_t widest = 0;
    for (uint32_t row = 0;
         (row = lookup_next_member(tables, type, is_field ? TABLE_FIELD : TABLE_METHOD_DEF,
                                   buffer_text(&name), row));) {
        uint32_t access =
            METHOD_ACCESS_MASK &
            tables_cell(tables, row, is_field ? COLUMN_FIELD_FLAGS : COLUMN_METHOD_DEF_FLAGS);
        widest = access > widest ? access : widest;
    }
    buffer_free(&name);
    return widest ? widest : METHOD_PUBLIC;
}

// Any attribute of the assembly whose text starts with the name is taken for InternalsVisibleTo.
static bool names_as_friend(const struct tables *tables, struct span friend)
{
    uint32_t assembly = token_of(TABLE_ASSEMBLY, 1);
    for (uint32_t row = 0; (row = tables_find(tables, TABLE_CUSTOM_ATTRIBUTE,
                                              COLUMN_ATTRIBUTE_PARENT, assembly, row));) {
        struct reader value = reader_of(tables_blob(tables, row, COLUMN_ATTRIBUTE_VALUE));
        (void)reader_u16(&value);
        (void)signature_read_unsigned(&value);
        struct span start = reader_take(&value, friend.size);
        if (start.data &&
            strncasecmp((const char *)start.data, (const char *)friend.data, friend.size) == 0)
            return true;
    }
    return false;
}

static bool may_ignore_access_checks(const struct module *user)
{
    struct module_scope scope;
    bool may_ignore = !module_scope_open_whole(&scope, user) ||
                      import_get_custom_attribute_by_name(
                          scope.import, token_of(TABLE_ASSEMBLY, 1),
                          u"System.Runtime.CompilerServices.IgnoresAccessChecksToAttribute", NULL,
                          NULL) != S_FALSE;
    module_scope_close(&scope);
    return may_ignore;
}

uint32_t foreign_member_barrier(const struct module *user, const struct description *description)
{
    struct reader reader = reader_of(description->type);
    struct described_type named;
    struct span own = module_assembly_name(user);
    if (!described_type_read(&reader, &named) || span_equals(named.assembly, own))
        return 0;
    const struct module *module = module_find_by_name(named.assembly);
    uint32_t type = find_type(module, named.path);
    if (!type)
        return 0;
    const struct tables *tables = &module->metadata.tables;
    uint32_t access =
        description->signature.size ? widest_access(tables, type, description) : METHOD_PUBLIC;
    bool is_internal = access < METHOD_FAMILY ||
                       !(tables_cell(tables, type, COLUMN_TYPE_DEF_FLAGS) & TYPE_VISIBILITY_MASK);
    uint32_t barrier = access == METHOD_PRIVATE                       ? DESCRIPTION_IS_PRIVATE
                       : is_internal && !names_as_friend(tables, own) ? DESCRIPTION_IS_INTERNAL
                                                                      : 0;
    return barrier && !may_ignore_access_checks(user) ? barrier : 0;
}
