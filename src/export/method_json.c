#include "export/method_json.h"

#include "analysis/common/words.h"
#include "export/emit.h"
#include "record/cost.h"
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

static json_t *hash_or_null(uint64_t hash)
{
    char text[24];
    (void)snprintf(text, sizeof text, "%016" PRIx64, hash);
    return hash ? json_string(text) : json_null();
}

json_t *methods_bytes_json(struct span bytes)
{
    static const char digits[] = "0123456789abcdef";
    struct buffer hex = {0};
    for (size_t i = 0; i < bytes.size; i++) {
        const char pair[] = {digits[bytes.data[i] >> 4], digits[bytes.data[i] & 15]};
        buffer_append(&hex, pair, sizeof pair);
    }
    return emit_taken_text(&hex);
}

json_t *tokens_used_json(const struct token_table *tokens, struct span il, enum token_kind kind)
{
    struct buffer used = {0};
    token_table_list(tokens, il, kind, false, &used);
    json_t *list = used.failed ? NULL : json_array();
    const struct body_token *const *items = (const struct body_token *const *)used.data;
    for (size_t i = 0; list && i < used.size / sizeof(const struct body_token *); i++)
        emit_item(list, emit_text(items[i]->text));
    buffer_free(&used);
    return list;
}

json_t *body_uses_json(const struct record_body *body, enum token_kind kind)
{
    if (!body || body->flags & BODY_IL_ONLY)
        return json_null();
    struct token_table tokens = {0};
    json_t *list =
        token_table_read(&tokens, body) ? tokens_used_json(&tokens, body->il, kind) : NULL;
    token_table_free(&tokens);
    return list;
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

static void add_creator(json_t *object, const struct event *event)
{
    const struct record_compilation *compiled = &event->record->compilation;
    const struct origin *origin = sites_origin(event->sites, compiled->creator);
    emit_field(object, "creator", origin_site_json(origin));
    emit_field(object, "creator_is_first_use",
               json_boolean(compiled->flags & COMPILED_CREATOR_IS_FIRST_USE));
    emit_field(object, "generator",
               origin ? emit_text_or_null(origin->generator_name) : json_null());
}

static void add_stacks(json_t *object, const struct event *event)
{
    const struct record_compilation *compiled = &event->record->compilation;
    emit_field(object, "creator_stack",
               source_stack_json(sites_stack(event->sites, compiled->creator)));
    emit_field(object, "jit_stack",
               source_stack_json(sites_stack(event->sites, compiled->jit_stack)));
}

json_t *methods_row_json(const struct method_row *row)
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
    add_creator(object, event);
    emit_field(object, "body", hash_or_null(compiled->body));
    emit_field(object, "shape", hash_or_null(compiled->shape));
    emit_field(object, "pattern", emit_text_or_null(compiled->pattern));
    emit_field(object, "il_hex", row->body ? methods_bytes_json(row->body->il) : json_null());
    if (row->with_stack)
        add_stacks(object, event);
    return object;
}
