#include "cli/stack_forms.h"

#include "base/text.h"
#include "export/emit.h"
#include "record/frames.h"

#include <inttypes.h>

enum {
    LEAST_METHOD_WIDTH = 20
};

static void add_line(json_t *object, const struct source_frame *frame)
{
    emit_field(object, "file", emit_text_or_null(frame->file));
    emit_field(object, "line", emit_number_if(frame->line, frame->line));
}

json_t *origin_site_json(const struct origin *origin)
{
    if (!origin)
        return json_null();
    json_t *object = json_object();
    emit_field(object, "method", emit_text_or_null(origin->site.method));
    add_line(object, &origin->site);
    return object;
}

json_t *source_stack_json(const struct source_stack *stack)
{
    if (!stack)
        return json_null();
    json_t *list = json_array();
    for (size_t i = 0; i < stack->count; i++) {
        const struct source_frame *frame = &stack->frames[i];
        json_t *object = json_object();
        emit_field(object, "method", emit_text_or_null(frame->method));
        emit_field(object, "module", emit_text_or_null(frame->module));
        emit_field(object, "il_offset",
                   emit_number_if(frame->il_offset != IL_OFFSET_UNKNOWN, frame->il_offset));
        add_line(object, frame);
        emit_item(list, object);
    }
    return list;
}

void source_frame_print(const struct source_frame *frame, size_t width, struct screen *screen)
{
    struct buffer place = {0};
    source_frame_append_line(frame, &place);
    if (!place.size && frame->il_offset != IL_OFFSET_UNKNOWN)
        buffer_printf(&place, "IL_%04" PRIx32, frame->il_offset);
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
