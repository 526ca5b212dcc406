// Rewrites the signatures in a rundown, which are in the notation of IL assembly, as C# has them.
// Any thread may call this.
#pragma once

#include "base/buffer.h"

// Appends "(int, string): bool" for "bool  (int32,class System.String)". In a dynamic method's
// signature, a type without a keyword is only an address, "pMT: 0x7f...", and becomes "?".
void rundown_translate_signature(struct span raw, struct buffer *out);
