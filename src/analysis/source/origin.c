#include "analysis/source/origin.h"

#include "analysis/source/program_files.h"
#include "base/hash.h"

#include <inttypes.h>

uint64_t source_frame_key(const struct source_frame *frame)
{
    uint64_t seed = frame->alternatives.size ? hash_bytes(frame->alternatives, 0) : 0;
    if (frame->line)
        return hash_key(frame->file, frame->line + seed);
    return hash_key(frame->method, hash_bytes(frame->module, frame->il_offset + seed));
}

static bool keep(struct span *text, struct arena *arena)
{
    *text = arena_copy(arena, text->size ? *text : span_of(""));
    return text->data != NULL;
}

bool source_frame_keep(struct source_frame *frame, struct arena *arena)
{
    return keep(&frame->method, arena) && keep(&frame->module, arena) &&
           keep(&frame->file, arena) && keep(&frame->alternatives, arena);
}

void source_frame_append_alternative(struct buffer *alternatives, const struct source_frame *frame)
{
    buffer_append_counted(alternatives, frame->method);
    buffer_append_counted(alternatives, frame->file);
    buffer_append_varint(alternatives, frame->line);
}

bool source_frame_next_alternative(struct reader *alternatives, struct source_frame *frame)
{
    *frame = (struct source_frame){.method = reader_counted(alternatives)};
    frame->file = reader_counted(alternatives);
    frame->line = reader_varint(alternatives);
    return !alternatives->failed;
}

struct span source_frame_file_name(const struct source_frame *frame)
{
    return path_base_name(frame->file);
}

void source_frame_append_line(const struct source_frame *frame, struct buffer *out)
{
    if (!frame->line || !frame->file.size)
        return;
    buffer_append_span(out, source_frame_file_name(frame));
    buffer_printf(out, ":%" PRIu64, frame->line);
}

void source_frame_append_doubt(const struct source_frame *frame, struct buffer *out)
{
    if (!frame->is_inferred)
        return;
    buffer_append_text(out, " (inferred");
    const char *joint = "; or ";
    struct reader reader = reader_of(frame->alternatives);
    for (struct source_frame other; source_frame_next_alternative(&reader, &other); joint = ", ") {
        buffer_append_text(out, joint);
        bool names_method = !other.line || !span_equals(other.method, frame->method);
        if (names_method)
            buffer_append_span(out, other.method);
        buffer_append_text(out, names_method && other.line ? " " : "");
        source_frame_append_line(&other, out);
    }
    buffer_append_u8(out, ')');
}
