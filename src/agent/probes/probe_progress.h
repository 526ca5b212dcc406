// Tells the client, through the recording, how far the placing or removal of a set has come.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Calls rejit_apply, on the housekeeping thread. Work that is soon done leaves no record. It
// gives up after `longest_ns`, unless that is 0, and then returns false.
bool probes_apply_with_progress(uint64_t set, bool is_removing, uint64_t longest_ns);
