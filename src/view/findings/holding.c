#include "view/findings/holding.h"

#include "view/units.h"

enum {
    FIRST_STEPS = 2,
    LAST_STEPS = 4
};

void holding_append_size(const struct site_row *row, struct buffer *out)
{
    const struct harm *harm = &row->harm;
    if (row->kind != FINDING_LEAK || !harm->held_bytes)
        return;
    buffer_printf(out, "holds %s%s", harm->is_measured ? "" : "an estimated ",
                  units_bytes(harm->held_bytes).text);
    if (harm->bytes_per_minute)
        buffer_printf(out, ", +%s a minute", units_bytes(harm->bytes_per_minute).text);
}

static bool is_kept_by_runtime(const struct site_row *row)
{
    const struct verdict *verdict = &row->verdict;
    return verdict->kind == FINDING_LEAK &&
           (verdict->subject == SUBJECT_PERMANENT || verdict->subject == SUBJECT_TYPES ||
            (verdict->subject == SUBJECT_METHODS && !verdict->survivor_age &&
             !verdict->is_from_heap));
}

bool holding_is_known(const struct site_row *row)
{
    return row->holder || (row->has_walk && is_kept_by_runtime(row));
}

void holding_append_root(const struct site_row *row, struct buffer *out)
{
    if (!row->holder) {
        buffer_append_text(out, "the runtime, which unloads only collectible assemblies");
        return;
    }
    buffer_append_text(out, row->holder->is_static ? "static " : "");
    buffer_append_span(out, row->holder->root);
}

struct span holding_path(const struct site_row *row)
{
    return row->holder ? row->holder->path : (struct span){0};
}

void holding_append_chain(const struct site_row *row, bool in_full, struct buffer *out)
{
    size_t count = 0;
    for (struct reader steps = reader_of(holding_path(row)); reader_left(&steps); count++)
        (void)reader_counted(&steps);
    buffer_append_text(out, "held by ");
    holding_append_root(row, out);
    struct reader steps = reader_of(holding_path(row));
    for (size_t i = 0; i < count; i++) {
        struct span step = reader_counted(&steps);
        bool is_shown = in_full || count <= FIRST_STEPS + LAST_STEPS + 1 || i < FIRST_STEPS ||
                        i + LAST_STEPS >= count;
        if (is_shown || i == FIRST_STEPS) {
            buffer_append_text(out, " > ");
            buffer_append_span(out, is_shown ? step : span_of("..."));
        }
    }
}
