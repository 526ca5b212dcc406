// Records the hash and the contents of an assembly that is loaded from bytes.
//
// The runtime does not tell how many bytes there were, so a hook notes where the span that holds
// them lies. Without that note the hash stays unknown. These run on the thread that is loading.
#pragma once

#include "agent/core/thread.h"
#include "agent/runtime/modules.h"

// Adds the thread part that the others need.
void loaded_bytes_init(void);
// `slot` is the address of InternalLoad's span argument, or 0 once that call may have ended.
void loaded_bytes_note(struct thread *thread, uintptr_t slot);
// From the callback that announces the load, before others can see the module. Gives it an image
// with the hash, and records the bytes if the session asks for them.
void loaded_bytes_record(struct module *module, struct thread *thread,
                         const struct definition *stack);
