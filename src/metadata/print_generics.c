// Writes type arguments, and the generic parameters that stand for them.
#include "metadata/print_types.h"
#include "metadata/token.h"

// No more parameters would fit in a name, because each takes a letter, a comma and a space.
enum {
    MAX_PARAMETERS = NAME_MAX_BYTES / 3 + 1
};

struct argument_cursor arguments_begin(const struct arguments *arguments)
{
    return (struct argument_cursor){.arguments = arguments, .types = reader_of(arguments->types)};
}

struct arguments arguments_of_definition(struct printer *printer, uint32_t type)
{
    const struct metadata_scope *scope = printer->naming->scope;
    struct arguments arguments = {0};
    if (!scope || token_table(type) != TABLE_TYPE_DEF)
        return arguments;

    size_t start = printer->out->size;
    while (arguments.count < MAX_PARAMETERS && !printer_is_spent(printer) &&
           scope->calls->generic_parameter(scope, type, (uint32_t)arguments.count, printer->out)) {
        arguments.count++;
        arguments.owner = type;
        printer->work += printer->out->size - start;
        buffer_truncate(printer->out, start);
    }
    return arguments;
}

struct arguments arguments_in_signature(struct reader *reader, const struct generics *outer)
{
    uint32_t count = signature_read_unsigned(reader);
    if (count == 0 || count > reader_left(reader)) {
        reader->failed = true;
        return (struct arguments){.count = 1, .outer = outer}; // reads `<?>`
    }
    struct span types = {reader->data + reader->offset, reader_left(reader)};
    return (struct arguments){.count = count, .types = types, .outer = outer};
}

void print_next_argument(struct printer *printer, struct argument_cursor *cursor)
{
    const struct metadata_scope *scope = printer->naming->scope;
    const struct arguments *arguments = cursor->arguments;
    size_t index = cursor->index++;
    if (arguments->names)
        buffer_append_span(printer->out, arguments->names[index]);
    else if (arguments->outer)
        print_type(printer, &cursor->types, arguments->outer, AS_TYPE);
    else if (!arguments->owner)
        buffer_printf(printer->out, "!!%zu", index); // a reference to an open generic method
    else if (!scope->calls->generic_parameter(scope, arguments->owner, (uint32_t)index,
                                              printer->out))
        printer_unknown(printer);
}

void print_arguments(struct printer *printer, struct argument_cursor *cursor, size_t count)
{
    if (count == 0)
        return;
    printer_text(printer, "<");
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            printer_text(printer, ", ");
        if (printer_is_spent(printer)) {
            printer_unknown(printer);
            break;
        }
        print_next_argument(printer, cursor);
        if (cursor->types.failed)
            break;
    }
    printer_text(printer, ">");
}

void print_generic_parameter(struct printer *printer, const struct generics *generics,
                             enum element_type element, uint32_t index)
{
    const struct arguments *arguments =
        element == ELEMENT_VAR ? &generics->of_type : &generics->of_method;
    if (arguments->count == 0) {
        buffer_printf(printer->out, "%s%u", element == ELEMENT_VAR ? "!" : "!!", index);
        return;
    }
    if (index >= arguments->count) {
        printer_unknown(printer);
        return;
    }
    struct argument_cursor cursor = arguments_begin(arguments);
    cursor.index = index;
    for (uint32_t i = 0; arguments->outer && i < index && !cursor.types.failed; i++)
        (void)signature_skip_type(&cursor.types);
    printer->work += cursor.types.offset;
    print_next_argument(printer, &cursor);
}
