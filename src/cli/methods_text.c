#include "analysis/cost.h"
#include "analysis/words.h"
#include "cli/methods_forms.h"
#include "cli/table.h"
#include "cli/text.h"
#include "cli/units.h"
#include "record/frames.h"

#include <inttypes.h>

enum {
    SHORT_ID_WIDTH = 7,
    LONG_ID_WIDTH = 13,
    FIGURE_WIDTH = 8,
    START_WIDTH = 10,
    LEAST_NAME_WIDTH = 30,
    STACK_INDENT = 12
};

struct cells {
    const char *id;
    const char *pid;
    const char *start;
    const char *jit;
    const char *code;
    const char *kind;
    const char *tier;
};

struct method_columns methods_columns(const struct survey *survey,
                                      const struct recording *recording)
{
    return (struct method_columns){
        .id_width = recording->process_count > 1 ? LONG_ID_WIDTH : SHORT_ID_WIDTH,
        .has_pid = survey->process_count > 1,
        .has_tier = survey->features & FEATURE_TIERS,
    };
}

// Returns the width that they took.
static size_t append_cells(struct screen *screen, const struct method_columns *columns,
                           const struct cells *cells)
{
    struct buffer *text = &screen->text;
    size_t start = text->size;
    buffer_printf(text, "%*s", columns->id_width, cells->id);
    if (columns->has_pid)
        table_figure(screen, cells->pid, FIGURE_WIDTH);
    table_figure(screen, cells->start, START_WIDTH);
    table_figure(screen, cells->jit, FIGURE_WIDTH);
    table_figure(screen, cells->code, FIGURE_WIDTH);
    buffer_printf(text, "  %-7s  ", cells->kind);
    if (columns->has_tier)
        buffer_printf(text, "%-18s  ", cells->tier);
    return text->failed ? 0 : text_width((struct span){text->data + start, text->size - start});
}

void methods_heading(const struct method_columns *columns, struct screen *screen)
{
    screen_style(screen, STYLE_STRONG);
    (void)append_cells(screen, columns,
                       &(struct cells){"id", "pid", "start", "JIT", "code", "kind", "tier"});
    buffer_append_text(&screen->text, "method");
    screen_style(screen, STYLE_PLAIN);
    buffer_append_u8(&screen->text, '\n');
}

// Names are shortened only on a terminal, so that grep finds them whole.
static size_t room_after(const struct screen *screen, size_t taken)
{
    if (!screen->is_terminal)
        return SIZE_MAX;
    return screen->width > taken + LEAST_NAME_WIDTH ? screen->width - taken : LEAST_NAME_WIDTH;
}

static void append_stack(struct screen *screen, const struct cursor *cursor, uint64_t id)
{
    const struct record_stack *stack = cursor_stack(cursor, id);
    if (!stack)
        return;
    screen_style(screen, STYLE_FAINT);
    struct reader frames = reader_of(stack->frames);
    for (struct stack_frame frame; stack_frame_next(&frames, &frame);) {
        const struct record_function *function = cursor_function(cursor, frame.function);
        buffer_printf(&screen->text, "%*s", STACK_INDENT, "at ");
        screen_name(screen, function ? function->name : span_of("(unknown)"),
                    room_after(screen, STACK_INDENT + strlen(" IL_0000")));
        if (frame.il_offset != IL_OFFSET_UNKNOWN)
            buffer_printf(&screen->text, " IL_%04" PRIx32, frame.il_offset);
        buffer_append_u8(&screen->text, '\n');
    }
    if (stack->truncated)
        buffer_printf(&screen->text, "%*s(outer frames were not recorded)\n", STACK_INDENT, "");
    screen_style(screen, STYLE_PLAIN);
}

static const char *remark(const struct method_row *row)
{
    const struct record_compilation *compiled = &row->event->record->compilation;
    if (compiled->status != STATUS_OK)
        return status_words[compiled->status];
    if (compiled->flags & COMPILED_IN_VAIN)
        return "discarded";
    if (row->is_freed)
        return "freed";
    return compiled->flags & COMPILED_IN_BACKGROUND ? "background" : NULL;
}

static void append_method(struct screen *screen, const struct method_row *row, size_t taken)
{
    const struct record_compilation *compiled = &row->event->record->compilation;
    const char *note = remark(row);
    size_t room = room_after(screen, taken + (note ? strlen(note) + strlen("  []") : 0));
    screen_name(screen, compiled->name, room);
    // The signature gets the room that the name leaves.
    size_t name_width = text_width(compiled->name);
    if (room > name_width + strlen("(…)")) {
        screen_style(screen, STYLE_FAINT);
        screen_name(screen, compiled->signature, room - name_width);
        screen_style(screen, STYLE_PLAIN);
    }
    if (note) {
        screen_style(screen, compiled->status == STATUS_FAILED ? STYLE_ALARM : STYLE_FAINT);
        buffer_printf(&screen->text, "  [%s]", note);
        screen_style(screen, STYLE_PLAIN);
    }
    buffer_append_u8(&screen->text, '\n');
}

void methods_row_as_text(const struct method_row *row, const struct method_columns *columns,
                         struct screen *screen)
{
    const struct event *event = row->event;
    const struct record_compilation *compiled = &event->record->compilation;
    struct figure id;
    struct figure pid;
    struct figure start;
    struct figure jit = units_duration(compiled->jit_ns);
    struct figure code = units_bytes(compiled->code_bytes);
    (void)snprintf(id.text, sizeof id.text, "%" PRIu64, recording_id(event->process, compiled->id));
    (void)snprintf(pid.text, sizeof pid.text, "%" PRIu64, event->process->pid);
    (void)snprintf(start.text, sizeof start.text, "%.3f s", (double)event->time_ns / 1e9);
    const struct cells cells = {
        .id = id.text,
        .pid = pid.text,
        .start = compiled->flags & COMPILED_UNTIMED ? "-" : start.text,
        .jit = compilation_is_timed(compiled) ? jit.text : "-",
        .code = compiled->address ? code.text : "-",
        .kind = kind_words[compiled->kind],
        .tier = compiled->tier == TIER_UNKNOWN ? "-" : tier_words[compiled->tier],
    };
    append_method(screen, row, append_cells(screen, columns, &cells));
    if (row->with_stack)
        append_stack(screen, event->cursor, compiled->jit_stack);
}
