#include "analysis/source/origin.h"

#include "analysis/source/program_files.h"

#include <inttypes.h>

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
