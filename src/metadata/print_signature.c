// Writes types and parameter lists from signature blobs.
#include "metadata/keywords.h"
#include "metadata/print_types.h"
#include "metadata/token.h"

static const struct arguments NO_ARGUMENTS;

static void print_malformed(struct printer *printer, struct reader *reader)
{
    reader->failed = true;
    printer_unknown(printer);
}

// Where the `[]` and `[,]` that end a name begin.
static size_t find_ranks(struct span name)
{
    size_t ranks = name.size;
    while (ranks > 0 && name.data[ranks - 1] == ']') {
        size_t i = ranks - 1;
        while (i > 0 && (name.data[i - 1] == ',' || name.data[i - 1] == '*'))
            i--;
        if (i == 0 || name.data[i - 1] != '[')
            break;
        ranks = i - 1;
    }
    return ranks;
}

// C# writes the outermost rank first: an array of `int[,]` is `int[][,]`. A rank of 0 is a vector.
static void insert_rank(struct printer *printer, size_t element_start, uint32_t rank)
{
    struct span element = printer_since(printer, element_start);
    size_t ranks = find_ranks(element);
    size_t marks = rank > 1 ? rank - 1 : rank;
    if (!buffer_extend(printer->out, marks + 2))
        return;
    uint8_t *place = printer->out->data + element_start + ranks;
    memmove(place + marks + 2, place, element.size - ranks);
    place[0] = '[';
    memset(place + 1, rank == 1 ? '*' : ',', marks);
    place[marks + 1] = ']';
}

static void print_array(struct printer *printer, struct reader *reader,
                        const struct generics *generics, enum element_type element)
{
    size_t start = printer->out->size;
    print_type(printer, reader, generics, AS_TYPE);
    uint32_t rank = element == ELEMENT_ARRAY ? signature_read_array_shape(reader) : 0;
    if (element == ELEMENT_ARRAY && rank == 0) {
        printer_text(printer, "[");
        printer_unknown(printer);
        printer_text(printer, "]");
    } else {
        insert_rank(printer, start, rank);
    }
}

// This is not inlined into print_type, so that its locals are on the stack only for a generic type.
__attribute__((noinline)) static void print_instance(struct printer *printer, struct reader *reader,
                                                     const struct generics *generics,
                                                     enum type_position position)
{
    enum element_type element = signature_read_element(reader);
    bool is_handle = element == ELEMENT_INTERNAL;
    uint64_t definition = is_handle ? signature_read_handle(reader) : signature_read_token(reader);
    if (reader->failed ||
        (!is_handle && element != ELEMENT_CLASS && element != ELEMENT_VALUETYPE)) {
        print_malformed(printer, reader);
        return;
    }
    struct arguments arguments = arguments_in_signature(reader, generics);
    struct argument_cursor cursor = arguments_begin(&arguments);
    if (is_handle)
        print_handle(printer, definition, &cursor, position);
    else
        print_definition(printer, printer->naming->scope, (uint32_t)definition, &cursor, position);

    (void)reader_take(reader, cursor.types.offset);
    if (cursor.types.failed || cursor.index < arguments.count)
        reader->failed = true;
}

// Writes the parameters. `reader` starts at the return type, and ends after the last parameter.
// Returns whether anything was written.
static bool print_parameters(struct printer *printer, struct reader *reader,
                             const struct generics *generics, const struct method_signature *method)
{
    size_t start = reader->offset;
    (void)signature_skip_type(reader);
    printer->work += reader->offset - start;

    bool in_varargs = false;
    for (uint32_t i = 0; i < method->parameter_count; i++) {
        if (i > 0)
            printer_text(printer, ", ");
        if (!in_varargs && signature_read_sentinel(reader)) {
            printer_text(printer, "__arglist(");
            in_varargs = true;
        }
        print_type(printer, reader, generics, AS_TYPE);
        if (reader->failed)
            break;
    }
    if (in_varargs) {
        printer_text(printer, ")");
    } else if (method->kind == SIGNATURE_VARARG || method->kind == SIGNATURE_NATIVE_VARARG) {
        printer_text(printer, method->parameter_count > 0 ? ", __arglist" : "__arglist");
        return true;
    }
    return method->parameter_count > 0;
}

// Not inlined, for the same reason as print_instance.
__attribute__((noinline)) static void print_function_pointer(struct printer *printer,
                                                             struct reader *reader,
                                                             const struct generics *generics)
{
    struct method_signature method;
    if (!signature_read_method(reader, &method)) {
        printer_unknown(printer);
        return;
    }
    bool is_managed = method.kind == SIGNATURE_MANAGED || method.kind == SIGNATURE_VARARG;
    printer_text(printer, is_managed ? "delegate*<" : "delegate* unmanaged<");
    struct reader result = *reader;
    if (print_parameters(printer, reader, generics, &method))
        printer_text(printer, ", ");
    print_type(printer, &result, generics, AS_TYPE);
    printer_text(printer, ">");
}

// Writes a type that is given by one number: a token, a handle, or the index of a generic
// parameter.
static void print_reference(struct printer *printer, struct reader *reader,
                            const struct generics *generics, enum element_type element,
                            enum type_position position)
{
    bool is_parameter = element == ELEMENT_VAR || element == ELEMENT_MVAR;
    uint64_t number = 0;
    if (element == ELEMENT_INTERNAL)
        number = signature_read_handle(reader);
    else
        number = is_parameter ? signature_read_unsigned(reader) : signature_read_token(reader);

    struct argument_cursor none = arguments_begin(&NO_ARGUMENTS);
    if (reader->failed)
        printer_unknown(printer);
    else if (element == ELEMENT_INTERNAL)
        print_handle(printer, number, &none, position);
    else if (is_parameter)
        print_generic_parameter(printer, generics, element, (uint32_t)number);
    else
        print_token(printer, (uint32_t)number, generics, position);
}

void print_type(struct printer *printer, struct reader *reader, const struct generics *generics,
                enum type_position position)
{
    if (!printer_enter(printer)) {
        reader->failed = true;
        return;
    }
    size_t start = reader->offset;
    enum element_type element = signature_read_element(reader);
    switch (element) {
    case ELEMENT_PTR:
        print_type(printer, reader, generics, AS_TYPE);
        printer_text(printer, "*");
        break;
    case ELEMENT_BYREF:
        printer_text(printer, "ref ");
        print_type(printer, reader, generics, AS_TYPE);
        break;
    case ELEMENT_SZARRAY:
    case ELEMENT_ARRAY:
        print_array(printer, reader, generics, element);
        break;
    case ELEMENT_GENERICINST:
        print_instance(printer, reader, generics, position);
        break;
    case ELEMENT_FNPTR:
        print_function_pointer(printer, reader, generics);
        break;
    case ELEMENT_VALUETYPE:
    case ELEMENT_CLASS:
    case ELEMENT_VAR:
    case ELEMENT_MVAR:
    case ELEMENT_INTERNAL:
        print_reference(printer, reader, generics, element, position);
        break;
    default:
        if (!keyword_of_element(element))
            print_malformed(printer, reader);
        else if (position == AS_TYPE)
            printer_text(printer, keyword_of_element(element));
        else
            printer_text(printer, full_name_of_element(element));
    }
    printer->work += reader->offset - start;
    printer_leave(printer);
}

void print_token(struct printer *printer, uint32_t token, const struct generics *generics,
                 enum type_position position)
{
    const struct metadata_scope *scope = printer->naming->scope;
    struct span blob = {0};
    uint32_t no_method = 0;
    if (token_table(token) != TABLE_TYPE_SPEC) {
        struct argument_cursor none = arguments_begin(&NO_ARGUMENTS);
        print_definition(printer, scope, token, &none, position);
    } else if (scope && scope->calls->blob(scope, token, &blob, &no_method)) {
        struct reader reader = reader_of(blob);
        print_type(printer, &reader, generics, position);
    } else {
        printer_unknown(printer);
    }
}

void print_method_signature(struct printer *printer, struct span signature,
                            const struct generics *generics)
{
    struct reader reader = reader_of(signature);
    struct method_signature method;
    bool is_method = signature_read_method(&reader, &method);
    struct reader result = reader;
    printer_text(printer, "(");
    if (is_method)
        (void)print_parameters(printer, &reader, generics, &method);
    else
        printer_unknown(printer);
    printer_text(printer, "): ");
    print_type(printer, &result, generics, AS_TYPE);
}
