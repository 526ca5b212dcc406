#include "analysis/audit/audit_names.h"

#include "analysis/source/source_name.h"

#include <ctype.h>

enum {
    GUID_DIGITS = 32
};

// Returns the length of the GUID or longer hash that starts the text, or 0. Its digits may be
// separated by single hyphens or underscores.
static size_t guid_length(const uint8_t *text, size_t size)
{
    size_t digits = 0, length = 0;
    for (size_t i = 0; i < size; i++) {
        if (isxdigit(text[i])) {
            digits++;
            length = i + 1;
        } else if (!i || i != length || (text[i] != '-' && text[i] != '_')) {
            break;
        }
    }
    return digits >= GUID_DIGITS ? length : 0;
}

// Returns the offset at which the declaring type's name ends, which is the dot before the member.
static size_t type_end(struct span name)
{
    size_t end = name.size;
    while (end && name.data[end - 1] != '.')
        end--;
    while (end && name.data[end - 1] == '.')
        end--;
    return end;
}

// Whether the digits from `start` to `end` are a counter. A counter either ends the type's name, as
// in Proxy12, or follows a separator within that name, as in Proxy_1_A.
static bool is_counter(struct span name, size_t start, size_t end, size_t end_of_type)
{
    return end == end_of_type || (end < end_of_type && start && name.data[start - 1] &&
                                  strchr("_$-", name.data[start - 1]));
}

void audit_name_append_stable(struct buffer *out, struct span name, bool is_emitted)
{
    uint8_t storage[256];
    struct buffer plain = buffer_in(storage, sizeof storage);
    source_name_append(&plain, name);
    name = buffer_span(&plain);
    // The numbers in the framework's own names, such as Int32 and SHA256, are not counters.
    bool is_framework = span_starts_with(name, "System.") && !memchr(name.data, '<', name.size);
    size_t end_of_type = type_end(name);
    for (size_t i = 0; i < name.size;) {
        size_t guid = guid_length(name.data + i, name.size - i);
        size_t end = i + guid;
        while (!guid && end < name.size && isdigit(name.data[end]))
            end++;
        if (end == i)
            buffer_append_u8(out, name.data[end++]);
        else if (guid || is_emitted || (!is_framework && is_counter(name, i, end, end_of_type)))
            buffer_append_u8(out, '#');
        else
            buffer_append(out, name.data + i, end - i);
        i = end;
    }
    out->failed |= plain.failed;
    buffer_free(&plain);
}

bool audit_name_append_without_guid(struct buffer *out, struct span name)
{
    bool has_guid = false;
    for (size_t i = 0; i < name.size;) {
        size_t end = i + guid_length(name.data + i, name.size - i);
        has_guid |= end > i;
        while (has_guid && end < name.size && isdigit(name.data[end]))
            end++;
        buffer_append_u8(out, end > i ? '#' : name.data[i]);
        i = end > i ? end : i + 1;
    }
    return has_guid;
}
