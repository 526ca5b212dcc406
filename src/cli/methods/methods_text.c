#include "analysis/common/words.h"
#include "cli/common/stack_forms.h"
#include "cli/common/table.h"
#include "cli/common/text_width.h"
#include "cli/methods/methods_forms.h"
#include "record/cost.h"
#include "view/units.h"

#include <inttypes.h>

enum {
    SHORT_ID_WIDTH = 7,
    LONG_ID_WIDTH = 13,
    FIGURE_WIDTH = 8,
    START_WIDTH = 10,
    LEAST_NAME_WIDTH = 30,
    MOST_CREATOR_WIDTH = 36,
    TITLE_INDENT = 7,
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
    const char *reason;
};

struct method_columns methods_columns(const struct survey *survey,
                                      const struct recording *recording)
{
    return (struct method_columns){
        .id_width = recording->process_count > 1 ? LONG_ID_WIDTH : SHORT_ID_WIDTH,
        .has_pid = survey->process_count > 1,
        .has_tier = survey->features & FEATURE_TIERS,
        .has_reason = survey->features & FEATURE_REASONS,
    };
}

// Returns the width that the cells took.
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
    if (columns->has_reason)
        buffer_printf(text, "%-23s  ", cells->reason);
    return text->failed ? 0 : text_width((struct span){text->data + start, text->size - start});
}

void methods_heading(const struct method_columns *columns, struct screen *screen)
{
    screen_style(screen, STYLE_STRONG);
    (void)append_cells(
        screen, columns,
        &(struct cells){"id", "pid", "start", "JIT", "code", "kind", "tier", "reason"});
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

static void append_stack(struct screen *screen, const char *title, const struct source_stack *stack)
{
    if (!stack)
        return;
    screen_style(screen, STYLE_FAINT);
    buffer_printf(&screen->text, "%*s%s\n", TITLE_INDENT, "", title);
    for (size_t i = 0; i < stack->count; i++) {
        buffer_printf(&screen->text, "%*s", STACK_INDENT, "at ");
        source_frame_print(&stack->frames[i], room_after(screen, STACK_INDENT), screen);
        buffer_append_u8(&screen->text, '\n');
    }
    if (stack->truncated)
        buffer_printf(&screen->text, "%*s(outer frames were not recorded)\n", STACK_INDENT, "");
    screen_style(screen, STYLE_PLAIN);
}

static void append_stacks(struct screen *screen, const struct event *event)
{
    const struct record_compilation *compiled = &event->record->compilation;
    if (!(compiled->flags & COMPILED_CREATOR_IS_FIRST_USE))
        append_stack(screen, "created by", sites_stack(event->sites, compiled->creator));
    append_stack(screen, "first used by", sites_stack(event->sites, compiled->jit_stack));
}

// A row has little room, so it names the creator's file and line, and the method only if those are
// unknown.
static void describe_creator(const struct event *event, struct buffer *out)
{
    const struct record_compilation *compiled = &event->record->compilation;
    const struct origin *origin = sites_origin(event->sites, compiled->creator);
    if (!origin)
        return;
    buffer_append_text(out, compiled->flags & COMPILED_CREATOR_IS_FIRST_USE ? "  first used at "
                                                                            : "  from ");
    size_t start = out->size;
    source_frame_append_line(&origin->site, out);
    if (out->size == start)
        buffer_append_span(out, origin->site.method);
    source_frame_append_doubt(&origin->site, out);
}

static const char *remark(const struct method_row *row)
{
    const struct record_compilation *compiled = row->compiled;
    if (compiled->status != STATUS_OK)
        return status_words[compiled->status];
    if (compiled->flags & COMPILED_IN_VAIN)
        return "discarded";
    if (compiled->origin == ORIGIN_AGENT)
        return "jitledger's own";
    if (compiled->hindrance && compiled->hindrance != HINDRANCE_OSR)
        return hindrance_words[compiled->hindrance];
    if (row->is_freed)
        return "freed";
    return compiled->flags & COMPILED_IN_BACKGROUND ? "background" : NULL;
}

static void append_method(struct screen *screen, const struct method_row *row, size_t taken)
{
    const struct record_compilation *compiled = row->compiled;
    const char *note = remark(row);
    struct buffer creator = {0};
    describe_creator(&row->event, &creator);
    size_t creator_width = text_width(buffer_span(&creator));
    if (creator_width > MOST_CREATOR_WIDTH)
        creator_width = MOST_CREATOR_WIDTH;
    size_t room =
        room_after(screen, taken + creator_width + (note ? strlen(note) + strlen("  []") : 0));
    screen_name(screen, compiled->name, room);
    // The signature gets the room that the name leaves.
    size_t name_width = text_width(compiled->name);
    if (room > name_width + strlen("(…)")) {
        screen_style(screen, STYLE_FAINT);
        screen_name(screen, compiled->signature, room - name_width);
        screen_style(screen, STYLE_PLAIN);
    }
    screen_name(screen, buffer_span(&creator), screen->is_terminal ? MOST_CREATOR_WIDTH : SIZE_MAX);
    screen->text.failed |= creator.failed;
    buffer_free(&creator);
    if (note) {
        screen_style(screen, compiled->status == STATUS_FAILED ? STYLE_ALARM : STYLE_FAINT);
        buffer_printf(&screen->text, "  [%s]", note);
        screen_style(screen, STYLE_PLAIN);
    }
    buffer_append_u8(&screen->text, '\n');
}

void methods_row_as_text(const struct method_row *row, const struct method_columns *columns,
                         bool with_stacks, struct screen *screen)
{
    const struct event *event = &row->event;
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
        .reason = compiled->reason ? reason_words[compiled->reason] : "-",
    };
    append_method(screen, row, append_cells(screen, columns, &cells));
    if (with_stacks)
        append_stacks(screen, event);
}
