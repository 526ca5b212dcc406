#include "record/regex_names.h"

#define COMPILED_PREFIX "Regex"
#define GENERATED_NAMESPACE "System.Text.RegularExpressions.Generated."

static bool is_digit(uint8_t byte)
{
    return byte >= '0' && byte <= '9';
}

static bool is_letter(uint8_t byte)
{
    return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
}

// The length of the name such as Regex1_Scan that starts the text, or 0 if none does.
static size_t compiled_name_length(struct span text)
{
    if (!span_starts_with(text, COMPILED_PREFIX))
        return 0;
    size_t end = strlen(COMPILED_PREFIX);
    while (end < text.size && is_digit(text.data[end]))
        end++;
    if (end == strlen(COMPILED_PREFIX) || end == text.size || text.data[end++] != '_')
        return 0;
    while (end < text.size && is_letter(text.data[end]))
        end++;
    return end;
}

bool name_is_of_regex(struct span name)
{
    return compiled_name_length(name) || span_starts_with(name, GENERATED_NAMESPACE);
}

struct span text_before_pattern(struct span text)
{
    for (size_t start = 0; start < text.size; start++) {
        // In a sentence, a name follows a space or a quote. After a dot it would be a type's
        // member.
        if (start && text.data[start - 1] != ' ' && text.data[start - 1] != '\'')
            continue;
        size_t length = compiled_name_length((struct span){text.data + start, text.size - start});
        if (length && start + length < text.size && text.data[start + length] == '_')
            return (struct span){text.data, start + length};
    }
    return text;
}
