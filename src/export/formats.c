#include "export/formats.h"

#define DECLARE(name) extern const struct export_format export_##name;
EXPORT_FORMAT_ROWS(DECLARE)

#define ADDRESS(name) &export_##name,
const struct export_format *const export_formats[EXPORT_FORMAT_COUNT] = {
    EXPORT_FORMAT_ROWS(ADDRESS)};

void export_formats_append_names(struct buffer *out, unsigned traits)
{
    const char *names[EXPORT_FORMAT_COUNT];
    size_t count = 0;
    for (size_t i = 0; i < EXPORT_FORMAT_COUNT; i++)
        if ((export_formats[i]->traits & traits) == traits)
            names[count++] = export_formats[i]->name;
    for (size_t i = 0; i < count; i++) {
        if (i)
            buffer_append_text(out, i + 1 < count ? ", " : " or ");
        buffer_append_text(out, names[i]);
    }
}
