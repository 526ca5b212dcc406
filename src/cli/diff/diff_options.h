// The values of diff's options. Each function that fails has printed why.
#pragma once

#include "analysis/report/diff.h"

// `text` must outlast the result.
bool diff_option_budget(const char *text, struct diff_rules *rules);
bool diff_option_fail_on(const char *list, struct diff_rules *rules);
