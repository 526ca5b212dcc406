#include "cli/probe/probe_table.h"

#include "base/text.h"
#include "cli/common/table.h"
#include "view/units.h"

#include <inttypes.h>

enum {
    TIME_WIDTH = 8,
    TIME_COLUMNS = 4,
    LEAST_NAME_WIDTH = 16
};

struct columns {
    size_t calls, throws; // widths; `throws` is 0 if nothing is timed
};

static bool has_several_processes(const struct probes *probes)
{
    uint64_t pid = 0;
    for (size_t i = 0; probes->sets && probes->sets->next && i < probes_count(probes); i++) {
        if (pid && probes_row(probes, i)->pid != pid)
            return true;
        pid = probes_row(probes, i)->pid;
    }
    return false;
}

void probe_page_name(const struct probe_page *page, const struct probe_row *row, size_t width)
{
    struct span signature = row->record.signature;
    const uint8_t *end = memmem(signature.data, signature.size, "): ", strlen("): "));
    if (end)
        signature.size = (size_t)(end + 1 - signature.data);
    struct buffer name = {0};
    buffer_append_span(&name, row->record.name);
    buffer_append_span(&name, signature);
    if (has_several_processes(page->probes))
        buffer_printf(&name, "  pid %" PRIu64, row->pid);
    screen_name(page->screen, buffer_span(&name), width);
    page->screen->text.failed |= name.failed;
    buffer_free(&name);
}

void probe_page_more(const struct probe_page *page, size_t count)
{
    if (count > page->most_rows)
        buffer_printf(&page->screen->text, "  and %s more%s\n",
                      units_count(count - page->most_rows).text,
                      page->is_live ? "" : "; --json lists all");
}

unsigned probe_page_end_row(const struct probe_page *page, const struct probe_row *row,
                            size_t indent)
{
    struct buffer *text = &page->screen->text;
    unsigned notes = page->is_live ? 0 : probe_row_further_notes(row);
    size_t labels = 0;
    for (size_t i = 0; i < PROBE_NOTE_COUNT; i++)
        if (notes >> i & 1 && probe_notes[i].label)
            buffer_printf(text, "%s%s", labels++ ? "; " : "  (", probe_notes[i].label);
    buffer_append_text(text, labels ? ")\n" : "\n");
    if (page->is_live || !probe_row_substitutes(row).size)
        return notes;
    struct buffer words = {0};
    probe_row_suggest(row, &words);
    text_append_spaces(text, indent);
    text_append_safe(text, buffer_span(&words));
    buffer_append_u8(text, '\n');
    text->failed |= words.failed;
    buffer_free(&words);
    return notes;
}

static void widen(size_t *width, size_t wanted)
{
    if (wanted > *width)
        *width = wanted;
}

static struct columns measure(const struct probe_page *page)
{
    struct columns columns = {.calls = strlen("  calls")};
    for (size_t i = 0; i < probes_count(page->probes); i++) {
        const struct probe_row *row = probes_row(page->probes, i);
        if (!row->record.calls)
            continue;
        widen(&columns.calls, strlen(units_count(row->record.calls).text) + 2);
        if (probe_row_is_timed(row)) {
            widen(&columns.throws, strlen("  threw"));
            widen(&columns.throws, strlen(units_count(row->record.throws).text) + 2);
        }
    }
    return columns;
}

static void print_heading(struct screen *screen, struct columns columns)
{
    static const char *const times[TIME_COLUMNS] = {"total", "p50", "p99", "max"};
    screen_style(screen, STYLE_FAINT);
    table_figure(screen, "calls", columns.calls);
    if (columns.throws)
        table_figure(screen, "threw", columns.throws);
    for (size_t i = 0; columns.throws && i < TIME_COLUMNS; i++)
        table_figure(screen, times[i], TIME_WIDTH);
    buffer_append_text(&screen->text, "  method");
    screen_style(screen, STYLE_PLAIN);
    buffer_append_u8(&screen->text, '\n');
}

static const char *label_of(const struct probe_row *row)
{
    if (row->record.state == PROBE_FAILED)
        return row->record.cause == CAUSE_DEEP ? "  (until it was removed)" : "  (until it failed)";
    if (row->record.gaps & GAP_DEEP)
        return "  (counted, not timed: deep recursion)";
    if (row->record.timing == TIMING_TAIL_CALLS)
        return "  (counted, not timed: tail calls)";
    if (row->record.timing == TIMING_SYNCHRONOUS_PART)
        return "  (synchronous part)";
    return row->failures ? "  (not every instantiation)" : "";
}

static unsigned print_row(const struct probe_page *page, const struct probe_row *row,
                          struct columns columns)
{
    struct screen *screen = page->screen;
    const struct record_probe *record = &row->record;
    const uint64_t times[TIME_COLUMNS] = {record->total_ns, record->p50_ns, record->p99_ns,
                                          record->max_ns};
    bool has_times = probe_row_is_timed(row) && record->completed;
    table_figure(screen, units_count(record->calls).text, columns.calls);
    if (columns.throws)
        table_figure(screen, has_times ? units_count(record->throws).text : "-", columns.throws);
    for (size_t i = 0; columns.throws && i < TIME_COLUMNS; i++)
        table_figure(screen, has_times ? units_duration(times[i]).text : "-", TIME_WIDTH);
    buffer_append_text(&screen->text, "  ");

    size_t indent =
        columns.calls + columns.throws + 2 + (columns.throws ? TIME_COLUMNS * TIME_WIDTH : 0);
    size_t taken = indent + strlen(label_of(row));
    size_t room =
        screen->width > taken + LEAST_NAME_WIDTH ? screen->width - taken : LEAST_NAME_WIDTH;
    probe_page_name(page, row, page->is_live ? room : SIZE_MAX);
    buffer_append_text(&screen->text, label_of(row));
    return probe_page_end_row(page, row, indent + 2);
}

unsigned probe_page_table(const struct probe_page *page)
{
    struct columns columns = measure(page);
    unsigned notes = 0;
    size_t count = 0;
    for (size_t i = 0; i < probes_count(page->probes); i++) {
        const struct probe_row *row = probes_row(page->probes, i);
        if (!row->record.calls || count++ >= page->most_rows)
            continue;
        if (count == 1)
            print_heading(page->screen, columns);
        notes |= print_row(page, row, columns);
    }
    probe_page_more(page, count);
    return notes;
}

void probes_print_live(const struct probes *probes, size_t most_rows, struct screen *screen)
{
    (void)probe_page_table(&(struct probe_page){probes, screen, most_rows, .is_live = true});
}
