#include "cli/probe/probe_trees.h"

#include "analysis/probes/call_trees.h"
#include "base/text.h"
#include "cli/common/table.h"
#include "view/units.h"

enum {
    TREES_SHOWN = 5,
    CALLEES_SHOWN = 12, // of each node; those that could not be probed come on top
    CALLS_WIDTH = 9,
    TIME_WIDTH = 9,
};

static void print_figures(struct screen *screen, const char *calls, const char *total,
                          const char *self, size_t depth)
{
    table_figure(screen, calls, CALLS_WIDTH);
    table_figure(screen, total, TIME_WIDTH);
    table_figure(screen, self, TIME_WIDTH);
    text_append_spaces(&screen->text, 2 + 2 * depth);
}

static unsigned print_node(const struct probe_page *page, const struct call_node *node,
                           size_t depth)
{
    struct buffer *text = &page->screen->text;
    bool is_unprobed = call_node_is_unprobed(node);
    print_figures(page->screen, is_unprobed ? "-" : units_count(node->calls).text,
                  node->completed ? units_duration(node->total_ns).text : "-",
                  node->completed ? units_duration(node->self_ns).text : "-", depth);
    probe_page_name(page, node->row, SIZE_MAX);
    if (is_unprobed) {
        struct explanation explanation = probe_explain(&node->row->record);
        buffer_printf(text, "  (not probed: %s%s", explanation.status,
                      explanation.status[0] ? ", " : "");
        text_append_safe(text, span_of(explanation.reason));
        buffer_append_text(text, ")\n");
        return 0;
    }
    unsigned notes = 0;
    for (size_t i = 0; i < PROBE_NOTE_COUNT; i++) {
        if (probe_row_notes(node->row) >> i & 1 && probe_notes[i].gap && probe_notes[i].label) {
            buffer_printf(text, "  (%s)", probe_notes[i].label);
            notes |= 1U << i;
        }
    }
    if (node->row->record.gaps & GAP_DEEP)
        buffer_append_text(text, "  (until it recursed deeply)");
    else if (node->completed < node->calls)
        buffer_printf(text, "  (%s not timed)", units_count(node->calls - node->completed).text);
    buffer_append_u8(text, '\n');
    return notes;
}

// NOLINTNEXTLINE(misc-no-recursion): a tree's depth is bounded
static unsigned print_tree(const struct probe_page *page, const struct call_node *node,
                           size_t depth)
{
    unsigned notes = print_node(page, node, depth);
    size_t shown = 0, hidden = 0;
    for (const struct call_node *callee = node->first_callee; callee; callee = callee->next) {
        if (shown++ < CALLEES_SHOWN || !callee->calls)
            notes |= print_tree(page, callee, depth + 1);
        else
            hidden++;
    }
    if (hidden) {
        print_figures(page->screen, "", "", "", depth + 1);
        buffer_printf(&page->screen->text, "and %zu quicker; --json has all\n", hidden);
    }
    return notes;
}

unsigned probe_page_trees(const struct probe_page *page)
{
    unsigned notes = 0;
    size_t count = 0;
    for (size_t i = 0; i < probes_count(page->probes); i++) {
        const struct call_node *tree = probes_row(page->probes, i)->tree;
        if (!tree || !tree->calls || count++ >= TREES_SHOWN)
            continue;
        buffer_append_u8(&page->screen->text, '\n');
        screen_style(page->screen, STYLE_FAINT);
        print_figures(page->screen, "calls", "total", "self", 0);
        buffer_append_text(&page->screen->text, "call tree");
        screen_style(page->screen, STYLE_PLAIN);
        buffer_append_u8(&page->screen->text, '\n');
        notes |= print_tree(page, tree, 0);
    }
    if (count > TREES_SHOWN)
        buffer_printf(&page->screen->text, "  and %zu quicker trees; --json has all\n",
                      count - TREES_SHOWN);
    return notes;
}
