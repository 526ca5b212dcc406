#include "cli/report/report.h"

#include "cli/common/destination.h"
#include "cli/common/long_reads.h"
#include "cli/common/options.h"
#include "cli/report/report_text.h"
#include "export/html/report.h"

static bool append_page(const struct report *report, const struct recording *recording,
                        enum audience audience, struct buffer *page, struct error *error)
{
    struct buffer options = {0};
    options_append_selection(&options, &report->selection);
    const struct html_request request = {report, recording, audience, buffer_span(&options)};
    bool done = options.failed ? error_out_of_memory(error) : report_as_html(&request, page, error);
    buffer_free(&options);
    return done;
}

static bool gather(struct report *report, const struct report_request *request, struct buffer *page,
                   struct error *error)
{
    bool may_be_empty =
        request->even_if_empty || request->extra_warning_count || request->lost_at_least;
    struct recording recording;
    if (!recording_open(&recording, report->recording, error) && !may_be_empty)
        return false;
    struct survey *survey = &report->data.survey;
    bool read = selection_narrow(&report->selection, &recording, error) &&
                report_data_read(&report->data, &recording, &report->selection, error) &&
                (may_be_empty || survey_check(survey, &recording, &report->selection, error)) &&
                (!page || append_page(report, &recording, audience_of_shared(request->with_strings),
                                      page, error));
    recording_close(&recording);
    if (!read)
        return false;

    for (size_t i = 0; i < request->extra_warning_count; i++)
        survey_warn(survey, "%s", request->extra_warnings[i]);
    if (survey->lost_compilations < request->lost_at_least)
        survey->lost_compilations = request->lost_at_least;
    return !survey->out_of_memory || error_out_of_memory(error);
}

static bool present(const struct report *report, const struct report_request *request, FILE *out,
                    struct error *error)
{
    bool json = request->json;
    struct screen screen = screen_open(out);
    screen.cuts_names &= !request->shows_all;
    if (json)
        report_as_json(report, &screen.text);
    else if (!request->html)
        report_as_text(report, &screen);
    if (!screen_close(&screen))
        return error_out_of_memory(error);
    // Warnings follow the report, so that it does not scroll them out of sight.
    (void)fflush(out);
    for (const struct warning *warning = report->data.survey.warnings; warning && !json;
         warning = warning->next)
        cli_warn("%s", warning->text);
    return true;
}

static bool is_standard_output(const char *path)
{
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

// Reads the recording and writes the HTML page. On failure it has printed why.
static bool gather_into_page(struct report *report, const struct report_request *request)
{
    struct error error;
    struct output *output = destination_open(request->html, report->recording,
                                             request->with_strings ? OUTPUT_PRIVATE : 0);
    if (!output || !destination_close(gather(report, request, &output->pending, &error), &error))
        return false;
    if (!is_standard_output(request->html))
        cli_warn("wrote %s%s", request->html,
                 request->with_strings ? ", with string literals" : "");
    return true;
}

// Returns a sentence on why the recording could hide a finding, or NULL if it could not.
static const char *find_gap(const struct report *report)
{
    const struct survey *survey = &report->data.survey;
    if (survey->gap)
        return survey->gap;
    if (report->selection.since_ns <= survey->end_ns)
        return NULL;
    for (const struct process_summary *process = survey->processes; process;
         process = process->next)
        if (process->was_running)
            return NULL;
    return "The recording ends before the time that --since gives.";
}

static bool passes_gate(const struct report *report, unsigned fail_on, bool allow_gaps)
{
    if (report->data.findings.rows.kinds & fail_on)
        return false;
    const char *gap = fail_on && !allow_gaps ? find_gap(report) : NULL;
    if (gap)
        cli_warn("INCOMPLETE: --fail-on cannot pass, because a finding may be missing.\n%s\n"
                 "To judge only what is there, add --allow-gaps.",
                 gap);
    return !gap;
}

int report_print(const char *recording, const struct report_request *request, FILE *out)
{
    struct report report = {
        .recording = recording, .selection = request->selection, .shows_all = request->shows_all};
    struct error error;
    long_reads_show_progress();
    if (request->html && !gather_into_page(&report, request)) {
        report_data_free(&report.data);
        return EXIT_TROUBLE;
    }
    bool done = (request->html || gather(&report, request, NULL, &error)) &&
                present(&report, request, out, &error);
    bool passes = done && passes_gate(&report, request->fail_on, request->allows_gaps);
    report_data_free(&report.data);
    if (!done)
        return cli_fail("%s", error.message);
    return passes ? EXIT_DONE : EXIT_CHECK_FAILED;
}

// Returns a sentence for the user, or NULL if the options go together.
static const char *find_conflict(const struct report_request *request)
{
    const char *html = request->html;
    if (!html)
        return request->with_strings ? "--with-strings is for the page, so it needs --html FILE. "
                                       "The text and --json always have the strings."
                                     : NULL;
    if (!*html || strncmp(html, "--", 2) == 0)
        return "--html needs the name of a file, as in --html report.html.";
    if (request->json && is_standard_output(html))
        return "--json and the page cannot share standard output. Give --html a file.";
    return NULL;
}

static void append_fail_on_help(struct buffer *out)
{
    choices_append(out, &(struct choices)CHOICES(finding_words), ",", ",");
    buffer_append_text(out, "\nor if records are missing, which could hide one");
}

static const struct option_row option_table[] = {
    SELECTION_OPTIONS(struct report_request, selection),
    PROCESS_OPTION(struct report_request, selection),
    {"--start-ends", "TIME", TAKE_DURATION(struct report_request, selection.start_ends_ns),
     .help = "count that long as each process's start, such as 4s"},
    {"--fail-on", "KINDS", TAKE_CHOICE_BITS(struct report_request, fail_on),
     .choices = CHOICES(finding_words), .choice_form = CHOICE_IN_LIST,
     .help = "exit with 1 if there is a finding of one of these kinds:\n",
     .append_help = append_fail_on_help},
    {"--allow-gaps", TAKE_FLAG(struct report_request, allows_gaps),
     .help = "let --fail-on pass although records are missing"},
    {"--all", TAKE_FLAG(struct report_request, shows_all),
     .help = "every finding and every site, with no name cut short"},
    ADVICE_OPTION,
    {"--json", TAKE_FLAG(struct report_request, json),
     .help = "one JSON object, with the lists in full"},
    {"--html", "FILE", TAKE_TEXT(struct report_request, html),
     .help = "write a page that works offline, instead of the text"},
    {"--with-strings", TAKE_FLAG(struct report_request, with_strings),
     .help = "put literals, regex patterns and arguments in that page"},
    {0},
};

static int report_main(struct invocation *call)
{
    struct report_request request = {0};
    if (!command_parse(call, &request))
        return call->exit_code;
    const char *conflict = find_conflict(&request);
    if (conflict)
        return cli_fail("%s", conflict);
    const char *recording = options_recording(call);
    return recording ? report_print(recording, &request, stdout) : EXIT_TROUBLE;
}

const struct command command_report = {
    .name = "report",
    .summary = "Show leaks, churn and other findings, and where JIT time went",
    .main = report_main,
    .options = option_table,
    .arguments = {CLI_ARGUMENT_RECORDING},
    .usage = "REC [OPTIONS]",
    .description = "Shows the findings, each with its source line, evidence and remedy, and then\n"
                   "where JIT time, code bytes and memory went.\n"
                   "REC is a recording's folder. It may still be being written.\n",
    .examples = "  jitledger report rec\n"
                "  jitledger report rec --until 5s      the first seconds alone\n"
                "  jitledger report rec --since 30s     what was compiled after warm-up\n"
                "  jitledger report rec --fail-on leak,churn\n"
                "  jitledger report rec --html report.html\n"
                "  jitledger report rec --json | jq .totals\n",
};
