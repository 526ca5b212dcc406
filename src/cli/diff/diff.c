// The `diff` command: compares two recordings, prints the result, and exits with its verdict.
#include "cli/common/long_reads.h"
#include "cli/common/options.h"
#include "cli/diff/diff_forms.h"
#include "cli/diff/diff_options.h"

enum format {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_MARKDOWN
};

static const char *const format_words[] = {
    [FORMAT_TEXT] = "text", [FORMAT_JSON] = "json", [FORMAT_MARKDOWN] = "markdown"};

struct request {
    struct selection selection;
    struct diff_rules rules;
    enum format format;
    bool with_strings;
};

static bool present(const struct diff *diff, const struct request *request, struct error *error)
{
    struct screen screen = screen_open(stdout);
    struct buffer warnings = {0};
    if (request->format == FORMAT_JSON) {
        diff_as_json(diff, &screen.text);
    } else if (request->format == FORMAT_MARKDOWN) {
        diff_as_markdown(diff, audience_of_shared(request->with_strings), &screen.text);
    } else {
        diff_as_text(diff, &screen);
        diff_append_warnings(diff, &warnings);
    }
    bool whole = screen_close(&screen) && !warnings.failed;
    // Warnings follow the diff, so that it does not scroll them out of sight.
    (void)fflush(stdout);
    for (struct span rest = buffer_span(&warnings); whole && rest.size;)
        cli_warn("%s", (const char *)span_take_until(&rest, 0).data);
    buffer_free(&warnings);
    return whole || error_out_of_memory(error);
}

static int compare(const char *a, const char *b, const struct request *request)
{
    struct diff diff = {.rules = request->rules};
    struct error error;
    long_reads_show_progress();
    bool done = diff_side_read(&diff.a, a, &request->selection, &error) &&
                diff_side_read(&diff.b, b, &request->selection, &error) &&
                (diff_compare(&diff) || error_out_of_memory(&error)) &&
                present(&diff, request, &error);
    bool fails = diff.verdict == DIFF_FAIL || diff.verdict == DIFF_INCOMPLETE;
    diff_free(&diff);
    if (!done)
        return cli_fail("%s", error.message);
    return fails ? EXIT_CHECK_FAILED : EXIT_DONE;
}

static const struct option_row option_table[] = {
    {.include = diff_rule_options, .offset = FIELD(struct request, rules, struct diff_rules)},
    PROCESS_OPTION(struct request, selection),
    MINE_OPTION(struct request, selection),
    ADVICE_OPTION,
    {"--format", "FORMAT", TAKE_CHOICE(struct request, format), .choices = CHOICES(format_words),
     .help = "text, json or markdown, which suits a pull request"},
    {"--json", TAKE_CONSTANT(struct request, format, FORMAT_JSON),
     .help = "the same as --format json"},
    {"--with-strings", TAKE_FLAG(struct request, with_strings),
     .help = "put regex patterns in the Markdown; they may be secret"},
    {0},
};

static int diff_main(struct invocation *call)
{
    struct request request = {0};
    if (!command_parse(call, &request))
        return call->exit_code;
    if (call->argument_count != 2)
        return cli_fail("diff needs two recordings, the earlier one first, and was given %zu.\n"
                        "For example: jitledger diff rec-main rec",
                        call->argument_count);
    return compare(call->arguments[0], call->arguments[1], &request);
}

const struct command command_diff = {
    .name = "diff",
    .summary = "Show what changed between two recordings, and hold it to budgets",
    .main = diff_main,
    .options = option_table,
    .arguments = {CLI_ARGUMENT_RECORDING, CLI_ARGUMENT_RECORDING},
    .usage = "REC_A REC_B [OPTIONS]",
    .description =
        "Shows the sites and findings that came and went from A to B, and the changes in\n"
        "compilations, code bytes, JIT time, assemblies and memory. It counts each\n"
        "method's first compilation only: later tiers vary from run to run.\n",
    .examples = "  jitledger diff rec-main rec\n"
                "  jitledger diff rec-main rec --fail-on leak,churn --budget compilations=+10%\n"
                "  jitledger diff rec-main rec --process testhost --format markdown\n",
};
