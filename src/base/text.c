#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

#define NOT_UTF8 UINT32_MAX

struct character {
    uint32_t code;
    size_t size;
};

static struct character character_at(struct span text, size_t offset)
{
    static const uint32_t least_code[] = {0, 0, 0x80, 0x800, 0x10000};
    const struct character invalid = {NOT_UTF8, 1};
    uint8_t lead = text.data[offset];
    if (lead < 0x80)
        return (struct character){lead, 1};
    size_t size = 2 + (size_t)(lead >= 0xE0) + (size_t)(lead >= 0xF0);
    if (lead < 0xC0 || lead > 0xF4 || size > text.size - offset)
        return invalid;
    uint32_t code = lead & (0x7FU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((text.data[offset + i] & 0xC0) != 0x80)
            return invalid;
        code = code << 6 | (text.data[offset + i] & 0x3FU);
    }
    if (code < least_code[size] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
        return invalid;
    return (struct character){code, size};
}

static bool is_unsafe(uint32_t code)
{
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069) || code == NOT_UTF8;
}

static void append_escaped(struct buffer *out, struct span text, bool keep_newlines)
{
    for (size_t offset = 0; offset < text.size;) {
        struct character character = character_at(text, offset);
        if (!is_unsafe(character.code) || (keep_newlines && character.code == '\n'))
            buffer_append(out, text.data + offset, character.size);
        else if (character.code == '\n')
            buffer_append_text(out, "\\n");
        else if (character.size == 1)
            buffer_printf(out, "\\x%02x", text.data[offset]);
        else
            buffer_printf(out, "\\u%04x", character.code);
        offset += character.size;
    }
}

void text_append_safe(struct buffer *out, struct span text)
{
    append_escaped(out, text, false);
}

void text_append_safe_lines(struct buffer *out, struct span text)
{
    append_escaped(out, text, true);
}

void text_append_repaired(struct buffer *out, struct span text)
{
    for (size_t offset = 0; offset < text.size;) {
        struct character character = character_at(text, offset);
        if (character.code == NOT_UTF8)
            buffer_append_text(out, "\xEF\xBF\xBD");
        else
            buffer_append(out, text.data + offset, character.size);
        offset += character.size;
    }
}

static void append_dollar_quoted(struct buffer *out, struct span text)
{
    buffer_append_text(out, "$'");
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = text.data[i];
        if (byte < ' ' || byte > '~' || byte == '\'' || byte == '\\')
            buffer_printf(out, "\\%03o", byte);
        else
            buffer_append_u8(out, byte);
    }
    buffer_append_u8(out, '\'');
}

void text_append_quoted(struct buffer *out, struct span text)
{
    bool plain = text.size > 0;
    for (size_t offset = 0; offset < text.size;) {
        struct character character = character_at(text, offset);
        if (is_unsafe(character.code)) {
            append_dollar_quoted(out, text);
            return;
        }
        int byte = text.data[offset];
        plain = plain && (isalnum(byte) || strchr("%+,-./:=@_", byte));
        offset += character.size;
    }
    if (plain) {
        buffer_append_span(out, text);
        return;
    }
    buffer_append_u8(out, '\'');
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '\'')
            buffer_append_text(out, "'\\''");
        else
            buffer_append_u8(out, text.data[i]);
    }
    buffer_append_u8(out, '\'');
}

void text_append_spaces(struct buffer *out, size_t count)
{
    void *room = count ? buffer_extend(out, count) : NULL;
    if (room)
        memset(room, ' ', count);
}

bool text_take_number(const char **text, uint64_t *number)
{
    const char *start = *text + strspn(*text, " \t");
    if (*start < '0' || *start > '9')
        return false;
    char *end = NULL;
    *number = strtoull(start, &end, 10);
    *text = end;
    return true;
}

bool text_take_character(struct span *rest, uint32_t *code)
{
    struct character character = character_at(*rest, 0);
    *rest = (struct span){rest->data + character.size, rest->size - character.size};
    *code = character.code;
    return character.code != NOT_UTF8;
}
