// A stack in the text of `show`. Runs of library frames and recursions are folded into one line.
#include "base/text.h"
#include "cli/common/stack_forms.h"
#include "cli/show/show_forms.h"
#include "cli/show/show_section.h"

enum {
    LEAST_FOLDED = 3,
    LONGEST_CYCLE = 8,
    FRAME_INDENT = 4
};

struct folding {
    const struct source_stack *stack;
    size_t site; // an index; past the end if the site is unknown
    struct screen *screen;
};

static bool frames_equal(const struct source_frame *a, const struct source_frame *b)
{
    return a->il_offset == b->il_offset && a->line == b->line &&
           span_equals(a->method, b->method) && span_equals(a->module, b->module);
}

static void print_frame(const struct folding *folding, size_t index)
{
    struct screen *screen = folding->screen;
    const struct source_frame *frame = &folding->stack->frames[index];
    if (index == folding->site)
        screen_style(screen, STYLE_STRONG);
    else if (!frame->is_mine)
        screen_style(screen, STYLE_FAINT);
    buffer_printf(&screen->text, "%*s", FRAME_INDENT, index == folding->site ? "> " : "");
    source_frame_print(frame, screen->is_terminal ? screen->width - FRAME_INDENT : SIZE_MAX,
                       screen);
    screen_style(screen, STYLE_PLAIN);
    buffer_append_u8(&screen->text, '\n');
}

// Whether a frame is never folded: the application's own frames, the site, and what the site
// called.
static bool is_telling(const struct folding *folding, size_t index)
{
    return folding->stack->frames[index].is_mine || index == folding->site ||
           index + 1 == folding->site;
}

// The two fold functions print what they fold from `start` on, and return how many frames that was.
// They return 0 if there is nothing to fold.

static size_t fold_machinery(const struct folding *folding, size_t start)
{
    const struct source_frame *frames = folding->stack->frames;
    bool is_one_module = true;
    size_t end = start;
    for (; end < folding->stack->count && !is_telling(folding, end); end++)
        is_one_module &= span_equals(frames[end].module, frames[start].module);
    if (end - start < LEAST_FOLDED)
        return 0;
    struct screen *screen = folding->screen;
    screen_style(screen, STYLE_FAINT);
    buffer_printf(&screen->text, "%*s… %zu frames in ", FRAME_INDENT, "", end - start);
    struct span module = frames[end - 1].module;
    text_append_safe(&screen->text, module.size ? module : span_of("an unknown assembly"));
    buffer_append_text(&screen->text, is_one_module ? "" : " and others");
    screen_style(screen, STYLE_PLAIN);
    buffer_append_u8(&screen->text, '\n');
    return end - start;
}

static size_t fold_recursion(const struct folding *folding, size_t start)
{
    const struct source_frame *frames = folding->stack->frames;
    for (size_t cycle = 1; cycle <= LONGEST_CYCLE; cycle++) {
        size_t end = start + cycle;
        while (end < folding->stack->count && frames_equal(&frames[end], &frames[end - cycle]))
            end++;
        size_t repeats = (end - start) / cycle - 1;
        if (repeats < 2 || repeats * cycle < LEAST_FOLDED)
            continue;
        for (size_t i = 0; i < cycle; i++)
            print_frame(folding, start + i);
        struct screen *screen = folding->screen;
        screen_style(screen, STYLE_FAINT);
        if (cycle == 1)
            buffer_printf(&screen->text, "%*s… that frame", FRAME_INDENT, "");
        else
            buffer_printf(&screen->text, "%*s… those %zu frames", FRAME_INDENT, "", cycle);
        buffer_printf(&screen->text, " %zu more times", repeats);
        screen_style(screen, STYLE_PLAIN);
        buffer_append_u8(&screen->text, '\n');
        return (repeats + 1) * cycle;
    }
    return 0;
}

static size_t find_site(const struct source_stack *stack, const struct origin *origin)
{
    for (size_t i = 0; origin && i < stack->count; i++)
        if (frames_equal(&stack->frames[i], &origin->site))
            return i;
    return SIZE_MAX;
}

void show_stack(const struct showing *showing, const char *title, uint64_t id,
                struct screen *screen)
{
    struct sites *sites = showing->subject->row.event.sites;
    const struct source_stack *stack = sites_stack(sites, id);
    if (!id)
        return;
    show_heading(screen, title);
    if (!stack) {
        show_note(screen, "This stack is missing from the recording.");
        return;
    }
    const struct folding folding = {stack, find_site(stack, sites_origin(sites, id)), screen};
    for (size_t i = 0; i < stack->count;) {
        size_t folded = showing->full ? 0 : fold_machinery(&folding, i);
        if (!folded && !showing->full)
            folded = fold_recursion(&folding, i);
        if (!folded)
            print_frame(&folding, i);
        i += folded ? folded : 1;
    }
    if (stack->truncated)
        buffer_printf(&screen->text, "%*s(outer frames were not recorded)\n", FRAME_INDENT, "");
}
