// Decides which of the agent's calls into libc fail. tests/support/fault_sites.py sets the
// variables:
//   FAULT_LOG    a file that gets a line for each distinct call: "NAME ADDRESS...", which are the
//                return addresses inside the agent. With FAULT_SITE, only for the first to fail.
//   FAULT_SITE   such a line, with any of the addresses. The first call that has them all fails.
//   FAULT_LASTS  if set, every later call of that name fails too.
#pragma once

#include <stdbool.h>

// Sets errno to `error` if it returns true.
bool injector_fails(const char *name, int error);
