#include "metadata/names.h"

#include "metadata/print_types.h"
#include "metadata/token.h"

struct member {
    uint32_t token;
    uint32_t type; // the type that declares it
    struct span signature;
};

static struct generics given_generics(const struct naming *naming)
{
    return (struct generics){
        .of_type = {.count = naming->of_type.count,
                    .names = naming->of_type.count ? naming->of_type.names : NULL},
        .of_method = {.count = naming->of_method.count,
                      .names = naming->of_method.count ? naming->of_method.names : NULL},
    };
}

// Reads a row, but keeps its name out of the output.
static bool read_member_row(struct printer *printer, uint32_t token, uint32_t *parent,
                            struct span *signature)
{
    const struct metadata_scope *scope = printer->naming->scope;
    size_t start = printer->out->size;
    bool found = scope && scope->calls->member(scope, token, printer->out, parent, signature);
    buffer_truncate(printer->out, start);
    return found;
}

static bool find_member(struct printer *printer, uint32_t token, struct member *member)
{
    *member = (struct member){.token = token};
    if (!read_member_row(printer, token, &member->type, &member->signature))
        return false;
    // A call with variable arguments refers to the method's definition, not to its type.
    struct span declared = {0};
    if (token_table(member->type) == TABLE_METHOD_DEF &&
        !read_member_row(printer, member->type, &member->type, &declared))
        member->type = 0;
    return true;
}

// Returns the arguments of a TypeSpec that instantiates a generic type. For any other type, the
// given arguments still apply.
static struct arguments arguments_of_specification(const struct metadata_scope *scope,
                                                   uint32_t token, const struct generics *given)
{
    struct span blob = {0};
    uint32_t no_method = 0;
    if (!scope || !scope->calls->blob(scope, token, &blob, &no_method))
        return (struct arguments){0};
    struct reader reader = reader_of(blob);
    if (signature_read_element(&reader) != ELEMENT_GENERICINST || !signature_skip_type(&reader))
        return given->of_type; // in the methods of `T[,]`, T is the caller's
    return arguments_in_signature(&reader, given);
}

// Returns what the type's generic parameters stand for in the signatures of its members.
static struct arguments print_any_type(struct printer *printer, uint32_t token,
                                       const struct generics *given, enum type_position position)
{
    const struct metadata_scope *scope = printer->naming->scope;
    if (token_table(token) == TABLE_TYPE_DEF) {
        struct arguments arguments =
            given->of_type.count ? given->of_type : arguments_of_definition(printer, token);
        struct argument_cursor cursor = arguments_begin(&arguments);
        print_definition(printer, scope, token, &cursor, position);
        return arguments;
    }
    print_token(printer, token, given, position);
    if (token_table(token) == TABLE_TYPE_SPEC)
        return arguments_of_specification(scope, token, given);
    return (struct arguments){0};
}

// Writes a name such as `Shop.Cart<int>.Add`. Returns the arguments of the declaring type.
static struct arguments print_member(struct printer *printer, const struct member *member,
                                     const struct generics *given)
{
    struct arguments of_type = {0};
    if (token_table(member->type) == TABLE_MODULE_REF)
        printer_text(printer, "<Module>");
    else
        of_type = print_any_type(printer, member->type, given, AS_DECLARING);
    printer_text(printer, ".");

    const struct metadata_scope *scope = printer->naming->scope;
    struct member again = {0};
    if (!scope->calls->member(scope, member->token, printer->out, &again.type, &again.signature))
        printer_unknown(printer);
    return of_type;
}

// Finds the MethodDef or MemberRef behind any method token, and the method's type arguments.
static bool find_method(struct printer *printer, uint32_t token, const struct generics *given,
                        struct member *member, struct arguments *arguments)
{
    const struct metadata_scope *scope = printer->naming->scope;
    bool is_instance = token_table(token) == TABLE_METHOD_SPEC;
    struct span instantiation = {0};
    if (is_instance && !(scope && scope->calls->blob(scope, token, &instantiation, &token)))
        return false;
    bool is_definition = token_table(token) == TABLE_METHOD_DEF;
    if ((!is_definition && token_table(token) != TABLE_MEMBER_REF) ||
        !find_member(printer, token, member))
        return false;

    struct reader reader = reader_of(is_instance ? instantiation : member->signature);
    struct method_signature method;
    if (is_instance) {
        reader.failed = reader_u8(&reader) != SIGNATURE_INSTANTIATION;
        *arguments = arguments_in_signature(&reader, given);
    } else if (!signature_read_method(&reader, &method)) {
        printer->incomplete = true;
    } else if (method.generic_count > 0 && given->of_method.count > 0) {
        *arguments = given->of_method;
    } else {
        *arguments =
            (struct arguments){.count = method.generic_count, .owner = is_definition ? token : 0};
    }
    return true;
}

static bool name_signature_in(const struct naming *naming, struct span signature,
                              const struct generics *generics, struct buffer *out)
{
    struct printer printer = printer_begin(naming, out);
    print_method_signature(&printer, signature, generics);
    return printer_end(&printer);
}

bool name_type(const struct naming *naming, uint32_t token, struct buffer *out)
{
    struct printer printer = printer_begin(naming, out);
    struct generics given = given_generics(naming);
    (void)print_any_type(&printer, token, &given, AS_TYPE);
    return printer_end(&printer);
}

bool name_method(const struct naming *naming, uint32_t token, struct buffer *name,
                 struct buffer *signature)
{
    struct printer printer = printer_begin(naming, name);
    struct generics given = given_generics(naming);
    struct generics own = {0};
    struct member member = {0};
    if (find_method(&printer, token, &given, &member, &own.of_method)) {
        own.of_type = print_member(&printer, &member, &given);
        struct argument_cursor cursor = arguments_begin(&own.of_method);
        print_arguments(&printer, &cursor, own.of_method.count);
    } else {
        printer_unknown(&printer);
    }
    bool complete = printer_end(&printer);
    if (signature && !name_signature_in(naming, member.signature, &own, signature))
        return false;
    return complete;
}

bool name_field(const struct naming *naming, uint32_t token, struct buffer *out)
{
    struct printer printer = printer_begin(naming, out);
    struct generics given = given_generics(naming);
    struct member member = {0};
    bool may_be_field = token_table(token) == TABLE_FIELD || token_table(token) == TABLE_MEMBER_REF;
    if (may_be_field && find_member(&printer, token, &member))
        (void)print_member(&printer, &member, &given);
    else
        printer_unknown(&printer);
    return printer_end(&printer);
}

bool name_signature(const struct naming *naming, struct span signature, struct buffer *out)
{
    struct generics given = given_generics(naming);
    return name_signature_in(naming, signature, &given, out);
}

bool name_next_type(const struct naming *naming, struct reader *types, struct buffer *out)
{
    struct printer printer = printer_begin(naming, out);
    struct generics given = given_generics(naming);
    struct reader copy = *types;
    print_type(&printer, &copy, &given, AS_TYPE);
    (void)signature_skip_type(types);
    return printer_end(&printer);
}
