// Where a fact lies: the site as it was seen, and the identity that lasts from run to run.
#pragma once

#include "analysis/audit/audit.h"

// Fills in the group's facts and place, from texts that last as long as `event->sites`. False if
// the stack is unknown; the group is then that of all unknown sites.
bool audit_site_describe(struct audit_group *group, const struct event *event, uint64_t stack);
