// Writes the names of TypeDefs, TypeRefs and type handles. Metadata has "Dictionary`2/Enumerator"
// with two arguments, where C# writes `Dictionary<K, V>.Enumerator`.
#include "metadata/keywords.h"
#include "metadata/print_types.h"
#include "metadata/token.h"

enum {
    MAX_ARITY_DIGITS = 4
};

static size_t arguments_left(const struct argument_cursor *cursor)
{
    return cursor->arguments->count - cursor->index;
}

// Removes the "`2" from the end of the name just written, and returns that number, or 0.
static size_t take_arity(struct printer *printer, size_t start)
{
    struct span name = printer_since(printer, start);
    size_t arity = 0;
    size_t weight = 1;
    for (size_t digits = 0; digits <= MAX_ARITY_DIGITS && digits + 1 < name.size; digits++) {
        uint8_t last = name.data[name.size - 1 - digits];
        if (last == '`' && arity > 0) {
            buffer_truncate(printer->out, start + name.size - 1 - digits);
            return arity;
        }
        if (last < '0' || last > '9')
            break;
        arity += (size_t)(last - '0') * weight;
        weight *= 10;
    }
    return 0;
}

// Writes `<>` or `<,>`, as in `typeof(Dictionary<,>)`.
static void print_unbound(struct printer *printer, size_t arity)
{
    printer_text(printer, "<");
    for (size_t i = 1; i < arity; i++)
        printer_text(printer, ",");
    printer_text(printer, ">");
}

// Counts the generic parameters of an enclosing TypeDef whose name does not end in an arity.
static size_t count_own_parameters(struct printer *printer, const struct metadata_scope *scope,
                                   uint32_t token, const struct argument_cursor *cursor)
{
    size_t start = printer->out->size;
    size_t count = 0;
    while (count < arguments_left(cursor) && !printer_is_spent(printer) &&
           scope->calls->generic_parameter(scope, token, (uint32_t)(cursor->index + count),
                                           printer->out)) {
        count++;
        printer->work += 1 + printer->out->size - start;
        buffer_truncate(printer->out, start);
    }
    return count;
}

// Replaces the name just written if C# has a shorter way to say it.
static bool abbreviate(struct printer *printer, size_t start, struct argument_cursor *cursor)
{
    struct span name = printer_since(printer, start);
    const char *keyword = arguments_left(cursor) == 0 ? keyword_of_type(name) : NULL;
    if (keyword) {
        buffer_truncate(printer->out, start);
        printer_text(printer, keyword);
        return true;
    }
    if (arguments_left(cursor) != 1 || cursor->arguments->owner ||
        !span_is(name, "System.Nullable`1"))
        return false;
    buffer_truncate(printer->out, start);
    print_next_argument(printer, cursor);
    printer_text(printer, "?");
    return true;
}

enum level {
    INNERMOST_ABBREVIATED,
    INNERMOST,
    ENCLOSING,
};

static void print_level(struct printer *printer, const struct metadata_scope *scope, uint32_t token,
                        struct argument_cursor *cursor, enum level level)
{
    size_t start = printer->out->size;
    uint32_t enclosing = 0;
    if (!scope || !scope->calls->type(scope, token, printer->out, &enclosing)) {
        printer_unknown(printer);
    } else if (token_row(enclosing) != 0) {
        // The scope tells of an enclosing type only while it writes the nested type's name. So that
        // name is taken back, and is written again after the enclosing type's.
        printer->work += printer->out->size - start;
        buffer_truncate(printer->out, start);
        if (printer_enter(printer)) {
            print_level(printer, scope, enclosing, cursor, ENCLOSING);
            printer_leave(printer);
        }
        printer_text(printer, ".");
        start = printer->out->size;
        if (printer_is_spent(printer) ||
            !scope->calls->type(scope, token, printer->out, &enclosing))
            printer_unknown(printer);
    } else if (level == INNERMOST_ABBREVIATED && abbreviate(printer, start, cursor)) {
        return;
    }

    size_t arity = take_arity(printer, start);
    size_t count = arguments_left(cursor);
    if (level == ENCLOSING && arity == 0 && token_table(token) == TABLE_TYPE_DEF)
        count = count_own_parameters(printer, scope, token, cursor);
    else if (level == ENCLOSING && arity < count)
        count = arity;

    if (count == 0 && arity > 0)
        print_unbound(printer, arity);
    else
        print_arguments(printer, cursor, count);
}

void print_definition(struct printer *printer, const struct metadata_scope *scope, uint32_t token,
                      struct argument_cursor *cursor, enum type_position position)
{
    print_level(printer, scope, token, cursor,
                position == AS_TYPE ? INNERMOST_ABBREVIATED : INNERMOST);
}

// Removes the `<T>` from the end of the name just written.
static void drop_argument_list(struct printer *printer, size_t start)
{
    struct span name = printer_since(printer, start);
    size_t open = 0;
    if (name.size == 0 || name.data[name.size - 1] != '>')
        return;
    for (size_t i = name.size - 1; i > 0; i--) {
        if (name.data[i] == '>') {
            open++;
        } else if (name.data[i] == '<' && --open == 0) {
            buffer_truncate(printer->out, start + i);
            return;
        }
    }
}

void print_handle(struct printer *printer, uint64_t handle, struct argument_cursor *cursor,
                  enum type_position position)
{
    const struct naming *naming = printer->naming;
    const struct metadata_scope *scope = NULL;
    uint32_t token = 0;
    bool is_generic = arguments_left(cursor) > 0;
    if (is_generic && naming->find_definition &&
        naming->find_definition(naming->context, handle, &scope, &token)) {
        print_definition(printer, scope, token, cursor, position);
        return;
    }

    size_t start = printer->out->size;
    if (!naming->name_handle || !naming->name_handle(naming->context, handle, printer->out)) {
        printer->incomplete = true;
        if (printer->out->size == start)
            printer_unknown(printer);
    }
    if (is_generic)
        drop_argument_list(printer, start);
    print_arguments(printer, cursor, arguments_left(cursor));
}
