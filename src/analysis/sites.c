#include "analysis/sites.h"

#include <stdlib.h>

struct sites {
    const struct cursor *cursor;
};

struct sites *sites_open(const struct recorded_process *process, const struct cursor *cursor,
                         const struct selection *selection)
{
    (void)process;
    (void)selection;
    struct sites *sites = calloc(1, sizeof *sites);
    if (sites)
        sites->cursor = cursor;
    return sites;
}

void sites_close(struct sites *sites)
{
    free(sites);
}
