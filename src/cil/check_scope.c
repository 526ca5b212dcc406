#include "cil/check_scope.h"

#include "metadata/method_result.h"
#include "metadata/signature.h"
#include "metadata/token.h"

static struct il_token with_effect(enum il_token_kind kind, struct span blob)
{
    struct reader reader = reader_of(blob);
    struct method_signature method;
    if (!signature_read_method(&reader, &method))
        return (struct il_token){.kind = kind};
    return (struct il_token){.kind = kind,
                             .effect_known = true,
                             .has_this = method.has_this && !method.explicit_this,
                             .returns_value = !method.returns_void,
                             .parameters = method.parameter_count};
}

static struct il_token look_up(const struct metadata_scope *scope, uint32_t token,
                               struct buffer *name)
{
    static const struct il_token INVALID = {.kind = IL_TOKEN_INVALID};
    static const struct il_token STRING = {.kind = IL_TOKEN_STRING};
    static const struct il_token TYPE = {.kind = IL_TOKEN_TYPE};
    static const struct il_token FIELD = {.kind = IL_TOKEN_FIELD};
    const struct metadata_scope_calls *calls = scope->calls;
    struct span blob = {0};
    uint32_t member = token, unused = 0;
    switch (token_table(token)) {
    case TABLE_USER_STRING:
        return calls->literal(scope, token, name) ? STRING : INVALID;
    case TABLE_TYPE_DEF:
    case TABLE_TYPE_REF:
        return calls->type(scope, token, name, &unused) ? TYPE : INVALID;
    case TABLE_TYPE_SPEC:
        return calls->blob(scope, token, &blob, &unused) ? TYPE : INVALID;
    case TABLE_STAND_ALONE_SIG:
        return calls->blob(scope, token, &blob, &unused) ? with_effect(IL_TOKEN_SIGNATURE, blob)
                                                         : INVALID;
    case TABLE_METHOD_SPEC:
        if (!calls->blob(scope, token, &blob, &member))
            return INVALID;
        break;
    default:
        break;
    }
    if (!calls->member(scope, member, name, &unused, &blob) || !blob.size)
        return INVALID;
    return blob.data[0] == SIGNATURE_FIELD ? FIELD : with_effect(IL_TOKEN_METHOD, blob);
}

struct il_token il_token_in_scope(const void *scope, uint32_t token)
{
    uint8_t storage[192];
    struct buffer name = buffer_in(storage, sizeof storage);
    struct il_token result = look_up(scope, token, &name);
    if (name.failed && result.kind == IL_TOKEN_INVALID)
        result.kind = IL_TOKEN_UNKNOWN;
    buffer_free(&name);
    return result;
}

static uint32_t count_locals(const struct metadata_scope *scope, uint32_t token)
{
    struct span blob = {0};
    uint32_t unused = 0;
    if (!token)
        return 0;
    if (!scope->calls->blob(scope, token, &blob, &unused))
        return IL_UNKNOWN;
    struct reader reader = reader_of(blob);
    return reader_u8(&reader) == SIGNATURE_LOCALS ? signature_read_unsigned(&reader) : IL_UNKNOWN;
}

enum il_verdict il_check_in_scope(const struct image *image, const struct metadata_scope *scope,
                                  uint32_t method, const struct method_body *body,
                                  struct il_fault *fault)
{
    struct il_token self = il_token_in_scope(scope, method);
    if (method_is_runtime_async(image, method))
        self.returns_value = method_il_result(image, method).size > 0;
    uint32_t locals = count_locals(scope, body->locals_token);
    struct buffer clauses = {0};
    enum il_verdict verdict = IL_UNCHECKED;
    *fault = (struct il_fault){0};
    if (self.effect_known && locals != IL_UNKNOWN &&
        method_body_clauses(body->sections, &clauses)) {
        struct il_method checked = {.code = body->code,
                                    .clauses = buffer_span(&clauses),
                                    .max_stack = body->max_stack,
                                    .arguments = self.parameters + self.has_this,
                                    .locals = locals,
                                    .results = self.returns_value,
                                    .lookup = il_token_in_scope,
                                    .context = scope};
        verdict = il_check(&checked, fault);
    }
    buffer_free(&clauses);
    return verdict;
}
