// The `show` command: finds one compilation in a recording, and prints it as text or JSON.
#include "cli/common/long_reads.h"
#include "cli/common/options.h"
#include "cli/show/show_source.h"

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
        show_source(&showing, recording->path, &screen);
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

static const struct option_row option_table[] = {
    {"--full", TAKE_FLAG(struct show_request, full), .help = "print every frame of the stacks"},
    SELECTION_OPTIONS(struct show_request, selection),
    {"--json", TAKE_FLAG(struct show_request, json), .help = "one JSON object"},
    {0},
};

static int show_main(struct invocation *call)
{
    struct show_request request = {0};
    if (!command_parse(call, &request))
        return call->exit_code;
    if (call->argument_count < 2)
        return cli_fail("show needs a recording, and a method's id, name or address.\n"
                        "For example: jitledger show rec 412");
    if (call->argument_count > 2)
        return cli_fail("show prints one method, but '%s' follows '%s'.\n"
                        "Put quotes around a pattern, or a name with spaces.",
                        call->arguments[2], call->arguments[1]);
    struct error error;
    if (!query_parse(call->arguments[1], &request.query, &error))
        return cli_fail("%s", error.message);
    return show(call->arguments[0], &request);
}

const struct command command_show = {
    .name = "show",
    .summary = "Print one method: its creator, IL, callees and machine code",
    .main = show_main,
    .options = option_table,
    .arguments = {CLI_ARGUMENT_RECORDING, CLI_ARGUMENT_TEXT},
    .usage = "REC ID|NAME|0xADDRESS [OPTIONS]",
    .description =
        "Prints one compilation of the recording REC, and why it failed if it did. ID is\n"
        "from 'report' or 'methods', NAME may have * and ?, and ADDRESS is any in the code.\n"
        "Of several matches it takes the closest name, and then the newest.\n",
    .examples = "  jitledger show rec 412\n"
                "  jitledger show rec 'lambda_method*' --full\n"
                "  jitledger show rec 0x7f3a1c2045d0 --until 12s\n"
                "  jitledger show rec 412 --json | jq .calls\n",
};
