// The wording of a stuck finalizer thread, which keeps all generated code from being freed.
#include "view/findings/wording.h"

static struct finding_size size_of(UNUSED const struct site_row *row)
{
    return (struct finding_size){1, 1, "threads"};
}

static void append_evidence(const struct site_row *row, struct buffer *out)
{
    buffer_append_text(out, "the finalizer thread is stuck in ");
    buffer_append_span(out, row->stuck_finalizer);
    buffer_append_text(out, ", so no generated code and no other finalizable object is freed");
}

static void append_advice(UNUSED const struct site_row *row, struct buffer *out)
{
    buffer_append_text(out,
                       "Make that finalizer return: it must not wait for a lock, an event or I/O. "
                       "Disposing of its objects keeps it from running at all.");
}

const struct finding_wording stuck_wording = {
    .label = "STUCK",
    .title = "finalizer thread",
    .size = size_of,
    .evidence = append_evidence,
    .advice = append_advice,
};
