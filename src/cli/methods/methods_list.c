#include "cli/methods/methods_list.h"

#include "analysis/common/pattern.h"
#include "analysis/common/progress.h"
#include "cli/common/command.h"
#include "cli/common/long_reads.h"
#include "cli/methods/methods_forms.h"
#include "cli/methods/ranking.h"
#include "record/cost.h"
#include "view/emit.h"
#include "view/methods/columns.h"
#include "view/methods/view.h"

#include <sys/stat.h>

struct method_list {
    const struct methods_request *request;
    struct view view;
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

// Appends the row of the compilation in hand to the screen's text.
static bool render(struct method_list *list)
{
    const struct method_row *row = view_row(&list->view);
    if (!row)
        return false;
    if (list->request->json) {
        json_t *object = columns_json(row);
        if (list->request->stacks)
            method_row_add_stacks_json(object, row);
        emit_line(&list->screen.text, object);
    } else {
        methods_row_as_text(row, &list->columns, list->request->stacks, &list->screen);
    }
    return !list->screen.text.failed;
}

static enum reduction take(void *state, const struct event *event)
{
    struct method_list *list = state;
    const struct methods_request *request = list->request;
    struct screen *screen = &list->screen;
    if (!is_wanted(request, event))
        return REDUCE_MORE;
    if (list->matches++ == 0 && !request->json) {
        methods_heading(&list->columns, screen);
        print_pending(screen);
    }

    if (request->order == AS_RECORDED) {
        if (!render(list))
            return REDUCE_OUT_OF_MEMORY;
        print_pending(screen);
        bool enough = list->matches == request->limit || ferror(screen->out);
        return enough ? REDUCE_ENOUGH : REDUCE_MORE;
    }
    struct rank rank = rank_of(request->order, event);
    if (!ranking_admits(&list->ranking, rank))
        return REDUCE_MORE;
    bool kept = render(list) && ranking_add(&list->ranking, rank, buffer_span(&screen->text));
    buffer_truncate(&screen->text, 0);
    return kept ? REDUCE_MORE : REDUCE_OUT_OF_MEMORY;
}

static bool print_rows(struct method_list *list, struct error *error)
{
    const struct reducer reducer = {
        .state = list, .types = RECORDS_OF(RECORD_COMPILATION), .take = take};
    const struct pass pass = view_pass(
        &list->view, &reducer, 1, list->request->json ? CURSOR_KEEP_BODIES : CURSOR_SKIP_BODIES);
    emit_begin();
    bool done = view_read(&list->view, &pass, error);
    if (done)
        ranking_print(&list->ranking, list->screen.out);
    (void)fflush(list->screen.out);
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
    struct method_list list = {
        .request = request,
        .view = {.recording = &recording,
                 .selection = request->selection,
                 .audience = AUDIENCE_OWNER},
        .screen = screen_open(stdout),
        .ranking.limit = request->limit,
    };
    const struct survey *survey = &list.view.survey;
    long_reads_show_progress();
    bool done =
        selection_narrow(&request->selection, &recording, error) && view_survey(&list.view, error);
    list.columns = methods_columns(survey, &recording);
    // Rows that stream to a terminal or a pipe show the progress themselves.
    if (request->order == AS_RECORDED && !is_file(stdout))
        progress_watch(NULL);
    done = done && print_rows(&list, error);

    for (const struct warning *warning = survey->warnings; warning && done; warning = warning->next)
        cli_warn("%s", warning->text);
    if (done)
        long_reads_note_dropped(survey);
    if (done && !list.matches && !request->json)
        cli_warn("no compilation matches.");
    (void)screen_close(&list.screen);
    ranking_free(&list.ranking);
    view_free(&list.view);
    recording_close(&recording);
    return done;
}
