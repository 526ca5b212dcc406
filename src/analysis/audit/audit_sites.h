// Describes the site of a fact in two forms: as it was seen, and in a stable form that is the same
// in every run, for baselines.
#pragma once

#include "analysis/audit/audit.h"

// Fills in the group's two facts, and its place, and zeroes the rest. The texts are
// borrowed from `event->sites`. All unknown stacks get the same site, "(unknown)".
void audit_site_describe(struct audit_group *group, const struct event *event, uint64_t stack);
