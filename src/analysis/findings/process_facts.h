// What the findings gather of the one process that is being read. It owns all of that.
#pragma once

#include "analysis/findings/contexts.h"
#include "analysis/findings/earlier_kin.h"
#include "analysis/findings/live_ids.h"
#include "analysis/findings/site_row.h"

// Zeroed memory is empty.
struct process_facts {
    struct ledger ledger;
    struct footprint footprint;
    struct startup startup;
    struct buffer stuck_finalizer;
    uint64_t dropped_up_to;
    // These come from rows, and so start anew where a checkpoint stands in for dropped ones.
    struct pages pages;
    struct copies copies;
    struct live_ids live_ids;
    struct earlier_kin earlier_kin;
    struct contexts contexts;
    struct hard_methods hard_methods;
    struct ill_typed_methods ill_typed;
};
