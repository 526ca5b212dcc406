#include "metadata/printer.h"

// Work is counted roughly in bytes of signature read. The longest name that fits needs only a small
// part of this.
#define MAX_WORK ((size_t)1 << 20)

static const char ELLIPSIS[] = "...";

struct printer printer_begin(const struct naming *naming, struct buffer *out)
{
    return (struct printer){.naming = naming, .out = out, .start = out->size};
}

static bool is_too_long(const struct printer *printer)
{
    return printer->out->size - printer->start > NAME_MAX_BYTES;
}

bool printer_end(struct printer *printer)
{
    struct buffer *out = printer->out;
    if (!is_too_long(printer))
        return !printer->incomplete && !out->failed;

    size_t end = printer->start + NAME_MAX_BYTES - strlen(ELLIPSIS);
    for (int i = 0; i < 3 && (out->data[end] & 0xC0) == 0x80; i++)
        end--; // not within a UTF-8 sequence
    buffer_truncate(out, end);
    buffer_append_text(out, ELLIPSIS);
    return false;
}

bool printer_is_spent(const struct printer *printer)
{
    return is_too_long(printer) || printer->work > MAX_WORK || printer->out->failed;
}

bool printer_enter(struct printer *printer)
{
    if (printer->depth >= NAME_MAX_NESTING || printer_is_spent(printer)) {
        printer_unknown(printer);
        return false;
    }
    printer->depth++;
    printer->work++;
    return true;
}

void printer_leave(struct printer *printer)
{
    printer->depth--;
}

void printer_text(struct printer *printer, const char *text)
{
    buffer_append_text(printer->out, text);
}

void printer_unknown(struct printer *printer)
{
    printer_text(printer, "?");
    printer->incomplete = true;
}

struct span printer_since(const struct printer *printer, size_t start)
{
    const struct buffer *out = printer->out;
    if (out->failed || out->size <= start)
        return (struct span){0};
    return (struct span){out->data + start, out->size - start};
}
