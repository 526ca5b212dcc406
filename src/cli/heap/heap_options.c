#include "cli/heap/heap_options.h"

#include "cli/common/message.h"
#include "cli/common/quantity.h"

#define LARGEST_LIMIT_BYTES (UINT64_C(1) << 40)

static bool take_limit(const struct option_use *use)
{
    struct heap_options *options = use->field;
    options->is_wanted = true;
    return (quantity_parse(use->text, QUANTITY_FILE_SIZE, &options->limit_bytes) &&
            options->limit_bytes && options->limit_bytes <= LARGEST_LIMIT_BYTES) ||
           cli_refuse("--heap-limit takes a size up to 1T, such as 500M or 4G, not '%s'.",
                      use->text);
}

const struct option_row heap_option_table[] = {
    {"--heap", TAKE_FLAG(struct heap_options, is_wanted),
     .help = "name what holds each leak, and how much; implies --gc, and\n"
             "each walk pauses the program for up to 0.2 s a million objects"},
    {"--heap-limit", "SIZE", .take = take_limit,
     .help = "walk a heap of up to this size (default 1G); implies --heap"},
    {0},
};
