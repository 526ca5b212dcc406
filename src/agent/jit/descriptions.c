#include "agent/jit/descriptions.h"

#include "agent/core/profiler.h"
#include "agent/runtime/foreign_types.h"
#include "agent/runtime/name_cache.h"
#include "agent/runtime/naming.h"
#include "base/hash.h"
#include "metadata/describing.h"

// One description while it is being made. Its parts lie in `bytes`, one after the other.
struct draft {
    struct describing describing;
    struct module_scope scope;
    struct buffer bytes;
    size_t type_end, name_end, signature_end;
    uint8_t storage[384];
};

static void describe_handle(struct describing *describing, uint64_t handle, bool is_definition);

static void use_module(struct describing *describing, struct module_scope *scope,
                       const struct module *module, uint32_t token)
{
    describing->scope = module_scope_open(scope, module, token);
    describing->assembly = module->has_metadata ? image_assembly_name(&module->metadata)
                                                : module_assembly_name(module);
    describing->find_tag = module->flags & IMAGE_EMITTED ? foreign_type_tag : NULL;
    describing->is_spoiled |= !describing->scope;
}

static bool is_describable(class_id type)
{
    int kind = 0;
    return clr_get_class_id_info2(profiler_info(), type, NULL, NULL, NULL, 0, &(uint32_t){0},
                                  NULL) >= 0 ||
           clr_is_array_class(profiler_info(), type, &kind, &(class_id){0}, &(uint32_t){0}) == S_OK;
}

// False if the type has no count of arguments.
static bool describe_class_name(struct describing *describing, module_id id, uint32_t token)
{
    const struct module *module = module_get(id);
    if (!module) {
        describing->is_spoiled = true;
        return false;
    }
    struct describing inner = *describing;
    struct module_scope scope;
    use_module(&inner, &scope, module, token);
    bool has_count = describe_definition(&inner, token);
    module_scope_close(&scope);
    describing->is_spoiled = inner.is_spoiled;
    return has_count;
}

// NOLINTBEGIN(misc-no-recursion): bounded by DESCRIPTION_DEEPEST

static void describe_handles(struct describing *describing, const class_id *types, uint32_t count)
{
    // A list that fills the room may be longer than the runtime said.
    describing->is_spoiled |= count >= USUAL_TYPE_ARGUMENTS;
    for (uint32_t i = 0; i < count && !describing->is_spoiled; i++)
        describe_handle(describing, types[i], false);
}

static void describe_handle(struct describing *describing, uint64_t handle, bool is_definition)
{
    if (!describing_enter(describing))
        return;
    class_id parts[USUAL_TYPE_ARGUMENTS];
    module_id module = 0;
    uint32_t token = 0, count = 0;
    int kind = 0;
    if (handle && clr_get_class_id_info2(profiler_info(), handle, &module, &token, NULL,
                                         USUAL_TYPE_ARGUMENTS, &count, parts) >= 0) {
        // The runtime does not describe the parameters of an open generic type.
        count = count && is_describable(parts[0]) ? count : 0;
        if (describe_class_name(describing, module, token) && !is_definition) {
            buffer_append_varint(describing->out, count);
            describe_handles(describing, parts, count);
        }
    } else if (handle && !is_definition &&
               clr_is_array_class(profiler_info(), handle, &kind, parts, &count) == S_OK) {
        buffer_append_u8(describing->out, count == 1 ? ELEMENT_SZARRAY : ELEMENT_ARRAY);
        if (count != 1)
            buffer_append_varint(describing->out, count);
        describe_handle(describing, parts[0], false);
    } else {
        buffer_append_u8(describing->out, DESCRIBED_UNKNOWN);
        describing->is_spoiled |= is_definition;
    }
    describing->depth--;
}

// NOLINTEND(misc-no-recursion)

static void draft_begin(struct draft *draft)
{
    draft->bytes = buffer_in(draft->storage, sizeof draft->storage);
    draft->scope.import = NULL;
    draft->type_end = draft->name_end = draft->signature_end = 0;
    draft->describing =
        (struct describing){.out = &draft->bytes, .describe_handle = describe_handle};
}

static struct span part_of(const struct draft *draft, size_t start, size_t end)
{
    return (struct span){draft->bytes.data + start, end - start};
}

// `user` is the module whose access is checked, or NULL. With a key, the result is remembered.
static void draft_finish(struct draft *draft, uint32_t token, const struct module *user,
                         uint64_t key, struct buffer *list)
{
    module_scope_close(&draft->scope);
    if (!draft->describing.is_spoiled && !draft->bytes.failed) {
        struct description description = {
            .token = token,
            .type = part_of(draft, 0, draft->type_end),
            .name = part_of(draft, draft->type_end, draft->name_end),
            .signature = part_of(draft, draft->name_end, draft->signature_end),
            .arguments = part_of(draft, draft->signature_end, draft->bytes.size),
        };
        description.flags = user ? foreign_member_barrier(user, &description) : 0;
        size_t start = list->size;
        description_append(list, &description);
        if (key && !list->failed)
            name_cache_add(key, (struct span){list->data + start, list->size - start});
    }
    buffer_free(&draft->bytes);
}

static bool recall(uint64_t key, uint32_t token, struct buffer *list)
{
    uint8_t storage[384];
    struct buffer known = buffer_in(storage, sizeof storage);
    struct description description;
    bool is_known = name_cache_find(key, &known);
    struct reader reader = reader_of(buffer_span(&known));
    is_known = is_known && description_next(&reader, &description);
    description.token = token;
    if (is_known)
        description_append(list, &description);
    buffer_free(&known);
    return is_known;
}

static void end_type(struct draft *draft)
{
    draft->type_end = draft->name_end = draft->signature_end = draft->bytes.size;
}

static void add_signature(struct draft *draft, struct span blob)
{
    draft->name_end = draft->bytes.size;
    describe_signature(&draft->describing, blob);
    draft->signature_end = draft->bytes.size;
}

// A `type` of 0 stands for the one that the scope names.
static void add_member(struct draft *draft, uint32_t token, class_id type)
{
    struct describing *describing = &draft->describing;
    const struct metadata_scope *scope = describing->scope;
    uint8_t storage[96];
    struct buffer name = buffer_in(storage, sizeof storage);
    struct span blob = {0};
    uint32_t parent = 0;
    describing->is_spoiled |=
        !scope || !scope->calls->member(scope, token, &name, &parent, &blob) || name.failed;
    if (!describing->is_spoiled) {
        if (type)
            describe_handle(describing, type, false);
        else
            describe_type_token(describing, parent);
        end_type(draft);
        buffer_append_span(&draft->bytes, buffer_span(&name));
        add_signature(draft, blob);
    }
    buffer_free(&name);
}

// The module is NULL if the runtime does not tell.
static const struct module *read_dynamic(function_id function, struct span *signature)
{
    module_id host = 0;
    uint32_t size = 0;
    hresult status = clr_get_dynamic_function_info(
        profiler_info(), function, &host, &signature->data, &size, 0, &(uint32_t){0}, NULL);
    signature->size = size;
    return status >= 0 ? module_get(host) : NULL;
}

// A dynamic method gets no name here, since its name may hold a secret.
static void add_dynamic(struct draft *draft, const struct module *host, struct span signature)
{
    draft->describing.is_spoiled |= !host;
    if (!host)
        return;
    use_module(&draft->describing, &draft->scope, host, 0);
    add_signature(draft, signature);
}

static void add_function(struct draft *draft, function_id function, class_id exact_type)
{
    class_id arguments[USUAL_TYPE_ARGUMENTS];
    class_id type = 0;
    module_id id = 0;
    uint32_t token = 0, count = 0;
    const struct module *module = NULL;
    // The methods of an array have no token.
    if (clr_get_function_info2(profiler_info(), function, 0, &type, &id, &token,
                               USUAL_TYPE_ARGUMENTS, &count, arguments) < 0 ||
        !token_row(token) || !(module = module_get(id))) {
        draft->describing.is_spoiled = true;
        return;
    }
    type = exact_type ? exact_type : type ? type : function_shared_type(function);
    use_module(&draft->describing, &draft->scope, module, token);
    add_member(draft, token, type);
    if (count && is_describable(arguments[0]))
        describe_handles(&draft->describing, arguments, count);
}

static void add_field(struct draft *draft, uintptr_t field, class_id exact_type)
{
    struct field_facts facts;
    if (!field_handle_read(field, &facts)) {
        draft->describing.is_spoiled = true;
        return;
    }
    use_module(&draft->describing, &draft->scope, facts.module, facts.token);
    add_member(draft, facts.token, exact_type ? exact_type : facts.type);
}

static void append_resolution(const struct dynamic_info *info, const struct module *host,
                              const struct resolution *resolution, struct buffer *list)
{
    uintptr_t member = resolution->method | resolution->field;
    uint64_t key = hash_pair(hash_pair(member, resolution->type), NAME_OF_DESCRIPTION);
    bool is_handle = member || resolution->type;
    if (is_handle ? recall(key, resolution->token, list) : !resolution->is_signature)
        return;
    struct draft draft;
    draft_begin(&draft);
    struct span signature = {0};
    clr_bool is_dynamic = 0;
    if (resolution->method)
        (void)clr_is_function_dynamic(profiler_info(), resolution->method, &is_dynamic);
    if (is_dynamic) {
        const struct module *callee_host = read_dynamic(resolution->method, &signature);
        add_dynamic(&draft, callee_host, signature);
    } else if (resolution->method) {
        add_function(&draft, resolution->method, resolution->type);
    } else if (resolution->field) {
        add_field(&draft, resolution->field, resolution->type);
    } else if (resolution->type) {
        describe_handle(&draft.describing, resolution->type, false);
        end_type(&draft);
    } else {
        add_dynamic(
            &draft, host,
            (struct span){info->data.data + resolution->data_offset, resolution->data_size});
    }
    // The handles of dynamic methods are reused without any module unloading.
    draft_finish(&draft, resolution->token, NULL, is_handle && !is_dynamic ? key : 0, list);
}

static void append_dynamic(const struct active_jit *jit, const struct module *host,
                           struct buffer *list)
{
    const struct dynamic_info *info = jit->dynamic_info;
    struct span signature = {0};
    if (!read_dynamic(jit->function, &signature))
        return;
    uint64_t key = hash_key(signature, hash_key(buffer_span(&info->locals), host->id));
    if (!recall(key, 0, list)) {
        struct draft draft;
        draft_begin(&draft);
        add_dynamic(&draft, host, signature);
        describe_type_list(&draft.describing, buffer_span(&info->locals));
        draft_finish(&draft, 0, NULL, key, list);
    }
    const struct resolution *resolutions = (const struct resolution *)info->resolutions.data;
    for (size_t i = 0; i < info->resolutions.size / sizeof *resolutions; i++)
        append_resolution(info, host, &resolutions[i], list);
}

static void append_row(const struct module *module, const struct body_token *token,
                       struct buffer *list)
{
    struct draft draft;
    draft_begin(&draft);
    struct describing *describing = &draft.describing;
    use_module(describing, &draft.scope, module, token->token);
    const struct metadata_scope *scope = describing->scope;
    enum table_id table = token_table(token->token);
    uint32_t member = token->token;
    struct span blob = {0};
    if (scope && (table == TABLE_METHOD_SPEC || table == TABLE_STAND_ALONE_SIG))
        describing->is_spoiled |= !scope->calls->blob(scope, token->token, &blob, &member);
    if (scope && token->kind == TOKEN_TYPE) {
        describe_type_token(describing, token->token);
        end_type(&draft);
    } else if (token->kind == TOKEN_SIGNATURE) {
        add_signature(&draft, blob);
    } else {
        add_member(&draft, table == TABLE_METHOD_SPEC ? member : token->token, 0);
        describe_type_list(describing, blob);
    }
    draft_finish(&draft, token->token, module->flags & IMAGE_EMITTED ? module : NULL, 0, list);
}

static void append_defined(const struct active_jit *jit, const struct module *module,
                           const struct token_list *tokens, struct buffer *list)
{
    struct method_body body;
    uint32_t method = (uint32_t)jit->row.token;
    if (!module_method_body(module, method, &body))
        return;
    struct draft draft;
    draft_begin(&draft);
    use_module(&draft.describing, &draft.scope, module,
               body.locals_token ? body.locals_token : method);
    add_member(&draft, method, 0);
    const struct metadata_scope *scope = draft.describing.scope;
    struct span locals = {0};
    if (scope && body.locals_token)
        draft.describing.is_spoiled |=
            !scope->calls->blob(scope, body.locals_token, &locals, &(uint32_t){0});
    describe_type_list(&draft.describing, locals);
    draft_finish(&draft, 0, NULL, 0, list);

    struct reader reader = reader_of(buffer_span(&tokens->encoded));
    for (struct body_token token; body_token_next(&reader, &token);)
        if (token.token && token.kind != TOKEN_INVALID && token.kind != TOKEN_STRING &&
            !(token.flags & TOKEN_OF_INLINEE))
            append_row(module, &token, list);
}

void descriptions_append(const struct active_jit *jit, const struct module *module,
                         const struct token_list *tokens, struct buffer *list)
{
    if (jit->row.kind == KIND_METHOD)
        append_defined(jit, module, tokens, list);
    else
        append_dynamic(jit, module, list);
}
