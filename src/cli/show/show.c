#include "cli/common/long_reads.h"
#include "cli/common/options.h"
#include "cli/show/show_forms.h"

enum {
    OPTION_FULL = OPTION_FIRST_OWN
};

struct show_request {
    struct query query;
    struct selection selection;
    bool full;
    bool json;
};

static bool print_match(const struct show_request *request, const struct recording *recording,
                        const struct match *match, struct error *error)
{
    struct subject subject;
    if (!subject_open(&subject, match, &request->selection, error)) {
        subject_close(&subject);
        return false;
    }
    const struct showing showing = {
        .subject = &subject,
        .address = request->query.kind == QUERY_ADDRESS ? request->query.number : 0,
        .other_matches = match->count - 1,
        .full = request->full,
    };
    struct screen screen = screen_open(stdout);
    if (request->json) {
        show_as_json(&showing, &screen.text);
    } else {
        show_as_text(&showing, &screen);
        if (showing.other_matches) {
            buffer_append_u8(&screen.text, '\n');
            match_describe_others(match, &request->query, recording, &request->selection,
                                  &screen.text);
            buffer_append_u8(&screen.text, '\n');
        }
    }
    subject_close(&subject);
    return screen_close(&screen) || error_out_of_memory(error);
}

static int show(const char *path, const struct show_request *request)
{
    struct error error;
    struct recording recording;
    struct survey survey = {0};
    struct match match;
    long_reads_show_progress();
    bool done =
        recording_open(&recording, path, &error) &&
        query_search(&request->query, &recording, &request->selection, &match, &survey, &error) &&
        print_match(request, &recording, &match, &error);
    (void)fflush(stdout);
    for (const struct warning *warning = survey.warnings; warning; warning = warning->next)
        cli_warn("%s", warning->text);
    if (!done)
        long_reads_note_dropped(&survey);
    survey_free(&survey);
    recording_close(&recording);
    return done ? EXIT_DONE : cli_fail("%s", error.message);
}

static int show_main(int argc, char **argv)
{
    static const struct option options[] = {
        {"full", no_argument, NULL, OPTION_FULL},
        SELECTION_OPTIONS,
        {"json", no_argument, NULL, OPTION_JSON},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct show_request request = {0};
    for (int option = 0; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        if (option == 'h')
            return command_help(&command_show);
        if (option == '?' || option == ':')
            return command_bad_option(&command_show, option, argv);
        if (option == OPTION_FULL)
            request.full = true;
        else if (option == OPTION_JSON)
            request.json = true;
        else if (!options_select(option, optarg, &request.selection))
            return EXIT_TROUBLE;
    }
    if (argc - optind < 2)
        return cli_fail("show needs a recording, and a method's id, name or address.\n"
                        "For example: jitledger show rec 412");
    if (argc - optind > 2)
        return cli_fail("show prints one method, but '%s' follows '%s'.\n"
                        "Put quotes around a pattern, or a name with spaces.",
                        argv[optind + 2], argv[optind + 1]);
    struct error error;
    if (!query_parse(argv[optind + 1], &request.query, &error))
        return cli_fail("%s", error.message);
    return show(argv[optind], &request);
}

const struct command command_show = {
    .name = "show",
    .summary = "Print one method: its creator, IL, callees and machine code",
    .help = "Usage: jitledger show REC ID|NAME|0xADDRESS [OPTIONS]\n"
            "\n"
            "Prints one compilation of the recording REC, and why it failed if it did. ID is\n"
            "from 'report' or 'methods', NAME may have * and ?, and ADDRESS is any in the code.\n"
            "Of several matches it takes the closest name, and then the newest.\n"
            "\n"
            "Options:\n"
            "  --full           print every frame of the stacks\n" SELECTION_HELP
            "  --json           one JSON object\n"
            "\n"
            "Examples:\n"
            "  jitledger show rec 412\n"
            "  jitledger show rec 'lambda_method*' --full\n"
            "  jitledger show rec 0x7f3a1c2045d0 --until 12s\n"
            "  jitledger show rec 412 --json | jq .calls\n",
    .main = show_main,
};
