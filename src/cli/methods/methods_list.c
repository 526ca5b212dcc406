#include "cli/methods/methods_list.h"

#include "analysis/common/pattern.h"
#include "analysis/common/progress.h"
#include "analysis/figures/lifetimes.h"
#include "cli/common/command.h"
#include "cli/common/long_reads.h"
#include "cli/common/stack_forms.h"
#include "cli/methods/methods_forms.h"
#include "cli/methods/ranking.h"
#include "export/emit.h"
#include "record/cost.h"

#include <sys/stat.h>

struct listing {
    const struct methods_request *request;
    struct lifetimes lifetimes;
    struct method_columns columns;
    struct screen screen; // holds one row at a time
    struct ranking ranking;
    uint64_t matches;
};

static bool is_from_site(const struct methods_request *request, const struct event *event)
{
    const struct origin *origin = sites_origin(event->sites, event->record->compilation.creator);
    if (!origin || (request->site_line && request->site_line != origin->site.line))
        return false;
    struct buffer line = {0};
    source_frame_append_line(&origin->site, &line);
    bool matches = pattern_matches(request->site, origin->site.file) ||
                   pattern_matches(request->site, source_frame_file_name(&origin->site)) ||
                   (!request->site_line && (pattern_matches(request->site, origin->site.method) ||
                                            pattern_matches(request->site, buffer_span(&line))));
    buffer_free(&line);
    return matches;
}

static bool is_wanted(const struct methods_request *request, const struct event *event)
{
    const struct record_compilation *compiled = &event->record->compilation;
    return (!request->kinds || request->kinds & 1U << compiled->kind) &&
           (!request->statuses || request->statuses & 1U << compiled->status) &&
           (!request->name || pattern_matches(request->name, compiled->name)) &&
           (!request->module ||
            (event->image && pattern_matches(request->module, event->image->name))) &&
           (!request->site || is_from_site(request, event));
}

static struct rank rank_of(enum methods_order order, const struct event *event)
{
    const struct record_compilation *compiled = &event->record->compilation;
    struct rank rank = {event->time_ns, recording_id(event->process, compiled->id)};
    if (order == BY_TIME)
        rank.value = UINT64_MAX - cost_of(compiled).jit_ns;
    else if (order == BY_BYTES)
        rank.value = UINT64_MAX - compiled->code_bytes;
    return rank;
}

static void print_pending(struct screen *screen)
{
    if (screen->text.size)
        (void)fwrite(screen->text.data, 1, screen->text.size, screen->out);
    buffer_truncate(&screen->text, 0);
}

static bool render(struct listing *listing, const struct event *event)
{
    struct method_row row = {.event = event, .with_stack = listing->request->stacks};
    row.body = cursor_body(event->cursor, event->record->compilation.body);
    row.is_freed = lifetimes_find(&listing->lifetimes, event, &row.freed_ns);
    if (listing->request->json)
        emit_line(&listing->screen.text, methods_row_json(&row));
    else
        methods_row_as_text(&row, &listing->columns, &listing->screen);
    return !listing->screen.text.failed;
}

static enum reduction take(void *state, const struct event *event)
{
    struct listing *listing = state;
    const struct methods_request *request = listing->request;
    struct screen *screen = &listing->screen;
    if (!is_wanted(request, event))
        return REDUCE_MORE;
    if (listing->matches++ == 0 && !request->json) {
        methods_heading(&listing->columns, screen);
        print_pending(screen);
    }

    if (request->order == AS_RECORDED) {
        if (!render(listing, event))
            return REDUCE_OUT_OF_MEMORY;
        print_pending(screen);
        bool enough = listing->matches == request->limit || ferror(screen->out);
        return enough ? REDUCE_ENOUGH : REDUCE_MORE;
    }
    struct rank rank = rank_of(request->order, event);
    if (!ranking_admits(&listing->ranking, rank))
        return REDUCE_MORE;
    bool kept =
        render(listing, event) && ranking_add(&listing->ranking, rank, buffer_span(&screen->text));
    buffer_truncate(&screen->text, 0);
    return kept ? REDUCE_MORE : REDUCE_OUT_OF_MEMORY;
}

static bool print_rows(struct listing *listing, const struct recording *recording,
                       struct error *error)
{
    const struct reducer reducer = {
        .state = listing, .types = RECORDS_OF(RECORD_COMPILATION), .take = take};
    const struct pass pass = {
        .recording = recording,
        .selection = listing->request->selection,
        .bodies = listing->request->json ? CURSOR_KEEP_BODIES : CURSOR_SKIP_BODIES,
        .reducers = &reducer,
        .reducer_count = 1,
    };
    emit_begin();
    bool done = pass_run_again(&pass, error);
    if (done)
        ranking_print(&listing->ranking, listing->screen.out);
    (void)fflush(listing->screen.out);
    return done;
}

static bool is_file(FILE *stream)
{
    struct stat status;
    return fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode);
}

bool methods_list(const struct methods_request *request, struct error *error)
{
    struct recording recording;
    if (!recording_open(&recording, request->recording, error))
        return false;
    struct listing listing = {
        .request = request,
        .screen = screen_open(stdout),
        .ranking.limit = request->limit,
    };
    struct survey survey = {0};
    long_reads_show_progress();
    bool done = selection_narrow(&request->selection, &recording, error) &&
                lifetimes_read(&listing.lifetimes, &recording, &request->selection, &survey, error);
    listing.columns = methods_columns(&survey, &recording);
    // Rows that appear are progress enough.
    if (request->order == AS_RECORDED && !is_file(stdout))
        progress_watch(NULL);
    done = done && print_rows(&listing, &recording, error);

    for (const struct warning *warning = survey.warnings; warning && done; warning = warning->next)
        cli_warn("%s", warning->text);
    if (done)
        long_reads_note_dropped(&survey);
    if (done && !listing.matches && !request->json)
        cli_warn("no compilation matches.");
    survey_free(&survey);
    (void)screen_close(&listing.screen);
    ranking_free(&listing.ranking);
    lifetimes_free(&listing.lifetimes);
    recording_close(&recording);
    return done;
}
