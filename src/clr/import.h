// The calls of IMetaDataImport2, IMetaDataAssemblyImport and IMetaDataEmit that the agent makes.
// Each is named after the original.
#pragma once

#include "clr/com.h"

struct clr_import;
struct clr_assembly_import;
struct clr_emit;

enum {
    METADATA_READ = 0,
    METADATA_WRITE = 1
};

static const struct guid IID_ASSEMBLY_IMPORT = GUID(EE62470B, E94B, 424E, 9B7C, 2F00C9249F93);
static const struct guid IID_EMIT = GUID(BA3FEE4C, ECB9, 4E41, 83B7, 183FA41CD859);
static const struct guid IID_IMPORT_2 = GUID(FCE5EFA0, 8BBA, 4F8E, A036, 8F2022B08466);

// clang-format off
COM_METHOD(3, import_close_enum, (struct clr_import *self, void *enumerator), (self, enumerator))
COM_METHOD(12, import_get_type_def_props,
           (struct clr_import *self, uint32_t token, clr_char *name, uint32_t capacity,
            uint32_t *length, uint32_t *flags, uint32_t *base),
           (self, token, name, capacity, length, flags, base))
COM_METHOD(14, import_get_type_ref_props,
           (struct clr_import *self, uint32_t token, uint32_t *scope, clr_char *name,
            uint32_t capacity, uint32_t *length),
           (self, token, scope, name, capacity, length))
COM_METHOD(18, import_enum_methods,
           (struct clr_import *self, void **enumerator, uint32_t type, uint32_t *tokens,
            uint32_t capacity, uint32_t *count),
           (self, enumerator, type, tokens, capacity, count))
COM_METHOD(30, import_get_method_props,
           (struct clr_import *self, uint32_t token, uint32_t *parent, clr_char *name,
            uint32_t capacity, uint32_t *length, uint32_t *flags, const uint8_t **signature,
            uint32_t *signature_size, uint32_t *rva, uint32_t *implementation_flags),
           (self, token, parent, name, capacity, length, flags, signature, signature_size, rva,
            implementation_flags))
COM_METHOD(31, import_get_member_ref_props,
           (struct clr_import *self, uint32_t token, uint32_t *parent, clr_char *name,
            uint32_t capacity, uint32_t *length, const uint8_t **signature, uint32_t *signature_size),
           (self, token, parent, name, capacity, length, signature, signature_size))
COM_METHOD(41, import_get_sig_from_token,
           (struct clr_import *self, uint32_t token, const uint8_t **signature, uint32_t *size),
           (self, token, signature, size))
COM_METHOD(42, import_get_module_ref_props,
           (struct clr_import *self, uint32_t token, clr_char *name, uint32_t capacity, uint32_t *length),
           (self, token, name, capacity, length))
COM_METHOD(44, import_get_type_spec_from_token,
           (struct clr_import *self, uint32_t token, const uint8_t **signature, uint32_t *size),
           (self, token, signature, size))
COM_METHOD(47, import_get_user_string,
           (struct clr_import *self, uint32_t token, clr_char *text, uint32_t capacity, uint32_t *length),
           (self, token, text, capacity, length))
COM_METHOD(48, import_get_pinvoke_map,
           (struct clr_import *self, uint32_t method, uint32_t *flags, clr_char *name,
            uint32_t capacity, uint32_t *length, uint32_t *library),
           (self, method, flags, name, capacity, length, library))
COM_METHOD(56, import_get_member_props,
           (struct clr_import *self, uint32_t token, uint32_t *parent, clr_char *name,
            uint32_t capacity, uint32_t *length, uint32_t *flags, const uint8_t **signature,
            uint32_t *signature_size, uint32_t *rva, uint32_t *implementation_flags,
            uint32_t *constant_type, const void **constant, uint32_t *constant_length),
           (self, token, parent, name, capacity, length, flags, signature, signature_size, rva,
            implementation_flags, constant_type, constant, constant_length))
COM_METHOD(60, import_get_custom_attribute_by_name,
           (struct clr_import *self, uint32_t owner, const clr_char *name, const void **value, uint32_t *size),
           (self, owner, name, value, size))
// Returns a truth value, not a status.
COM_METHOD(61, import_is_valid_token, (struct clr_import *self, uint32_t token), (self, token))
COM_METHOD(62, import_get_nested_class_props,
           (struct clr_import *self, uint32_t token, uint32_t *enclosing), (self, token, enclosing))
COM_METHOD(65, import_enum_generic_params,
           (struct clr_import *self, void **enumerator, uint32_t owner, uint32_t *tokens,
            uint32_t capacity, uint32_t *count),
           (self, enumerator, owner, tokens, capacity, count))
COM_METHOD(66, import_get_generic_param_props,
           (struct clr_import *self, uint32_t token, uint32_t *index, uint32_t *flags, uint32_t *owner,
            uint32_t *reserved, clr_char *name, uint32_t capacity, uint32_t *length),
           (self, token, index, flags, owner, reserved, name, capacity, length))
COM_METHOD(67, import_get_method_spec_props,
           (struct clr_import *self, uint32_t token, uint32_t *method, const uint8_t **signature,
            uint32_t *size),
           (self, token, method, signature, size))

COM_METHOD(4, import_get_assembly_ref_props,
           (struct clr_assembly_import *self, uint32_t token, const void **key, uint32_t *key_size,
            clr_char *name, uint32_t capacity, uint32_t *length, void *metadata, const void **hash,
            uint32_t *hash_size, uint32_t *flags),
           (self, token, key, key_size, name, capacity, length, metadata, hash, hash_size, flags))

COM_METHOD(12, emit_define_type_ref_by_name,
           (struct clr_emit *self, uint32_t scope, const clr_char *name, uint32_t *token),
           (self, scope, name, token))
COM_METHOD(14, emit_define_member_ref,
           (struct clr_emit *self, uint32_t parent, const clr_char *name, const uint8_t *signature,
            uint32_t size, uint32_t *token),
           (self, parent, name, signature, size, token))
COM_METHOD(23, emit_get_token_from_sig,
           (struct clr_emit *self, const uint8_t *signature, uint32_t size, uint32_t *token),
           (self, signature, size, token))
// clang-format on
