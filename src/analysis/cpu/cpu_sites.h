// Puts what each site's code cost to run beside what it cost to compile.
#pragma once

#include "analysis/cpu/cpu_profile.h"
#include "analysis/findings/findings.h"

// Fills in the `cpu` of every row of a sampled process. A site whose code ran but that made nothing
// in the selected time gets a new row, which borrows from the profile. False when memory runs out.
bool cpu_sites_charge(const struct cpu_profile *profile, struct findings *findings);
