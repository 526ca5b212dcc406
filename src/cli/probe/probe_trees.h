// The call trees of probes as text.
#pragma once

#include "cli/probe/probe_table.h"

// Returns the notes of the rows that it showed.
unsigned probe_page_trees(const struct probe_page *page);
