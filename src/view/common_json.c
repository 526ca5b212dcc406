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

static json_t *place_json(const struct source_frame *frame)
{
    json_t *object = json_object();
    emit_field(object, "method", emit_text_or_null(frame->method));
    add_line(object, frame);
    return object;
}

void source_frame_add_doubt_json(json_t *object, const struct source_frame *frame)
{
    if (frame->is_inferred)
        emit_field(object, "inferred", json_true());
    if (!frame->alternatives.size)
        return;
    json_t *list = json_array();
    struct reader reader = reader_of(frame->alternatives);
    for (struct source_frame other; source_frame_next_alternative(&reader, &other);)
        emit_item(list, place_json(&other));
    emit_field(object, "alternatives", list);
}

json_t *site_json(const struct source_frame *frame)
{
    json_t *object = place_json(frame);
    source_frame_add_doubt_json(object, frame);
    return object;
}

json_t *origin_site_json(const struct origin *origin)
{
    return origin ? site_json(&origin->site) : json_null();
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
        source_frame_add_doubt_json(object, frame);
        emit_item(list, object);
    }
    return list;
}
