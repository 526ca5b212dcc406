// The dynamic methods whose code is alive, and the collections that can free it.
#pragma once

#include "clr/info.h"
#include "record/records.h"

void lifetime_begin(function_id function, const struct record_compilation *row);
void lifetime_end(function_id function);
void collection_started(uint64_t generation, bool induced);
