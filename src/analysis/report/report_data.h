// Everything that a report shows, gathered in one pass. The data owns all that it points to, so the
// recording may be closed once it is read.
#pragma once

#include "analysis/cpu/cpu_profile.h"
#include "analysis/figures/assemblies.h"
#include "analysis/figures/collections.h"
#include "analysis/figures/costliest.h"
#include "analysis/figures/families.h"
#include "analysis/figures/memory.h"
#include "analysis/figures/modules.h"
#include "analysis/figures/phases.h"
#include "analysis/figures/reasons.h"
#include "analysis/figures/tiers.h"
#include "analysis/figures/timeline.h"
#include "analysis/figures/totals.h"
#include "analysis/findings/findings.h"
#include "analysis/probes/probes.h"

struct report_data {
    struct survey survey;
    struct totals totals;
    struct cost_table assemblies;
    struct cost_table families;
    struct costliest costliest;
    struct tiers tiers;
    struct reasons reasons;
    struct phases phases;
    struct timeline timeline;
    struct modules modules;
    struct collections collections;
    struct findings findings;
    struct memory memory;
    struct probes probes;
    struct cpu_profile cpu;
};

// The caller frees the data whatever happens. Fails only for lack of memory.
bool report_data_read(struct report_data *data, const struct recording *recording,
                      const struct selection *selection, struct error *error);
void report_data_free(struct report_data *data);
