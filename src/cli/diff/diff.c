#include "cli/common/long_reads.h"
#include "cli/common/options.h"
#include "cli/diff/diff_forms.h"
#include "cli/diff/diff_options.h"

enum {
    OPTION_BUDGET = OPTION_FIRST_OWN,
    OPTION_FAIL_ON,
    OPTION_FORMAT,
    OPTION_ALLOW_GAPS,
    OPTION_WITH_STRINGS
};

enum format {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_MARKDOWN
};

struct request {
    struct selection selection;
    struct diff_rules rules;
    size_t format;
    bool with_strings;
};

static bool present(const struct diff *diff, const struct request *request, struct error *error)
{
    struct screen screen = screen_open(stdout);
    struct buffer warnings = {0};
    if (request->format == FORMAT_JSON) {
        diff_as_json(diff, &screen.text);
    } else if (request->format == FORMAT_MARKDOWN) {
        diff_as_markdown(diff, request->with_strings, &screen.text);
    } else {
        diff_as_text(diff, &screen);
        diff_append_warnings(diff, &warnings);
    }
    bool whole = screen_close(&screen) && !warnings.failed;
    // Warnings come last, where they are seen.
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

static bool take_option(int option, struct request *request)
{
    static const char *const formats[] = {"text", "json", "markdown"};
    switch (option) {
    case OPTION_BUDGET:
        return diff_option_budget(optarg, &request->rules);
    case OPTION_FAIL_ON:
        return diff_option_fail_on(optarg, &request->rules);
    case OPTION_FORMAT:
        return options_choice("--format", optarg, formats, COUNT_OF(formats), &request->format);
    case OPTION_JSON:
        request->format = FORMAT_JSON;
        return true;
    case OPTION_ALLOW_GAPS:
        request->rules.allows_gaps = true;
        return true;
    case OPTION_WITH_STRINGS:
        request->with_strings = true;
        return true;
    default:
        return options_select(option, optarg, &request->selection);
    }
}

static int diff_main(int argc, char **argv)
{
    static const struct option options[] = {
        {"budget", required_argument, NULL, OPTION_BUDGET},
        {"fail-on", required_argument, NULL, OPTION_FAIL_ON},
        {"allow-gaps", no_argument, NULL, OPTION_ALLOW_GAPS},
        PROCESS_OPTION,
        {"mine", required_argument, NULL, OPTION_MINE},
        {"format", required_argument, NULL, OPTION_FORMAT},
        {"json", no_argument, NULL, OPTION_JSON},
        {"with-strings", no_argument, NULL, OPTION_WITH_STRINGS},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct request request = {0};
    for (int option = 0; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        if (option == 'h')
            return command_help(&command_diff);
        if (option == '?' || option == ':')
            return command_bad_option(&command_diff, option, argv);
        if (!take_option(option, &request))
            return EXIT_TROUBLE;
    }
    if (argc - optind != 2)
        return cli_fail("diff needs two recordings, the earlier one first, and was given %d.\n"
                        "For example: jitledger diff rec-main rec",
                        argc - optind);
    return compare(argv[optind], argv[optind + 1], &request);
}

const struct command command_diff = {
    .name = "diff",
    .summary = "Show what changed between two recordings, and hold it to budgets",
    .help = "Usage: jitledger diff REC_A REC_B [OPTIONS]\n"
            "\n"
            "Shows the sites and findings that came and went from A to B, and the changes in\n"
            "compilations, code bytes and JIT time. It counts each method's first compilation\n"
            "only: later tiers vary from run to run.\n"
            "\n"
            "Options:\n"
            "  --budget NAME=LIMIT\n"
            "                   exit with 1 past the limit; repeatable. NAME is compilations,\n"
            "                   dynamic, code-bytes or jit-time. LIMIT is a growth (+10%, +50,\n"
            "                   +1M, +300ms) or, without the plus, the most that B may have\n"
            "  --fail-on KINDS  exit with 1 if B has one of these where A has not:\n"
            "                   new-site,leak,failed,pinned,churn,growth\n"
            "  --allow-gaps     let the checks pass although the recordings could hide a "
            "breach\n" PROCESS_HELP
            "  --mine GLOB      count these assemblies as your own code; repeatable\n"
            "  --format FORMAT  text, json or markdown, which suits a pull request\n"
            "  --json           the same as --format json\n"
            "  --with-strings   put regex patterns in the Markdown; they may be secret\n"
            "\n"
            "Examples:\n"
            "  jitledger diff rec-main rec\n"
            "  jitledger diff rec-main rec --fail-on leak,churn --budget compilations=+10%\n"
            "  jitledger diff rec-main rec --process testhost --format markdown\n",
    .main = diff_main,
};
