#include "cli/common/recording_options.h"

#include "cli/common/message.h"
#include "cli/common/quantity.h"
#include "control/launch.h"

#define LARGEST_MAX_BYTES (UINT64_C(1) << 50)

bool option_take_switch(const struct option_use *use)
{
    uint64_t *features = use->field;
    const struct recording_switch *each = NULL;
    for (size_t i = 0; (each = switches_at(i)); i++)
        if (strcmp(each->option, use->option->name) == 0)
            *features = switch_apply(each, *features);
    return true;
}

bool launch_switch_option(size_t index, struct option_row *row)
{
    const struct recording_switch *found = switches_at(index);
    if (found)
        *row = (struct option_row){found->option, .take = option_take_switch, .help = found->help};
    return found;
}

bool attach_switch_option(size_t index, struct option_row *row)
{
    const struct recording_switch *found = switches_at(index);
    return found && (!found->attach_allows || launch_switch_option(index, row));
}

bool option_take_max_size(const struct option_use *use)
{
    uint64_t *bytes = use->field;
    return (quantity_parse(use->text, QUANTITY_FILE_SIZE, bytes) && *bytes >= LEAST_MAX_BYTES &&
            *bytes <= LARGEST_MAX_BYTES) ||
           cli_refuse("--max-size takes a size from 1M to 1024T, such as 64M or 1.5G, not '%s'.",
                      use->text);
}
