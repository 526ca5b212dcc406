#include "cli/top/top_page.h"

#include "analysis/findings/failures.h"
#include "base/text.h"
#include "cli/show/show_forms.h"
#include "cli/top/top_table.h"
#include "view/findings/finding.h"

struct search {
    const struct site_row *row;
    struct match match;
};

// Whether the compilation can serve as the example of the row.
static bool belongs(const struct site_row *row, const struct event *event)
{
    const struct record_compilation *compiled = &event->record->compilation;
    bool wants_failure = site_row_is(row, FINDING_OF_FAILURES);
    if (compiled->status != (wants_failure ? STATUS_FAILED : STATUS_OK) ||
        compiled->origin == ORIGIN_AGENT || compiled->flags & COMPILED_IN_VAIN)
        return false;
    if (row->straggler.example)
        return compiled->id == row->straggler.example;
    const struct origin *origin = sites_origin(event->sites, compiled->creator);
    if (row->has_site)
        return origin && origin->site_key == row->origin.site_key;
    return !origin && (compiled->kind == KIND_DYNAMIC || compiled->shape || wants_failure);
}

static enum reduction take(void *state, const struct event *event)
{
    struct search *search = state;
    const struct record_compilation *compiled = &event->record->compilation;
    if (belongs(search->row, event))
        search->match = (struct match){
            .process = event->process,
            .id = compiled->id,
            .body = compiled->body,
            .collectible_module = compiled->collectible_module,
            .count = 1,
        };
    return REDUCE_MORE;
}

static bool find_newest(const struct follower *follower, struct search *search, struct error *error)
{
    const struct reducer reducer = {
        .state = search, .types = RECORDS_OF(RECORD_COMPILATION), .take = take};
    const struct pass pass = {
        .recording = &follower->recording,
        .selection = follower->reader.selection,
        .reducers = &reducer,
        .reducer_count = 1,
    };
    return pass_run_again(&pass, error);
}

static void print_words(const struct finding *finding,
                        void (*word)(const struct finding *, struct buffer *), struct buffer *out)
{
    struct buffer raw = {0};
    word(finding, &raw);
    buffer_append_text(out, "  ");
    text_append_safe(out, buffer_span(&raw));
    buffer_append_u8(out, '\n');
    out->failed |= raw.failed;
    buffer_free(&raw);
}

static void print_finding(const struct site_row *row, struct screen *screen)
{
    struct buffer *text = &screen->text;
    if (row->kinds) {
        screen_style(screen, site_row_is(row, FINDING_IS_GRAVE) ? STYLE_ALARM : STYLE_STRONG);
        buffer_printf(text, "%s  ", finding_label(row->kind));
    }
    screen_style(screen, STYLE_STRONG);
    top_describe_site(row, text);
    screen_style(screen, STYLE_PLAIN);
    buffer_append_u8(text, '\n');
    if (row->kinds) {
        const struct finding finding = finding_of(row, AUDIENCE_OWNER);
        print_words(&finding, finding_append_evidence, text);
        print_words(&finding, finding_append_advice, text);
        return;
    }
    const struct creator_stats *stats = &row->stats;
    buffer_printf(text, "  No finding. Compilations: %s; live methods: %s; assemblies: %s.\n",
                  units_count(stats->compilations).text,
                  units_count(population_live(&stats->methods)).text,
                  units_count(stats->modules.made).text);
}

static bool print_method(const struct follower *follower, const struct site_row *row,
                         struct screen *screen, struct error *error)
{
    struct search search = {.row = row};
    if (!find_newest(follower, &search, error))
        return false;
    if (!search.match.count)
        return error_set(error, row->stats.compilations
                                    ? "This site's methods are older than the part of the "
                                      "recording that is kept. Look again when it compiles one."
                                    : "None of the methods of this site's assemblies "
                                      "has been compiled.");
    struct subject subject;
    bool is_open = subject_open(&subject, &search.match, &follower->reader.selection, error);
    if (is_open)
        show_as_text(&(struct showing){.subject = &subject}, screen);
    subject_close(&subject);
    return is_open;
}

void top_page_compose(struct watch *watch, const struct site_row *row, struct buffer *out)
{
    struct follower *follower = &watch->follower;
    struct screen screen = {.text = *out, .width = SIZE_MAX, .has_colour = true};
    struct error error;
    bool done =
        !row->stats.failed || failures_explain(&follower->findings, &follower->recording, &error);
    print_finding(row, &screen);
    buffer_append_u8(&screen.text, '\n');
    if (!done || !print_method(follower, row, &screen, &error))
        text_append_safe_lines(&screen.text, span_of(error.message));
    *out = screen.text;
}
