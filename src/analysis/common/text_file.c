#include "analysis/common/text_file.h"

#include <errno.h>
#include <iconv.h>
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

// Returns 0 or an errno. iconv takes the byte order from the mark. glibc loads this converter from
// its gconv folder, so the call fails on a system without that; musl has the converter built in.
static int convert_utf16(struct buffer *text)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return ENOTSUP;
    struct buffer utf8 = {0};
    char *in = (char *)text->data;
    size_t in_left = text->size;
    size_t out_left = text->size / 2 * 3; // a code unit becomes 3 bytes at most
    char *out = buffer_extend(&utf8, out_left);
    int failure = out ? 0 : ENOMEM;
    if (out && iconv(converter, &in, &in_left, &out, &out_left) == (size_t)-1)
        failure = EILSEQ;
    (void)iconv_close(converter);
    if (out)
        buffer_truncate(&utf8, utf8.size - out_left);
    buffer_free(text);
    *text = utf8;
    return failure;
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
    if (!file->text.failed && has_utf16_mark(buffer_span(&file->text)))
        failure = convert_utf16(&file->text);
    if (file->text.failed)
        return error_out_of_memory(error);
    if (failure)
        return error_set(error, "the %s %s is marked as UTF-16, but %s. Save it as UTF-8.", noun,
                         path,
                         failure == ENOTSUP ? "this system's C library cannot convert that"
                                            : "is not valid UTF-16");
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
static const char *const blanks[] = {" ", "\t", "\xC2\xA0", utf8_mark};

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
