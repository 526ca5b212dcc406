#include "diagnostics/rundown_signature.h"

#define TYPE_ADDRESS "pMT: "

// The first match wins, so a phrase must come before any shorter phrase that it starts with.
static const char *const phrases[][2] = {
    {"class System.String", "string"},
    {"class System.Object", "object"},
    {"unsigned int8", "byte"},
    {"unsigned int16", "ushort"},
    {"unsigned int32", "uint"},
    {"unsigned int64", "ulong"},
    {"unsigned int", "nuint"},
    {"int8", "sbyte"},
    {"int16", "short"},
    {"int32", "int"},
    {"int64", "long"},
    {"int", "nint"},
    {"float32", "float"},
    {"float64", "double"},
    {"wchar", "char"},
    {"refany", "System.TypedReference"},
};

static const char *const noise[] = {"instance ", "value class ", "class "};

static struct span after(struct span text, size_t count)
{
    return (struct span){text.data + count, text.size - count};
}

static size_t word_length(struct span text)
{
    size_t length = 0;
    while (length < text.size && !strchr(" ,<>[]()&*", text.data[length]))
        length++;
    return length;
}

// Translates the word at the start of the text. Returns how many bytes it consumed, which is 0 if
// the text does not start with a word.
static size_t translate_word(struct span text, struct buffer *out)
{
    for (size_t i = 0; i < COUNT_OF(phrases); i++) {
        size_t length = strlen(phrases[i][0]);
        if (span_starts_with(text, phrases[i][0]) && !word_length(after(text, length))) {
            buffer_append_text(out, phrases[i][1]);
            return length;
        }
    }
    for (size_t i = 0; i < COUNT_OF(noise); i++)
        if (span_starts_with(text, noise[i]))
            return strlen(noise[i]);
    if (span_starts_with(text, TYPE_ADDRESS)) {
        buffer_append_u8(out, '?');
        return strlen(TYPE_ADDRESS) + word_length(after(text, strlen(TYPE_ADDRESS)));
    }
    size_t length = word_length(text);
    // A generic type's name ends in its arity.
    const uint8_t *arity = memchr(text.data, '`', length);
    buffer_append(out, text.data, arity ? (size_t)(arity - text.data) : length);
    return length;
}

static void translate_type(struct span type, struct buffer *out)
{
    if (type.size && type.data[type.size - 1] == '&') {
        buffer_append_text(out, "ref ");
        type.size--;
    }
    uint8_t opener = 0;
    while (type.size) {
        size_t taken = translate_word(type, out);
        if (!taken) {
            uint8_t mark = type.data[taken++];
            if (mark != ',')
                opener = mark;
            buffer_append_u8(out, mark);
            if (mark == ',' && opener != '[')
                buffer_append_u8(out, ' ');
        }
        type = after(type, taken);
    }
}

static void translate_parameters(struct span list, struct buffer *out)
{
    size_t start = 0;
    long depth = 0;
    for (size_t i = 0; i < list.size; i++) {
        uint8_t mark = list.data[i];
        depth += (mark == '<' || mark == '[' || mark == '(') -
                 (mark == '>' || mark == ']' || mark == ')');
        if (mark == ',' && depth == 0) {
            translate_type((struct span){list.data + start, i - start}, out);
            buffer_append_text(out, ", ");
            start = i + 1;
        }
    }
    translate_type(after(list, start), out);
}

void rundown_translate_signature(struct span raw, struct buffer *out)
{
    static const char gap[] = "  (";
    bool is_closed = raw.size && raw.data[raw.size - 1] == ')';
    const uint8_t *found = is_closed ? memmem(raw.data, raw.size, gap, strlen(gap)) : NULL;
    if (!found) {
        buffer_append_span(out, raw);
        return;
    }
    struct span result = {raw.data, (size_t)(found - raw.data)};
    struct span parameters = after(raw, result.size + strlen(gap));
    parameters.size--;
    buffer_append_u8(out, '(');
    translate_parameters(parameters, out);
    buffer_append_text(out, "): ");
    translate_type(result, out);
}
