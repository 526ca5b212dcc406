// The options that make `diff` a check: --budget, --fail-on and --allow-gaps.
#pragma once

#include "cli/common/option_table.h"

// These rows fill a struct diff_rules, whose budgets then point into argv.
extern const struct option_row diff_rule_options[];
