#include "cli/top/top_table.h"

#include "analysis/common/pattern.h"
#include "cli/common/text_width.h"
#include "view/findings/finding.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    LEAST_SITE = 24,
    WIDEST_SITE = 90
};

static const struct column {
    const char *title;
    size_t width;
    bool is_text;
} columns[TOP_COLUMNS] = {
    [TOP_VERDICT] = {"VERDICT", TOP_VERDICT_WIDTH, true},
    [TOP_SITE] = {"SITE", LEAST_SITE, true},
    [TOP_RATE] = {"COMP/s", 8, false},
    [TOP_JIT_RATE] = {"JIT/s", 7, false},
    [TOP_JIT] = {"JIT", 8, false},
    [TOP_COMPILED] = {"COMPILED", 12, false},
    [TOP_LIVE] = {"LIVE", 8, false},
    [TOP_LIVE_CODE] = {"CODE", 8, false},
    [TOP_GENERATOR] = {"GENERATOR", 12, true},
};

static struct span method_of(const struct site_row *row)
{
    return row->origin.site.method.size ? row->origin.site.method : span_of("(unknown creator)");
}

static void append_line(const struct site_row *row, struct buffer *out)
{
    char storage[128];
    struct buffer line = buffer_in(storage, sizeof storage);
    source_frame_append_line(&row->origin.site, &line);
    source_frame_append_doubt(&row->origin.site, &line);
    buffer_append_text(out, line.size ? "  " : "");
    text_append_safe(out, buffer_span(&line));
    buffer_free(&line);
}

void top_describe_site(const struct site_row *row, struct buffer *out)
{
    text_append_safe(out, method_of(row));
    append_line(row, out);
    buffer_append_text(out, row->origin.generator_name.size ? "  " : "");
    text_append_safe(out, row->origin.generator_name);
}

static double amount_of(const struct top_entry *entry, enum top_column column)
{
    const struct creator_stats *stats = &entry->row->stats;
    const double amounts[TOP_COLUMNS] = {
        [TOP_VERDICT] = FINDING_NONE - entry->row->kind,
        [TOP_RATE] = entry->pace.compilations,
        [TOP_JIT_RATE] = entry->pace.jit_ns,
        [TOP_JIT] = (double)stats->jit_ns,
        [TOP_COMPILED] = (double)stats->compilations,
        [TOP_LIVE] = (double)population_live(&stats->methods),
        [TOP_LIVE_CODE] = (double)creator_stats_live_bytes(stats),
    };
    return amounts[column];
}

static int compare_text(struct span a, struct span b)
{
    size_t common = a.size < b.size ? a.size : b.size;
    int order = common ? strncasecmp((const char *)a.data, (const char *)b.data, common) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

static int compare_by(const struct top_entry *a, const struct top_entry *b, enum top_column column)
{
    if (column == TOP_SITE)
        return compare_text(method_of(a->row), method_of(b->row));
    if (column == TOP_GENERATOR)
        return compare_text(a->row->origin.generator_name, b->row->origin.generator_name);
    double left = amount_of(a, column);
    double right = amount_of(b, column);
    return (left < right) - (left > right);
}

static int compare_entries(const void *left, const void *right, void *context)
{
    const struct top_table *table = context;
    const struct top_entry *a = table->is_reversed ? right : left;
    const struct top_entry *b = table->is_reversed ? left : right;
    int order = compare_by(a, b, table->order);
    if (!order)
        order = compare_by(a, b, TOP_JIT);
    if (!order)
        order = (site_row_key(a->row) > site_row_key(b->row)) -
                (site_row_key(a->row) < site_row_key(b->row));
    return order;
}

static bool passes(const struct site_row *row, const char *filter)
{
    if (!*filter)
        return true;
    char storage[512];
    struct buffer text = buffer_in(storage, sizeof storage);
    top_describe_site(row, &text);
    bool matches = pattern_matches(filter, buffer_span(&text)) ||
                   pattern_matches(filter, method_of(row)) ||
                   pattern_matches(filter, span_of(finding_label(row->kind)));
    buffer_free(&text);
    return matches;
}

bool top_table_fill(struct top_table *table, const struct follower *follower, const char *filter)
{
    buffer_clear(&table->entries);
    for (size_t i = 0; i < findings_row_count(&follower->findings); i++) {
        const struct site_row *row = findings_row(&follower->findings, i);
        struct top_entry entry = {row, follower_pace(follower, row)};
        if (passes(row, filter))
            buffer_append(&table->entries, &entry, sizeof entry);
    }
    if (table->entries.size)
        qsort_r(table->entries.data, top_table_count(table), sizeof(struct top_entry),
                compare_entries, table);
    return !table->entries.failed;
}

void top_table_free(struct top_table *table)
{
    buffer_free(&table->entries);
}

size_t top_table_count(const struct top_table *table)
{
    return table->entries.size / sizeof(struct top_entry);
}

const struct top_entry *top_table_entry(const struct top_table *table, size_t index)
{
    return (const struct top_entry *)(const void *)table->entries.data + index;
}

void top_table_fit(struct top_table *table, size_t width)
{
    // The width of the window is handed out in this order, until it runs out. A column that is
    // named again gets wider.
    static const struct {
        enum top_column column;
        size_t width; // 0 for the column's least
    } shares[] = {
        {TOP_VERDICT, 0},   {TOP_SITE, 0},     {TOP_RATE, 0},      {TOP_LIVE, 0},
        {TOP_JIT, 0},       {TOP_JIT_RATE, 0}, {TOP_GENERATOR, 0}, {TOP_SITE, 8},
        {TOP_GENERATOR, 6}, {TOP_LIVE, 3},     {TOP_SITE, 8},      {TOP_COMPILED, 0},
        {TOP_LIVE_CODE, 0},
    };
    memset(table->widths, 0, sizeof table->widths);
    for (size_t i = 0; i < COUNT_OF(shares); i++) {
        size_t share = shares[i].width ? shares[i].width : columns[shares[i].column].width;
        if (share > width)
            break;
        table->widths[shares[i].column] += share;
        width -= share;
    }
    size_t site = table->widths[TOP_SITE] + width;
    table->widths[TOP_SITE] = site < WIDEST_SITE ? site : WIDEST_SITE;
}

static void append_cell(const struct top_table *table, enum top_column column, struct span safe,
                        struct buffer *out)
{
    size_t width = table->widths[column];
    size_t gap = column == TOP_GENERATOR ? 2 : column != TOP_VERDICT;
    if (width <= gap)
        return;
    size_t taken = text_width(safe);
    size_t spare = taken + gap < width ? width - gap - taken : 0;
    text_append_spaces(out, gap + (columns[column].is_text ? 0 : spare));
    // A generator's name that does not fit is cut to its first word, which says the most.
    const uint8_t *space =
        column == TOP_GENERATOR && taken + gap > width ? memchr(safe.data, ' ', safe.size) : NULL;
    if (space)
        safe.size = (size_t)(space - safe.data);
    text_append_shortened(out, safe, width - gap);
    text_append_spaces(out, columns[column].is_text && column != TOP_GENERATOR ? spare : 0);
}

void top_table_heading(const struct top_table *table, struct buffer *out)
{
    for (enum top_column column = 0; column < TOP_COLUMNS; column++) {
        bool rises = (column == TOP_SITE || column == TOP_GENERATOR) != table->is_reversed;
        const char *arrow = rises ? "▲" : "▼";
        char title[32];
        (void)snprintf(title, sizeof title, "%s%s", columns[column].title,
                       table->marks_order && column == table->order ? arrow : "");
        append_cell(table, column, span_of(title), out);
    }
}

static void append_site(const struct site_row *row, size_t width, struct buffer *out)
{
    struct buffer method = {0};
    struct buffer line = {0};
    text_append_safe(&method, method_of(row));
    append_line(row, &line);
    size_t line_width = text_width(buffer_span(&line));
    size_t method_width = text_width(buffer_span(&method));
    // Where the file does not fit, the number alone tells two sites of one method apart.
    const char *colon = strrchr(buffer_text(&line), ':');
    bool is_tight = method_width + line_width > width;
    struct span suffix = is_tight && colon ? span_of(colon) : buffer_span(&line);
    size_t suffix_width = text_width(suffix);
    text_append_shortened(out, buffer_span(&method),
                          width > suffix_width ? width - suffix_width : 1);
    buffer_append_span(out, suffix);
    out->failed |= method.failed || line.failed;
    buffer_free(&method);
    buffer_free(&line);
}

// A count that is too long for its column is rounded, since a part of one would mislead.
static struct figure count_within(uint64_t count, size_t width)
{
    struct figure figure = units_count(count);
    if (strlen(figure.text) >= width)
        (void)snprintf(figure.text, sizeof figure.text, "%.1f%c",
                       (double)count / (count < 1000000000 ? 1e6 : 1e9),
                       count < 1000000000 ? 'M' : 'G');
    return figure;
}

struct figure top_rate(double per_second)
{
    struct figure figure = units_count((uint64_t)(per_second + 0.5));
    if (per_second > 0 && per_second < 0.95)
        (void)snprintf(figure.text, sizeof figure.text, "%.1g", per_second);
    return figure;
}

void top_table_row(const struct top_table *table, const struct top_entry *entry, struct buffer *out)
{
    const struct site_row *row = entry->row;
    const struct creator_stats *stats = &row->stats;
    const size_t *widths = table->widths;
    const struct figure figures[TOP_COLUMNS] = {
        [TOP_RATE] = top_rate(entry->pace.compilations),
        [TOP_JIT_RATE] = units_duration((uint64_t)entry->pace.jit_ns),
        [TOP_JIT] = units_duration(stats->jit_ns),
        [TOP_COMPILED] = count_within(stats->compilations, widths[TOP_COMPILED]),
        [TOP_LIVE] = count_within(population_live(&stats->methods), widths[TOP_LIVE]),
        [TOP_LIVE_CODE] = units_bytes(creator_stats_live_bytes(stats)),
    };
    struct buffer cell = {0};
    for (enum top_column column = 0; column < TOP_COLUMNS; column++) {
        buffer_truncate(&cell, 0);
        if (column == TOP_VERDICT)
            buffer_append_text(&cell, finding_label(row->kind));
        else if (column == TOP_SITE)
            append_site(row, widths[column] ? widths[column] - 1 : 0, &cell);
        else if (column == TOP_GENERATOR)
            text_append_safe(&cell, row->origin.generator_name);
        else
            buffer_append_text(&cell, figures[column].text);
        if (cell.size || column != TOP_GENERATOR)
            append_cell(table, column, buffer_span(&cell), out);
    }
    out->failed |= cell.failed;
    buffer_free(&cell);
}
