// A rundown writes signatures as IL assembly does.
#include "diagnostics/rundown.h"

void rundown_translate_signature(struct span raw, struct buffer *out)
{
    buffer_append_span(out, raw);
}
