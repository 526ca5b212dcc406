// The final text of probes. It lists the figures, then the methods without figures and why, then
// the runtime's errors, and then the slow calls.
#include "base/hash.h"
#include "cli/common/stack_forms.h"
#include "cli/common/table.h"
#include "cli/common/text_width.h"
#include "cli/probe/probe_trees.h"
#include "view/units.h"

#include <ctype.h>
#include <inttypes.h>

enum {
    WIDEST_TEXT = 100,
    SLOW_CALLS_SHOWN = 3, // of each method
    FRAMES_SHOWN = 8
};

// Escapes the words, wraps them to the width, and frees their buffer.
static void print_words(struct screen *screen, size_t indent, struct buffer *words)
{
    size_t width = screen->width < WIDEST_TEXT ? screen->width : WIDEST_TEXT;
    struct buffer safe = {0};
    text_append_safe(&safe, buffer_span(words));
    size_t column = 0;
    for (struct span rest = buffer_span(&safe); rest.size;) {
        struct span word = span_take_until(&rest, ' ');
        if (column && column + 1 + text_width(word) > width) {
            buffer_append_u8(&screen->text, '\n');
            column = 0;
        }
        size_t gap = column ? 1 : indent;
        text_append_spaces(&screen->text, gap);
        buffer_append_span(&screen->text, word);
        column += gap + text_width(word);
    }
    buffer_append_u8(&screen->text, '\n');
    screen->text.failed |= safe.failed || words->failed;
    buffer_free(&safe);
    buffer_free(words);
}

static void print_title(struct screen *screen, enum style style, const char *title,
                        const char *status)
{
    buffer_append_u8(&screen->text, '\n');
    screen_style(screen, style);
    buffer_append_text(&screen->text, title);
    screen_style(screen, STYLE_PLAIN);
    buffer_printf(&screen->text, "%s%s\n", *status ? "  " : "", status);
}

// Begins a sentence with the reason, which advice may follow.
static struct buffer sentence_of(const char *reason)
{
    struct buffer words = {0};
    buffer_printf(&words, "%c%s. ", toupper((unsigned char)reason[0]), reason + 1);
    return words;
}

static void print_summary(const struct probe_page *page)
{
    static const enum probe_state order[] = {PROBE_LISTED,  PROBE_APPLIED, PROBE_PENDING,
                                             PROBE_UNKNOWN, PROBE_REFUSED, PROBE_FAILED};
    struct buffer counts = {0};
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        size_t count = probes_count_in_state(page->probes, order[i]);
        if (count)
            buffer_printf(&counts, "%s%s %s", counts.size ? ", " : "", units_count(count).text,
                          probe_state_words[order[i]]);
    }
    const struct probed_set *set = page->probes->sets;
    if (set && !set->next && set->record.phase != SET_PLACED &&
        probes_count_in_state(page->probes, PROBE_APPLIED) &&
        set->record.time_ns > set->record.started_ns)
        buffer_printf(&counts, "; for %s",
                      units_duration(set->record.time_ns - set->record.started_ns).text);
    print_title(page->screen, STYLE_STRONG, "Probes", buffer_text(&counts));
    buffer_free(&counts);
}

// Rows with the same outcome, reason and advice share a key, and are printed under one heading. The
// key is 0 for an applied probe, which the table of figures shows.
static uint64_t group_of(const struct probe_row *row)
{
    const struct record_probe *record = &row->record;
    if (record->state == PROBE_APPLIED)
        return 0;
    if (record->state == PROBE_PENDING)
        return hash_key(span_of(probe_row_explain(row).reason), 0);
    return hash_pair(
        hash_pair(record->state << 8 | record->cause, record->status),
        hash_pair(hash_key(record->detail, 0), hash_key(row->site.method, 0) + row->site.line));
}

static unsigned print_group(const struct probe_page *page, size_t first)
{
    static const char *const titles[PROBE_STATE_COUNT] = {[PROBE_PENDING] = "PENDING",
                                                          [PROBE_REFUSED] = "REFUSED",
                                                          [PROBE_FAILED] = "FAILED",
                                                          [PROBE_UNKNOWN] = "PROCESS DIED"};
    struct screen *screen = page->screen;
    const struct probe_row *leader = probes_row(page->probes, first);
    uint64_t state = leader->record.state;
    if (titles[state]) {
        struct explanation explanation = probe_row_explain(leader);
        bool is_in_doubt = state == PROBE_PENDING && !probe_row_counts_all_calls(leader);
        print_title(screen, state == PROBE_PENDING ? STYLE_STRONG : STYLE_ALARM,
                    is_in_doubt ? "NO CALL COUNTED" : titles[state], explanation.status);
        struct buffer words = sentence_of(explanation.reason);
        probe_row_advise(leader, &words);
        print_words(screen, 2, &words);
    }
    unsigned notes = 0;
    size_t count = 0;
    uint64_t group = group_of(leader);
    for (size_t i = first; i < probes_count(page->probes); i++) {
        const struct probe_row *row = probes_row(page->probes, i);
        if (group_of(row) != group || count++ >= page->most_rows)
            continue;
        text_append_spaces(&screen->text, titles[state] ? 4 : 2);
        if (state == PROBE_LISTED) {
            text_append_safe(&screen->text, row->record.module);
            buffer_append_u8(&screen->text, '!');
        }
        probe_page_name(page, row, SIZE_MAX);
        notes |= probe_page_end_row(page, row, 6);
    }
    probe_page_more(page, count);
    return notes;
}

static unsigned print_groups(const struct probe_page *page, enum probe_state state)
{
    struct map printed = {0};
    unsigned notes = 0;
    for (size_t i = 0; i < probes_count(page->probes); i++) {
        const struct probe_row *row = probes_row(page->probes, i);
        if (row->record.state != state || map_find(&printed, group_of(row)))
            continue;
        page->screen->text.failed |= !map_insert(&printed, group_of(row));
        notes |= print_group(page, i);
    }
    map_free(&printed);
    return notes;
}

static void print_footnotes(struct screen *screen, unsigned notes)
{
    buffer_append_text(&screen->text, notes ? "\n" : "");
    for (size_t i = 0; i < PROBE_NOTE_COUNT; i++) {
        if (!(notes >> i & 1))
            continue;
        struct buffer words = {0};
        if (probe_notes[i].label)
            buffer_printf(&words, "(%s) ", probe_notes[i].label);
        buffer_append_text(&words, probe_notes[i].sentence);
        print_words(screen, 2, &words);
    }
}

static void print_faint_doubt(const struct probe_page *page)
{
    size_t i = 0;
    while (i < probes_count(page->probes) &&
           !probe_row_has_faint_doubt(probes_row(page->probes, i)))
        i++;
    if (i == probes_count(page->probes))
        return;
    struct buffer words = {0};
    buffer_append_text(&words, probe_faint_doubt);
    buffer_append_u8(&page->screen->text, '\n');
    print_words(page->screen, 2, &words);
}

static void print_error(struct screen *screen, const struct rejit_error *error)
{
    const struct record_rejit_error *record = &error->record;
    struct buffer *text = &screen->text;
    text_append_spaces(text, 4);
    if (record->instantiation.size) {
        text_append_safe(text, record->instantiation);
        buffer_append_text(text, "  (this instantiation only)");
    } else if (record->method.size) {
        text_append_safe(text, record->method);
    } else {
        text_append_safe(text, record->module.size ? record->module : span_of("(unknown module)"));
        buffer_printf(text, "!0x%08" PRIX64, record->token);
    }
    if (error->repeats > 1)
        buffer_printf(text, "  %s times", units_count(error->repeats).text);
    buffer_append_text(text, record->is_foreseen ? "  (foreseen)\n" : "\n");
}

static void print_errors(const struct probe_page *page)
{
    struct map printed = {0};
    for (const struct rejit_error *first = page->probes->errors; first; first = first->next) {
        uint64_t key = hash_pair(first->record.status, 0);
        if (map_find(&printed, key))
            continue;
        page->screen->text.failed |= !map_insert(&printed, key);
        struct explanation explanation = status_explain((uint32_t)first->record.status);
        print_title(page->screen, STYLE_ALARM, "REJIT ERROR", explanation.status);
        struct buffer words = sentence_of(explanation.reason);
        buffer_append_text(&words, explanation.advice);
        print_words(page->screen, 2, &words);
        for (const struct rejit_error *each = first; each; each = each->next)
            if (each->record.status == first->record.status && each->repeats)
                print_error(page->screen, each);
    }
    map_free(&printed);
}

static void print_arguments(struct buffer *text, struct span arguments)
{
    struct reader reader = reader_of(arguments);
    const char *separator = "";
    for (struct slow_argument argument; slow_argument_next(&reader, &argument); separator = ", ") {
        const char *quote = argument.kind == ARGUMENT_TEXT ? "\"" : "";
        buffer_append_text(text, separator);
        text_append_safe(text, argument.name);
        buffer_printf(text, ": %s", quote);
        if (argument.kind == ARGUMENT_NULL || argument.kind == ARGUMENT_WITHHELD)
            buffer_append_text(text, argument.kind == ARGUMENT_NULL ? "null" : "(withheld)");
        else
            text_append_safe(text, argument.text);
        buffer_append_text(text, quote);
    }
}

static void print_slow_call(struct screen *screen, const struct probe_row *row,
                            const struct slow_call *call, bool repeats_stack)
{
    struct buffer *text = &screen->text;
    table_figure(screen, units_duration(call->record.duration_ns).text, 8);
    buffer_append_text(text, "  ");
    text_append_safe(text, row->record.name);
    buffer_append_u8(text, '(');
    print_arguments(text, call->record.arguments);
    buffer_printf(text, ")  %s at %s on thread %" PRIu64 "%s\n",
                  call->record.threw ? "threw" : "ended", units_duration(call->record.time_ns).text,
                  call->record.thread, repeats_stack ? ", same stack" : "");
    size_t count = repeats_stack ? 0 : call->stack.count;
    for (size_t i = 0; i < count && i < FRAMES_SHOWN; i++) {
        text_append_spaces(text, 12);
        source_frame_print(&call->stack.frames[i], screen->width - 12, screen);
        buffer_append_u8(text, '\n');
    }
    if (count > FRAMES_SHOWN)
        buffer_printf(text, "%12sand %zu more\n", "", count - FRAMES_SHOWN);
}

static void print_slow_calls(const struct probe_page *page)
{
    size_t methods = 0;
    bool has_more = false;
    for (size_t i = 0; i < probes_count(page->probes); i++) {
        const struct probe_row *row = probes_row(page->probes, i);
        const struct slow_call *call = row->slow_calls;
        if (call && !methods++)
            print_title(page->screen, STYLE_STRONG, "Slow calls", "");
        uint64_t stack = 0;
        for (size_t n = 0; call && n < SLOW_CALLS_SHOWN && methods <= page->most_rows; n++) {
            print_slow_call(page->screen, row, call, stack && stack == call->record.stack);
            stack = call->record.stack;
            call = call->next;
        }
        has_more |= call != NULL;
    }
    const struct probed_set *set = page->probes->sets;
    if (has_more)
        buffer_append_text(&page->screen->text,
                           "  These are the slowest; --json has all that were kept.\n");
    if (!methods && set && set->record.slower_than_ns && set->record.phase != SET_PLACED &&
        probes_count_in_state(page->probes, PROBE_APPLIED))
        buffer_printf(&page->screen->text, "\nNo timed call took longer than %s.\n",
                      units_duration(set->record.slower_than_ns).text);
}

void probes_print(const struct probes *probes, size_t most_rows, struct screen *screen)
{
    const struct probe_page page = {probes, screen, most_rows, .is_live = false};
    if (probes_count(probes))
        print_summary(&page);
    unsigned notes = probe_page_table(&page);
    notes |= probe_page_trees(&page);
    notes |= print_groups(&page, PROBE_LISTED);
    notes |= print_groups(&page, PROBE_PENDING);
    notes |= print_groups(&page, PROBE_UNKNOWN);
    print_footnotes(screen, notes);
    print_faint_doubt(&page);
    print_footnotes(
        screen, (print_groups(&page, PROBE_REFUSED) | print_groups(&page, PROBE_FAILED)) & ~notes);
    print_errors(&page);
    print_slow_calls(&page);
}
