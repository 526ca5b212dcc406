#include "analysis/cost.h"
#include "analysis/words.h"
#include "cli/emit.h"
#include "cli/methods_forms.h"
#include "record/frames.h"

#include <inttypes.h>

static json_t *hex_or_null(uint64_t number, int least_digits)
{
    char text[24];
    (void)snprintf(text, sizeof text, "0x%0*" PRIx64, least_digits, number);
    return number ? json_string(text) : json_null();
}

static json_t *module_json(const struct record_image *image)
{
    return image ? emit_text_or_null(image->name) : json_null();
}

static json_t *body_json(const struct record_body *body)
{
    static const char digits[] = "0123456789abcdef";
    if (!body)
        return json_null();
    struct buffer hex = {0};
    for (size_t i = 0; i < body->il.size; i++) {
        const char pair[] = {digits[body->il.data[i] >> 4], digits[body->il.data[i] & 15]};
        buffer_append(&hex, pair, sizeof pair);
    }
    json_t *value = hex.failed ? NULL : emit_text(buffer_span(&hex));
    buffer_free(&hex);
    return value;
}

static json_t *stack_json(const struct cursor *cursor, const struct record_stack *stack)
{
    if (!stack)
        return json_null();
    json_t *list = json_array();
    struct reader frames = reader_of(stack->frames);
    for (struct stack_frame frame; stack_frame_next(&frames, &frame);) {
        const struct record_function *function = cursor_function(cursor, frame.function);
        json_t *object = json_object();
        emit_field(object, "method", function ? emit_text(function->name) : json_null());
        emit_field(object, "module",
                   module_json(function ? cursor_image(cursor, function->image) : NULL));
        emit_field(object, "il_offset",
                   emit_number_if(frame.il_offset != IL_OFFSET_UNKNOWN, frame.il_offset));
        emit_item(list, object);
    }
    return list;
}

void methods_row_as_json(const struct method_row *row, struct buffer *out)
{
    const struct event *event = row->event;
    const struct record_compilation *compiled = &event->record->compilation;
    bool is_timed = compilation_is_timed(compiled);
    bool start_known = !(compiled->flags & COMPILED_UNTIMED);
    bool il_known = !(compiled->flags & COMPILED_IL_UNKNOWN);

    json_t *object = json_object();
    emit_field(object, "id", emit_number(recording_id(event->process, compiled->id)));
    emit_field(object, "pid", emit_number(event->process->pid));
    emit_field(object, "name", emit_text(compiled->name));
    emit_field(object, "signature", emit_text_or_null(compiled->signature));
    emit_field(object, "module", module_json(event->image));
    emit_field(object, "token", hex_or_null(compiled->token, 8));
    emit_field(object, "kind", json_string(kind_words[compiled->kind]));
    emit_field(object, "status", json_string(status_words[compiled->status]));
    emit_field(object, "origin", json_string(origin_words[compiled->origin]));
    emit_field(object, "tier",
               compiled->tier == TIER_UNKNOWN ? json_null()
                                              : json_string(tier_words[compiled->tier]));
    emit_field(object, "background", json_boolean(compiled->flags & COMPILED_IN_BACKGROUND));
    emit_field(object, "discarded", json_boolean(compiled->flags & COMPILED_IN_VAIN));
    emit_field(object, "address", hex_or_null(compiled->address, 1));
    emit_field(object, "code_bytes", emit_number_if(compiled->address, compiled->code_bytes));
    emit_field(object, "il_bytes", emit_number_if(il_known, compiled->il_bytes));
    emit_field(object, "start_ns", emit_number_if(start_known, event->time_ns));
    emit_field(object, "jit_ns", emit_number_if(is_timed, compiled->jit_ns));
    emit_field(object, "nested_ns", emit_number_if(start_known, compiled->nested_ns));
    emit_field(object, "thread", emit_number_if(compiled->thread, compiled->thread));
    emit_field(object, "freed_ns", emit_number_if(row->is_freed, row->freed_ns));
    emit_field(object, "creator", json_null());
    emit_field(object, "il_hex", body_json(cursor_body(event->cursor, compiled->body)));
    if (row->with_stack)
        emit_field(object, "jit_stack",
                   stack_json(event->cursor, cursor_stack(event->cursor, compiled->jit_stack)));
    emit_line(out, object);
}
