// Everything that a report shows.
#pragma once

#include "analysis/assemblies.h"
#include "analysis/collections.h"
#include "analysis/costliest.h"
#include "analysis/families.h"
#include "analysis/findings.h"
#include "analysis/memory.h"
#include "analysis/modules.h"
#include "analysis/probes.h"
#include "analysis/tiers.h"
#include "analysis/timeline.h"
#include "analysis/totals.h"

struct accounts {
    struct survey survey;
    struct totals totals;
    struct tally assemblies;
    struct tally families;
    struct costliest costliest;
    struct tiers tiers;
    struct timeline timeline;
    struct modules modules;
    struct collections collections;
    struct findings findings;
    struct memory memory;
    struct probes probes;
};

// The caller frees the accounts whatever happens. Fails only for lack of memory.
bool accounts_read(struct accounts *accounts, const struct recording *recording,
                   const struct selection *selection, struct error *error);
void accounts_free(struct accounts *accounts);
