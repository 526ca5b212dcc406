// Finds what can be probed in place of a method that generated code has inlined: the nearest of its
// callees that cannot be inlined there too. It keeps no state, and any thread may call it.
#pragma once

#include "agent/calls/callees.h"

// Appends a few names, each with a newline after it. Each is also a pattern that matches its
// method. A library's methods are named only if the program has none to offer, and the
// framework's never, because everything else calls them too.
void probe_substitutes_list(struct module_list modules, const struct module *module,
                            uint32_t method, struct buffer *names);
