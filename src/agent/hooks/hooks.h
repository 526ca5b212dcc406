// Places the hooks of hook_table.h, by having the runtime recompile those methods. The requests are
// made on the worker thread. Any thread may ask the questions below.
#pragma once

#include "agent/core/feature.h"
#include "agent/runtime/modules.h"

extern const struct feature hooks_feature;

// Whether dynamic methods get their true creators and their tokens.
bool hooks_are_placed(void);
// Whether this is a method that gets a hook, even if that is not in place just now.
bool hooks_cover(module_id module, uint32_t token);
// Reports that the runtime refused to recompile a method, if it is one of those.
void hooks_refused(module_id module, uint32_t token, function_id function, hresult status);
// On the worker, after a session. Passes each hooked method to `revert`, which must ask the runtime
// for its first code. That is left to probes/rejit.c, because the probes share those requests.
void hooks_withdraw(void (*revert)(struct method_ref method));
