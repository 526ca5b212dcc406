#include "cli/common/stack_forms.h"

#include "base/text.h"
#include "record/frames.h"

#include <inttypes.h>

enum {
    LEAST_METHOD_WIDTH = 20
};

void source_frame_print(const struct source_frame *frame, size_t width, struct screen *screen)
{
    struct buffer place = {0};
    source_frame_append_line(frame, &place);
    if (!place.size && frame->il_offset != IL_OFFSET_UNKNOWN)
        buffer_printf(&place, "IL_%04" PRIx32, frame->il_offset);
    source_frame_append_doubt(frame, &place);
    size_t taken = place.size + strlen("  ");
    screen_name(screen, frame->method.size ? frame->method : span_of("(unknown)"),
                width > taken + LEAST_METHOD_WIDTH ? width - taken : LEAST_METHOD_WIDTH);
    if (place.size) {
        buffer_append_text(&screen->text, "  ");
        text_append_safe(&screen->text, buffer_span(&place));
    }
    screen->text.failed |= place.failed;
    buffer_free(&place);
}
