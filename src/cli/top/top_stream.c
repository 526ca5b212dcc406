// `top` without the live view: a table or a JSON object on standard output after each review.
#include "cli/common/command.h"
#include "cli/common/screen.h"
#include "cli/top/top_forms.h"
#include "cli/top/top_header.h"
#include "cli/top/top_table.h"
#include "view/emit.h"
#include "view/findings/findings_json.h"
#include "view/phases.h"
#include "view/report/report_json.h"

#include <poll.h>

enum {
    ROWS_SHOWN = 20
};

static void append_table(const struct watch *watch, struct screen *screen)
{
    struct buffer *text = &screen->text;
    top_header_process(watch, text);
    buffer_append_u8(text, '\n');
    top_header_totals(watch, text);
    buffer_append_u8(text, '\n');
    top_header_memory(watch, text);
    buffer_append_u8(text, '\n');

    struct top_table table = {0};
    text->failed |= !top_table_fill(&table, &watch->follower, "");
    top_table_fit(&table, screen->width);
    top_table_heading(&table, text);
    buffer_append_u8(text, '\n');
    size_t count = top_table_count(&table);
    for (size_t i = 0; i < count && i < ROWS_SHOWN; i++) {
        top_table_row(&table, top_table_entry(&table, i), text);
        buffer_append_u8(text, '\n');
    }
    if (count > ROWS_SHOWN)
        buffer_printf(text, "%s more; --json lists them all.\n",
                      units_count(count - ROWS_SHOWN).text);
    buffer_append_u8(text, '\n');
    top_table_free(&table);
}

static void add_pace(json_t *object, struct pace pace)
{
    emit_field(object, "compilations_per_second", json_real(pace.compilations));
    emit_field(object, "jit_ns_per_second", emit_number((uint64_t)pace.jit_ns));
}

static json_t *totals_json(const struct review *review)
{
    json_t *object = json_object();
    emit_field(object, "compilations", emit_number(review->cost.compilations));
    emit_field(object, "jit_ns", emit_number(review->cost.jit_ns));
    emit_field(object, "live_generated", emit_number(review->live_methods));
    emit_field(object, "live_code_bytes", emit_number(review->live_code_bytes));
    add_pace(object, review->pace);
    return object;
}

// Every row of a review is a site, so the items of the list match the rows one for one.
static json_t *sites_json(const struct follower *follower)
{
    json_t *list = findings_sites_json(&follower->findings);
    for (size_t i = 0; i < json_array_size(list); i++)
        add_pace(json_array_get(list, i),
                 follower_pace(follower, findings_row(&follower->findings, i)));
    return list;
}

static void append_json(const struct watch *watch, struct buffer *out)
{
    const struct follower *follower = &watch->follower;
    const struct review *review = &follower->review;
    emit_begin();
    json_t *warnings = json_array();
    for (size_t i = 0; watch_warning(watch, i); i++)
        emit_item(warnings, emit_text(span_of(watch_warning(watch, i))));
    json_t *object = json_object();
    emit_field(object, "pid", emit_number((uint64_t)watch->target.pid));
    emit_field(object, "name", emit_text(span_of(watch->target.name)));
    emit_field(object, "runtime", emit_text_or_null(follower->reader.summary->runtime));
    emit_field(object, "ended", json_boolean(watch->state == ATTACHMENT_PROCESS_ENDED));
    emit_field(object, "elapsed_ns", emit_number(watch_elapsed_ns(watch)));
    emit_field(object, "interval_ns", emit_number(review->interval_ns));
    emit_field(object, "totals", totals_json(review));
    emit_field(object, "resident_bytes",
               emit_number_if(review->resident_bytes, review->resident_bytes));
    emit_field(object, "collections", collections_json(&review->collections));
    emit_field(object, "warm_up", phases_warm_up_json(&review->phases));
    emit_field(object, "sites", sites_json(follower));
    emit_field(object, "warnings", warnings);
    emit_line(out, object);
}

static bool print_review(struct watch *watch, bool json, struct error *error)
{
    if (!watch_review(watch, error))
        return false;
    struct screen screen = screen_open(stdout);
    if (json)
        append_json(watch, &screen.text);
    else
        append_table(watch, &screen);
    bool is_whole = screen_close(&screen);
    (void)fflush(stdout);
    return is_whole || error_out_of_memory(error);
}

static void print_new_warnings(const struct watch *watch, size_t *printed)
{
    for (; watch_warning(watch, *printed); ++*printed)
        cli_warn("%s", watch_warning(watch, *printed));
}

bool top_stream(struct watch *watch, bool json, struct error *error)
{
    size_t warnings = 0;
    while (!ferror(stdout)) {
        if (!json)
            print_new_warnings(watch, &warnings);
        (void)poll(NULL, 0, watch_sleep_ms(watch));
        if (!watch_pump(watch, error))
            return false;
        if (watch->state != ATTACHMENT_LIVE || watch_is_over(watch))
            break;
        if (watch_review_is_due(watch) && !print_review(watch, json, error))
            return false;
    }
    if (!watch_finish(watch, !ferror(stdout), error) || !print_review(watch, json, error))
        return false;
    if (!json)
        print_new_warnings(watch, &warnings);
    return true;
}
