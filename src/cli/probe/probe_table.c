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
    size_t calls, marks, throws; // widths; `throws` is 0 if nothing is timed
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

size_t probe_page_marks(const struct probe_page *page, unsigned notes)
{
    for (size_t i = 0; i < PROBE_NOTE_COUNT; i++)
        if (notes >> i & 1)
            buffer_append_u8(&page->screen->text, (uint8_t)probe_notes[i].mark);
    return (size_t)__builtin_popcount(notes);
}

static unsigned notes_of(const struct probe_page *page, const struct probe_row *row)
{
    return page->is_live ? 0 : probe_row_notes(row);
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
        widen(&columns.marks, (size_t)__builtin_popcount(notes_of(page, row)));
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
    text_append_spaces(&screen->text, columns.marks);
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

static void print_row(const struct probe_page *page, const struct probe_row *row,
                      struct columns columns)
{
    struct screen *screen = page->screen;
    const struct record_probe *record = &row->record;
    const uint64_t times[TIME_COLUMNS] = {record->total_ns, record->p50_ns, record->p99_ns,
                                          record->max_ns};
    bool has_times = probe_row_is_timed(row) && record->completed;
    table_figure(screen, units_count(record->calls).text, columns.calls);
    text_append_spaces(&screen->text, columns.marks - probe_page_marks(page, notes_of(page, row)));
    if (columns.throws)
        table_figure(screen, has_times ? units_count(record->throws).text : "-", columns.throws);
    for (size_t i = 0; columns.throws && i < TIME_COLUMNS; i++)
        table_figure(screen, has_times ? units_duration(times[i]).text : "-", TIME_WIDTH);
    buffer_append_text(&screen->text, "  ");

    size_t taken = columns.calls + columns.marks + columns.throws + 2 + strlen(label_of(row)) +
                   (columns.throws ? TIME_COLUMNS * TIME_WIDTH : 0);
    size_t room =
        screen->width > taken + LEAST_NAME_WIDTH ? screen->width - taken : LEAST_NAME_WIDTH;
    probe_page_name(page, row, page->is_live ? room : SIZE_MAX);
    buffer_printf(&screen->text, "%s\n", label_of(row));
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
        print_row(page, row, columns);
        notes |= notes_of(page, row);
    }
    probe_page_more(page, count);
    return notes;
}

void probes_print_live(const struct probes *probes, size_t most_rows, struct screen *screen)
{
    (void)probe_page_table(&(struct probe_page){probes, screen, most_rows, .is_live = true});
}
