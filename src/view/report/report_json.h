// The whole report as one JSON object. `report --json` prints it, and the page embeds most of it.
#pragma once

#include "view/audience.h"
#include "view/report/report.h"

#include <jansson.h>

json_t *report_json(const struct report *report, enum audience audience);
// The number of collections of each generation.
json_t *collections_json(const struct collections *collections);
