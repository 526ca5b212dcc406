#include "agent/runtime/emitter.h"

#include "agent/core/profiler.h"
#include "cil/rewrite.h"
#include "clr/assembly_emit.h"
#include "metadata/lookup.h"
#include "metadata/signature.h"

bool emitter_open(struct emitter *emitter, const struct module *module)
{
    *emitter = (struct emitter){.module = module};
    if (clr_get_module_metadata(profiler_info(), module->runtime_id, METADATA_WRITE, &IID_EMIT,
                                &emitter->emit) != S_OK)
        emitter->emit = NULL;
    return emitter->emit != NULL;
}

void emitter_close(struct emitter *emitter)
{
    if (emitter->emit)
        (void)com_release(emitter->emit);
    emitter->emit = NULL;
}

uint32_t emitter_signature(const struct emitter *emitter, struct span blob)
{
    uint32_t token = 0;
    return emitter->emit && emit_get_token_from_sig(emitter->emit, blob.data, (uint32_t)blob.size,
                                                    &token) >= 0
               ? token
               : 0;
}

static uint32_t add_reference(const struct emitter *emitter, uint32_t assembly,
                              const clr_char *type_name, const clr_char *name,
                              struct span signature)
{
    uint32_t type = 0, method = 0;
    bool is_added = emitter->emit && assembly &&
                    emit_define_type_ref_by_name(emitter->emit, assembly, type_name, &type) >= 0 &&
                    emit_define_member_ref(emitter->emit, type, name, signature.data,
                                           (uint32_t)signature.size, &method) >= 0 &&
                    clr_apply_metadata(profiler_info(), emitter->module->runtime_id) == S_OK;
    return is_added ? method : 0;
}

uint32_t emitter_hash_code(const struct emitter *emitter)
{
    static const uint8_t signature[] = {SIGNATURE_MANAGED, 1, ELEMENT_I4, ELEMENT_OBJECT};
    const struct image *image = &emitter->module->metadata;
    uint32_t object = lookup_type_reference(image, "System", "Object");
    if (!object)
        return lookup_method(
            image, lookup_type(image, "System.Runtime.CompilerServices", "RuntimeHelpers"),
            "GetHashCode", "(object): int");
    // Whichever assembly gives this module System.Object also has RuntimeHelpers.
    uint32_t assembly = tables_reference(&image->tables, object, COLUMN_TYPE_REF_SCOPE);
    return add_reference(emitter, assembly, u"System.Runtime.CompilerServices.RuntimeHelpers",
                         u"GetHashCode", (struct span){signature, sizeof signature});
}

// The runtime binds this name itself, so the reference loads nothing and runs no resolver.
static uint32_t refer_to_core_library(const struct emitter *emitter)
{
    struct clr_assembly_emit *emit = NULL;
    uint32_t token = 0;
    if (!emitter->emit || com_query(emitter->emit, &IID_ASSEMBLY_EMIT, &emit) != S_OK)
        return 0;
    hresult status =
        emit_define_assembly_ref(emit, NULL, 0, u"System.Private.CoreLib",
                                 &(struct clr_assembly_metadata){0}, NULL, 0, 0, &token);
    (void)com_release(emit);
    return status >= 0 ? token : 0;
}

uint32_t emitter_increment(const struct emitter *emitter)
{
    static const uint8_t signature[] = {SIGNATURE_MANAGED, 1, ELEMENT_I8, ELEMENT_BYREF,
                                        ELEMENT_I8};
    const struct image *image = &emitter->module->metadata;
    if (span_is(image_assembly_name(image), "System.Private.CoreLib"))
        return lookup_method(image, lookup_type(image, "System.Threading", "Interlocked"),
                             "Increment", "(ref long): long");
    return add_reference(emitter, refer_to_core_library(emitter), u"System.Threading.Interlocked",
                         u"Increment", (struct span){signature, sizeof signature});
}

void locals_begin(struct locals *locals, const struct module *module, uint32_t token)
{
    *locals = (struct locals){0};
    if (!token)
        return;
    struct reader old = reader_of(tables_blob(&module->metadata.tables, token, COLUMN_SIGNATURE));
    bool is_locals = reader_u8(&old) == SIGNATURE_LOCALS;
    locals->count = signature_read_unsigned(&old);
    // Some compilers leave bytes after the last type.
    size_t start = old.offset;
    for (uint32_t i = 0; i < locals->count && signature_skip_type(&old); i++)
        continue;
    if (is_locals && !old.failed)
        buffer_append(&locals->types, old.data + start, old.offset - start);
    else
        locals->types.failed = true;
}

uint32_t locals_add(struct locals *locals, struct span type)
{
    buffer_append_span(&locals->types, type);
    return locals->count++;
}

uint32_t emitter_locals(const struct emitter *emitter, struct locals *locals)
{
    struct buffer blob = {0};
    buffer_append_u8(&blob, SIGNATURE_LOCALS);
    signature_append_unsigned(&blob, locals->count);
    buffer_append_span(&blob, buffer_span(&locals->types));
    bool is_whole = !blob.failed && !locals->types.failed && locals->count < UINT16_MAX;
    uint32_t token = is_whole ? emitter_signature(emitter, buffer_span(&blob)) : 0;
    buffer_free(&blob);
    buffer_free(&locals->types);
    return token;
}

hresult control_set_body(struct clr_function_control *control, struct span body, struct span map)
{
    hresult status = control_set_il_function_body(control, (uint32_t)body.size, body.data);
    uint32_t count = (uint32_t)(map.size / sizeof(struct il_move));
    return status < 0 ? status : control_set_il_instrumented_code_map(control, count, map.data);
}
