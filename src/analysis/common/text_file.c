#include "analysis/common/text_file.h"

#include "base/utf16.h"

#include <byteswap.h>
#include <errno.h>
#include <stdio.h>
#include <strings.h>

static const char utf8_mark[] = "\xEF\xBB\xBF";

// Returns 0 or an errno. Reading stops soon after `limit` bytes, because the file may be endless.
static int read_whole(struct buffer *out, const char *path, size_t limit)
{
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return errno;
    uint8_t block[8192];
    size_t size = sizeof block;
    while (size == sizeof block && out->size <= limit && !out->failed) {
        size = fread(block, 1, sizeof block, stream);
        buffer_append(out, block, size);
    }
    int failure = ferror(stream) ? errno : 0;
    (void)fclose(stream);
    return failure;
}

static bool has_utf16_mark(struct span text)
{
    return span_starts_with(text, "\xFF\xFE") || span_starts_with(text, "\xFE\xFF");
}

// False if the text is not well formed. iconv is no use here, because glibc loads its converters
// from files that a container lacks.
static bool convert_utf16(struct buffer *text)
{
    if (text->size % sizeof(uint16_t))
        return false;
    uint16_t *units = (void *)text->data;
    size_t count = text->size / sizeof *units;
    bool is_swapped = units[0] != 0xFEFF;
    for (size_t i = 0; is_swapped && i < count; i++)
        units[i] = bswap_16(units[i]);
    struct buffer utf8 = {0}, again = {0};
    utf16_to_utf8(&utf8, units, count);
    bool is_sound = utf16_from_utf8(&again, buffer_span(&utf8)) &&
                    span_equals(buffer_span(&again), buffer_span(text));
    utf8.failed |= again.failed;
    buffer_free(&again);
    buffer_free(text);
    *text = utf8;
    return is_sound;
}

// Text that is pasted from a web page has these, and they look like any other space.
static void replace_no_break_spaces(struct buffer *text)
{
    size_t kept = 0;
    for (size_t i = 0; i < text->size; i++) {
        bool is_space = text->data[i] == 0xC2 && i + 1 < text->size && text->data[i + 1] == 0xA0;
        text->data[kept++] = is_space ? ' ' : text->data[i];
        i += is_space;
    }
    buffer_truncate(text, kept);
}

bool text_file_open(struct text_file *file, const char *path, const char *noun, size_t max_mib,
                    struct error *error)
{
    *file = (struct text_file){.path = path};
    int failure = read_whole(&file->text, path, max_mib << 20);
    if (failure)
        return error_set(error, "cannot read the %s %s: %s. Check the path and its permissions.",
                         noun, path, strerror(failure));
    if (file->text.size > max_mib << 20)
        return error_set(
            error,
            "%s is larger than %zu MiB, the limit for a %s. Check that it is the right file.", path,
            max_mib, noun);
    bool is_sound = file->text.failed || !has_utf16_mark(buffer_span(&file->text)) ||
                    convert_utf16(&file->text);
    if (file->text.failed)
        return error_out_of_memory(error);
    if (!is_sound)
        return error_set(
            error, "the %s %s is marked as UTF-16, but is not valid UTF-16. Save it as UTF-8.",
            noun, path);
    replace_no_break_spaces(&file->text);
    file->rest = buffer_span(&file->text);
    if (file->rest.size && memchr(file->rest.data, 0, file->rest.size))
        return error_set(error,
                         "the %s %s holds zero bytes, so it is binary or in an unknown encoding. "
                         "Save it as UTF-8.",
                         noun, path);
    return true;
}

void text_file_close(struct text_file *file)
{
    buffer_free(&file->text);
}

static struct span after(struct span text, size_t size)
{
    return (struct span){text.data + size, text.size - size};
}

// A byte order mark counts as a blank, because joining two files leaves one in the middle.
static const char *const blanks[] = {" ", "\t", utf8_mark};

// Returns the size in bytes of the blank that starts the text, or 0.
static size_t leading_blank(struct span text)
{
    for (size_t i = 0; i < COUNT_OF(blanks); i++)
        if (span_starts_with(text, blanks[i]))
            return strlen(blanks[i]);
    return 0;
}

static size_t trailing_blank(struct span text)
{
    for (size_t size = 1; size < sizeof utf8_mark && size <= text.size; size++)
        if (leading_blank(after(text, text.size - size)) == size)
            return size;
    return 0;
}

struct span text_trim(struct span text)
{
    while (leading_blank(text))
        text = after(text, leading_blank(text));
    while (trailing_blank(text))
        text.size -= trailing_blank(text);
    return text;
}

struct span text_take_word(struct span *rest)
{
    struct span word = {rest->data, 0};
    for (; rest->size && !leading_blank(*rest); word.size++)
        *rest = after(*rest, 1);
    *rest = text_trim(*rest);
    return word;
}

struct span text_without_comment(struct span text)
{
    for (struct span rest = text; rest.size; text_take_word(&rest))
        if (rest.data[0] == '#' || rest.data[0] == ';')
            return text_trim((struct span){text.data, text.size - rest.size});
    return text;
}

bool text_is_word(struct span text, const char *word)
{
    return text.size && text.size == strlen(word) &&
           strncasecmp((const char *)text.data, word, text.size) == 0;
}

bool text_file_next(struct text_file *file, struct span *line)
{
    while (file->rest.size) {
        struct span rest = file->rest;
        size_t size = 0;
        while (size < rest.size && rest.data[size] != '\r' && rest.data[size] != '\n')
            size++;
        *line = text_trim((struct span){rest.data, size});
        rest = after(rest, size);
        if (span_starts_with(rest, "\r"))
            rest = after(rest, 1);
        if (span_starts_with(rest, "\n"))
            rest = after(rest, 1);
        file->rest = rest;
        file->line++;
        if (line->size && line->data[0] != '#' && line->data[0] != ';')
            return true;
    }
    return false;
}

bool text_file_fail(const struct text_file *file, struct error *error, const char *format, ...)
{
    char cause[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return error_set(error, "%s, line %zu: %s", file->path, file->line, cause);
}
