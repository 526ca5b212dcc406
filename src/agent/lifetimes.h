// The dynamic methods whose code is alive.
#pragma once

#include "clr/info.h"
#include "record/records.h"

void lifetime_begin(function_id function, const struct record_compilation *row);
void lifetime_end(function_id function);
