// Gives each probed method the tree of the calls under it.
#pragma once

#include "analysis/probes/probe_rows.h"

// Whether the callee's calls could not be counted at all.
static inline bool call_node_is_unprobed(const struct call_node *node)
{
    return !node->calls &&
           (node->row->record.state == PROBE_REFUSED || node->row->record.state == PROBE_FAILED);
}

// Fills in the `tree` of the rows, and warns of what the trees lack. False when memory runs out.
bool call_trees_build(struct probes *probes, struct survey *survey);
