#include "cli/html/html_report.h"

#include "cli/html/html_files.h"
#include "cli/html/html_flame.h"
#include "cli/html/html_rows.h"
#include "cli/html/html_timeline.h"
#include "export/emit.h"

#include <sha2.h>

static bool read_lifetimes(struct page *page, const struct recording *recording,
                           struct error *error)
{
    const struct reducer reducer = lifetimes_reducer(&page->lifetimes);
    struct pass pass = {recording, page->report->selection, CURSOR_SKIP_BODIES, &reducer, 1};
    pass.selection.until_ns = 0;
    return pass_run_again(&pass, error);
}

static bool fill(struct page *page, const struct recording *recording, struct error *error)
{
    struct chart chart = {0};
    struct flame flame = {0};
    struct choice choice = {0};
    const struct reducer reducers[] = {chart_reducer(&chart), flame_reducer(&flame),
                                       choice_reducer(&choice)};
    const struct pass pass = {recording, page->report->selection, CURSOR_SKIP_BODIES, reducers,
                              COUNT_OF(reducers)};
    bool done = page_summarize(page) && chart_open(&chart, page) && flame_open(&flame, page) &&
                choice_open(&choice, page) && read_lifetimes(page, recording, error) &&
                pass_run_again(&pass, error) && choice_conclude(&choice) &&
                page_add_rows(page, &choice, recording, error);
    if (done) {
        emit_field(page->summary, "timeline", chart_json(&chart));
        emit_field(page->summary, "flame", flame_json(&flame));
    }
    chart_close(&chart);
    flame_close(&flame);
    choice_close(&choice);
    return done;
}

// The page's policy lets nothing run or apply but what has these hashes.
static void append_hash(struct buffer *out, struct span text)
{
    SHA2_CTX context;
    uint8_t digest[SHA256_DIGEST_LENGTH];
    SHA256Init(&context);
    SHA256Update(&context, text.data, text.size);
    SHA256Final(digest, &context);
    buffer_append_text(out, "sha256-");
    html_append_base64(out, (struct span){digest, sizeof digest});
}

static void append_part(struct page *page, struct span name, struct buffer *out)
{
    struct span style = span_of((const char *)page_style);
    struct span script = span_of((const char *)page_script);
    if (span_is(name, "style-hash")) {
        append_hash(out, style);
    } else if (span_is(name, "script-hash")) {
        append_hash(out, script);
    } else if (span_is(name, "style")) {
        buffer_append_span(out, style);
    } else if (span_is(name, "script")) {
        buffer_append_span(out, script);
    } else if (span_is(name, "rows")) {
        pack_finish(&page->rows, out);
    } else if (span_is(name, "stacks")) {
        pack_finish(&page->stacks, out);
    } else if (span_is(name, "bodies")) {
        pack_finish(&page->bodies, out);
    } else if (span_is(name, "summary")) {
        struct pack pack;
        pack_open(&pack);
        (void)pack_add(&pack, json_incref(page->summary));
        pack_finish(&pack, out);
        pack_close(&pack);
    }
}

bool report_as_html(const struct report *report, const struct recording *recording,
                    bool with_strings, struct buffer *out, struct error *error)
{
    struct page page = {.report = report, .with_strings = with_strings};
    emit_begin();
    pack_open(&page.rows);
    pack_open(&page.stacks);
    pack_open(&page.bodies);
    bool done = fill(&page, recording, error);
    // The markup names each part as in @style@.
    for (struct span rest = span_of((const char *)page_markup); done && rest.size;) {
        buffer_append_span(out, span_take_until(&rest, '@'));
        append_part(&page, span_take_until(&rest, '@'), out);
    }
    json_decref(page.summary);
    pack_close(&page.rows);
    pack_close(&page.stacks);
    pack_close(&page.bodies);
    lifetimes_free(&page.lifetimes);
    map_free(&page.groups);
    map_free(&page.examples);
    map_free(&page.lines);
    return (done && !out->failed) || error_out_of_memory(error);
}
