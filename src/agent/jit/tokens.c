#include "agent/jit/tokens.h"

#include "agent/core/session_state.h"
#include "agent/runtime/module_scope.h"
#include "agent/runtime/name_cache.h"
#include "agent/runtime/naming.h"
#include "base/hash.h"
#include "cil/body.h"
#include "cil/decode.h"
#include "record/kin.h"

// One token while it is being named.
struct pending_token {
    struct body_token token;
    struct buffer text, signature;
    uint64_t origin; // what the name came from; it stands in for a name that is not whole
    uint8_t storage[2][192];
};

static void pending_begin(struct pending_token *pending, uint32_t token)
{
    pending->token = (struct body_token){.token = token};
    pending->origin = token;
    pending->text = buffer_in(pending->storage[0], sizeof pending->storage[0]);
    pending->signature = buffer_in(pending->storage[1], sizeof pending->storage[1]);
}

static void pending_set_effect(struct pending_token *pending, const struct method_signature *method)
{
    bool is_managed = method->kind == SIGNATURE_MANAGED || method->kind == SIGNATURE_VARARG;
    pending->token.parameters = method->parameter_count;
    pending->token.flags |= TOKEN_EFFECT_KNOWN | (method->returns_void ? 0U : TOKEN_RETURNS_VALUE) |
                            (method->has_this && !method->explicit_this ? TOKEN_HAS_THIS : 0U) |
                            (is_managed ? 0U : TOKEN_UNMANAGED);
}

static void pending_read_effect(struct pending_token *pending, struct span blob)
{
    struct reader reader = reader_of(blob);
    struct method_signature method;
    if (signature_read_method(&reader, &method))
        pending_set_effect(pending, &method);
}

// Whether the name could be that of several things: a part of it is unknown ("?") or was cut
// ("..."), or it is one of an array's methods, which all have one name.
static bool is_vague(struct span name)
{
    for (size_t i = 0; i < name.size; i++) {
        struct span rest = {name.data + i, name.size - i};
        // After a type's name, a question mark makes it nullable.
        if ((name.data[i] == '?' && (i == 0 || strchr("<(., ", name.data[i - 1]))) ||
            (name.data[i] == '.' &&
             (span_starts_with(rest, "...") || span_is(rest, ARRAY_METHOD_ENDING))))
            return true;
    }
    return false;
}

static bool lacks_whole_name(const struct body_token *token)
{
    if (token->kind == TOKEN_STRING || token->flags & TOKEN_DYNAMIC)
        return false;
    return token->kind == TOKEN_INVALID || token->flags & TOKEN_UNNAMED || is_vague(token->text) ||
           is_vague(token->signature);
}

static void pending_finish(struct pending_token *pending, struct token_list *list)
{
    struct body_token *token = &pending->token;
    token->text = buffer_span(&pending->text);
    token->signature = buffer_span(&pending->signature);
    uint64_t meaning = hash_key(token->signature, token->kind | (token->flags & TOKEN_UNMANAGED));
    meaning = token->flags & TOKEN_DYNAMIC ? hash_unnumbered(token->text, meaning)
                                           : hash_key(token->text, meaning);
    if (lacks_whole_name(token))
        meaning = hash_pair(meaning, pending->origin);
    if (token->flags & TOKEN_OF_INLINEE)
        list->inlinees_hash = hash_pair(list->inlinees_hash, meaning);
    if (token->kind == TOKEN_STRING && session_has(FEATURE_NO_STRINGS)) {
        token->flags |= TOKEN_WITHHELD;
        token->text = (struct span){0};
    }
    token->text = recordable_name(token->text);
    body_token_append(&list->encoded, token);

    struct map_slot *slot = map_insert(&list->meanings, (uint64_t)token->token + 1);
    if (slot)
        slot->number = meaning;
    list->failed |=
        !slot || list->encoded.failed || pending->text.failed || pending->signature.failed;
    buffer_free(&pending->text);
    buffer_free(&pending->signature);
}

void token_list_free(struct token_list *list)
{
    buffer_free(&list->encoded);
    map_free(&list->meanings);
}

uint64_t token_list_meaning(const void *list, uint32_t token)
{
    const struct map_slot *slot =
        map_find(&((const struct token_list *)list)->meanings, (uint64_t)token + 1);
    return slot ? slot->number : token;
}

static bool name_callee(struct pending_token *pending, const struct resolution *resolution)
{
    struct function_facts facts =
        name_function_of(resolution->method, resolution->type, &pending->text, &pending->signature);
    // A call with variable arguments passes more than the definition declares.
    if (facts.has_signature && facts.signature.kind != SIGNATURE_VARARG)
        pending_set_effect(pending, &facts.signature);
    if (facts.is_dynamic)
        pending->token.flags |= TOKEN_DYNAMIC;
    return facts.module != NULL;
}

static void name_resolution(struct pending_token *pending, const struct resolution *resolution,
                            const struct dynamic_info *info, const struct naming *naming)
{
    struct span data = {info->data.data + resolution->data_offset, resolution->data_size};
    bool is_named = true;
    if (resolution->method) {
        pending->token.kind = TOKEN_METHOD;
        is_named = name_callee(pending, resolution);
    } else if (resolution->field) {
        pending->token.kind = TOKEN_FIELD;
        is_named = name_field_handle(resolution->field, resolution->type, &pending->text);
    } else if (resolution->type) {
        pending->token.kind = TOKEN_TYPE;
        is_named = name_type_handle(resolution->type, &pending->text);
    } else if (resolution->is_string) {
        pending->token.kind = TOKEN_STRING;
        buffer_append_span(&pending->text, data);
    } else if (resolution->is_signature) {
        pending->token.kind = TOKEN_SIGNATURE;
        (void)name_signature(naming, data, &pending->signature);
    }
    if (resolution->is_signature)
        pending_read_effect(pending, data);
    if (!is_named)
        pending->token.flags |= TOKEN_UNNAMED;
}

static bool recall(struct pending_token *pending, uint64_t key)
{
    uint8_t storage[384];
    struct buffer known = buffer_in(storage, sizeof storage);
    struct body_token token;
    bool is_known = name_cache_find(key, &known);
    struct reader reader = reader_of(buffer_span(&known));
    is_known = is_known && body_token_next(&reader, &token);
    if (is_known) {
        token.token = pending->token.token;
        pending->token = token;
        buffer_append_span(&pending->text, token.text);
        buffer_append_span(&pending->signature, token.signature);
    }
    buffer_free(&known);
    return is_known;
}

static void remember(const struct pending_token *pending, uint64_t key)
{
    // The handles of dynamic methods are reused without any module unloading.
    if (pending->token.flags & TOKEN_DYNAMIC || pending->text.failed || pending->signature.failed)
        return;
    struct body_token token = pending->token;
    struct buffer encoded = {0};
    token.text = buffer_span(&pending->text);
    token.signature = buffer_span(&pending->signature);
    body_token_append(&encoded, &token);
    if (!encoded.failed)
        name_cache_add(key, buffer_span(&encoded));
    buffer_free(&encoded);
}

static void name_or_recall(struct pending_token *pending, const struct resolution *resolution,
                           const struct dynamic_info *info, const struct naming *naming)
{
    uintptr_t member = resolution->method | resolution->field;
    bool is_handle = (member || resolution->type) && !resolution->is_signature;
    uint64_t key = is_handle ? hash_pair(member, resolution->type) : 0;
    // A handle may be used again for something else once a module has unloaded.
    struct span data = {info->data.data + resolution->data_offset, resolution->data_size};
    if (key || resolution->is_signature)
        pending->origin =
            hash_pair(hash_key(data, member) + resolution->type, modules_generation());
    if (key && recall(pending, key))
        return;
    name_resolution(pending, resolution, info, naming);
    if (key)
        remember(pending, key);
}

void tokens_from_dynamic_info(struct token_list *list, const struct dynamic_info *info,
                              const struct naming *naming)
{
    const struct resolution *resolutions = (const struct resolution *)info->resolutions.data;
    list->failed |= info->is_incomplete || info->data.failed;
    for (size_t i = 0; !list->failed && i < info->resolutions.size / sizeof *resolutions; i++) {
        struct pending_token pending;
        pending_begin(&pending, resolutions[i].token);
        name_or_recall(&pending, &resolutions[i], info, naming);
        pending_finish(&pending, list);
    }
}

static enum token_kind name_member(struct pending_token *pending, const struct naming *naming)
{
    const struct metadata_scope *scope = naming->scope;
    uint32_t token = pending->token.token;
    uint32_t member = token, parent = 0;
    struct span blob = {0};
    if (token_table(token) == TABLE_METHOD_SPEC &&
        !scope->calls->blob(scope, token, &blob, &member))
        return TOKEN_INVALID;
    if (!scope->calls->member(scope, member, &pending->text, &parent, &blob) || !blob.size)
        return TOKEN_INVALID;
    buffer_clear(&pending->text);
    if (blob.data[0] == SIGNATURE_FIELD) {
        (void)name_field(naming, token, &pending->text);
        return TOKEN_FIELD;
    }
    (void)name_method(naming, token, &pending->text, &pending->signature);
    pending_read_effect(pending, blob);
    return TOKEN_METHOD;
}

static enum token_kind name_row(struct pending_token *pending, const struct naming *naming)
{
    const struct metadata_scope *scope = naming->scope;
    uint32_t token = pending->token.token;
    uint32_t unused = 0;
    struct span blob = {0};
    switch (token_table(token)) {
    case TABLE_USER_STRING:
        return scope->calls->literal(scope, token, &pending->text) ? TOKEN_STRING : TOKEN_INVALID;
    case TABLE_TYPE_DEF:
    case TABLE_TYPE_REF:
    case TABLE_TYPE_SPEC:
        return name_type(naming, token, &pending->text) ||
                       !span_is(buffer_span(&pending->text), "?")
                   ? TOKEN_TYPE
                   : TOKEN_INVALID;
    case TABLE_STAND_ALONE_SIG:
        if (!scope->calls->blob(scope, token, &blob, &unused))
            return TOKEN_INVALID;
        (void)name_signature(naming, blob, &pending->signature);
        pending_read_effect(pending, blob);
        return TOKEN_SIGNATURE;
    default:
        return name_member(pending, naming);
    }
}

static void add_from_module(struct token_list *list, const struct module *module, uint32_t token,
                            bool is_of_inlinee)
{
    if (!is_of_inlinee && map_find(&list->meanings, (uint64_t)token + 1))
        return;
    struct module_scope scope;
    struct naming naming = {.scope = module_scope_open(&scope, module, token)};
    struct pending_token pending;
    pending_begin(&pending, token);
    if (naming.scope)
        pending.token.kind = name_row(&pending, &naming);
    if (pending.token.kind == TOKEN_INVALID)
        buffer_clear(&pending.text);
    else
        pending.origin = hash_pair(module->id, token);
    if (is_of_inlinee) {
        pending.token.token = (token | TOKEN_MAX_ROW) - (uint32_t)list->meanings.count;
        pending.token.flags |= TOKEN_OF_INLINEE;
    }
    list->failed |= !naming.scope;
    module_scope_close(&scope);
    pending_finish(&pending, list);
}

void tokens_from_module(struct token_list *list, const struct module *module, struct span il,
                        struct span clauses)
{
    struct reader reader = reader_of(il);
    for (struct instruction instruction; instruction_next(&reader, &instruction);)
        if (opcode_takes_token(instruction.opcode))
            add_from_module(list, module, (uint32_t)instruction.operand, false);
    reader = reader_of(clauses);
    for (struct il_clause clause; il_clause_next(&reader, &clause);)
        if (clause.kind == CLAUSE_CATCH)
            add_from_module(list, module, clause.token_or_filter, false);
}

void tokens_from_inlinee(struct token_list *list, const struct module *module, uint32_t method)
{
    struct method_body body;
    if (!module_method_body(module, method, &body))
        return;
    struct reader reader = reader_of(body.code);
    for (struct instruction instruction; instruction_next(&reader, &instruction);) {
        unsigned operand = instruction.opcode->operand;
        if (operand == OPERAND_METHOD || operand == OPERAND_MEMBER || operand == OPERAND_SIGNATURE)
            add_from_module(list, module, (uint32_t)instruction.operand, true);
    }
}
