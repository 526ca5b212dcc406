#include "view/common_json.h"

#include "record/frames.h"
#include "view/emit.h"

json_t *cost_add_json(json_t *object, struct cost cost)
{
    emit_field(object, "compilations", emit_number(cost.compilations));
    emit_field(object, "jit_ns", emit_number(cost.jit_ns));
    emit_field(object, "code_bytes", emit_number(cost.code_bytes));
    return object;
}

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
