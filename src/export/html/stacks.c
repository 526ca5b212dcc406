// The pack of stacks. A line is a frame, or a stack as the numbers of its frames' lines.
#include "base/hash.h"
#include "export/html/page.h"
#include "view/common_json.h"
#include "view/emit.h"

static size_t add_line(struct page *page, uint64_t key, json_t *value)
{
    size_t line = pack_add(&page->stacks, value);
    struct map_slot *slot = map_insert(&page->lines, key);
    if (slot)
        slot->number = line;
    page->stacks.bytes.failed |= !slot;
    return line;
}

static size_t frame_line(struct page *page, const struct source_frame *frame)
{
    uint64_t seed = hash_bytes(frame->file, hash_pair(frame->line, frame->is_mine));
    seed = hash_bytes(frame->alternatives, seed + frame->is_inferred);
    uint64_t key = hash_key(frame->method, hash_bytes(frame->module, seed));
    const struct map_slot *slot = map_find(&page->lines, key);
    if (slot)
        return slot->number;
    json_t *object = json_object();
    emit_field(object, "method", html_name(frame->method));
    emit_field(object, "module", html_name(frame->module));
    emit_field(object, "file", html_name(frame->file));
    emit_field(object, "line", emit_number_if(frame->line, frame->line));
    emit_field(object, "mine", json_boolean(frame->is_mine));
    source_frame_add_doubt_json(object, frame);
    return add_line(page, key, object);
}

json_t *page_stack(struct page *page, const struct event *event, uint64_t stack, size_t most_bytes)
{
    if (!cursor_stack(event->cursor, stack))
        return json_null();
    uint64_t key = hash_pair(event->process->ordinal, stack) | 1;
    const struct map_slot *slot = map_find(&page->lines, key);
    if (slot)
        return emit_number(slot->number);
    if (!pack_has_room(&page->stacks, most_bytes))
        return json_false();
    const struct source_stack *source = sites_stack(event->sites, stack);
    if (!source)
        return json_null();
    json_t *frames = json_array();
    for (size_t i = 0; i < source->count; i++)
        emit_item(frames, emit_number(frame_line(page, &source->frames[i])));
    json_t *object = json_object();
    emit_field(object, "frames", frames);
    emit_field(object, "truncated", json_boolean(source->truncated));
    return emit_number(add_line(page, key, object));
}
