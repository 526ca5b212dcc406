#include "export/html/report.h"

#include "export/html/files.h"
#include "export/html/flame.h"
#include "export/html/rows.h"
#include "export/html/timeline.h"
#include "view/emit.h"

#include <sha2.h>

static bool fill(struct page *page, struct span selection_options, struct error *error)
{
    struct chart chart = {0};
    struct flame flame = {0};
    struct choice choice = {0};
    const struct reducer reducers[] = {chart_reducer(&chart), flame_reducer(&flame),
                                       choice_reducer(&choice)};
    const struct pass pass =
        view_pass(&page->view, reducers, COUNT_OF(reducers), CURSOR_SKIP_BODIES);
    bool done = page_summarize(page, selection_options) && chart_open(&chart, page) &&
                flame_open(&flame, page) && choice_open(&choice, page) &&
                view_read_lifetimes(&page->view, error) && view_read(&page->view, &pass, error) &&
                choice_conclude(&choice) && page_add_rows(page, &choice, error);
    if (done) {
        emit_field(page->summary, "timeline", chart_json(&chart));
        emit_field(page->summary, "flame", flame_json(&flame));
    }
    chart_close(&chart);
    flame_close(&flame);
    choice_close(&choice);
    return done;
}

// The page's Content Security Policy allows only the script and the style that have these hashes.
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

bool report_as_html(const struct html_request *request, struct buffer *out, struct error *error)
{
    struct page page = {
        .report = request->report,
        .view = {.recording = request->recording,
                 .selection = request->report->selection,
                 .audience = request->audience},
    };
    emit_begin();
    pack_open(&page.rows);
    pack_open(&page.stacks);
    pack_open(&page.bodies);
    bool done = fill(&page, request->selection_options, error);
    // The markup marks the place of each part with its name between two @ signs, as in @style@.
    for (struct span rest = span_of((const char *)page_markup); done && rest.size;) {
        buffer_append_span(out, span_take_until(&rest, '@'));
        append_part(&page, span_take_until(&rest, '@'), out);
    }
    json_decref(page.summary);
    pack_close(&page.rows);
    pack_close(&page.stacks);
    pack_close(&page.bodies);
    view_free(&page.view);
    map_free(&page.groups);
    map_free(&page.examples);
    map_free(&page.lines);
    return (done && !out->failed) || error_out_of_memory(error);
}
