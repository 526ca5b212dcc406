// The `methods` command: its options and help. cli/methods/methods_list.c does the listing.
#include "analysis/common/words.h"
#include "cli/common/options.h"
#include "cli/methods/methods_list.h"

static const char *const order_words[] = {
    [BY_TIME] = "time",
    [BY_BYTES] = "bytes",
    [BY_START] = "start",
};

// A final ":22" is split off as a number, so that it matches line 22 but not line 220.
static bool take_site(const struct option_use *use)
{
    struct methods_request *request = use->field;
    char *colon = strrchr(use->text, ':');
    request->site = use->text;
    request->site_line = 0;
    if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "0123456789")])
        return true;
    *colon = '\0';
    return option_read_number("the line of --site", colon + 1, &request->site_line);
}

static const struct option_row option_table[] = {
    {"--kind", "K", TAKE_CHOICE_BITS(struct methods_request, kinds), .choices = CHOICES(kind_words),
     .help = "method, dynamic or stub; may be repeated"},
    {"--status", "S", TAKE_CHOICE_BITS(struct methods_request, statuses),
     .choices = CHOICES(status_words), .help = "ok, failed or unfinished; may be repeated"},
    {"--name", "GLOB", TAKE_TEXT(struct methods_request, name),
     .help = "* and ? are wildcards; without them, any part of the name"},
    {"--module", "GLOB", TAKE_TEXT(struct methods_request, module),
     .help = "the same, for the assembly's name; both ignore letter case"},
    {"--site", "GLOB", .take = take_site,
     .help = "the same, for the creator's method, file or FILE:LINE"},
    SELECTION_OPTIONS(struct methods_request, selection),
    PROCESS_OPTION(struct methods_request, selection),
    {"--sort", "ORDER", TAKE_CHOICE(struct methods_request, order), .choices = CHOICES(order_words),
     .help = "time or bytes (largest first), or start"},
    {"--limit", "N", TAKE_NUMBER(struct methods_request, limit), .help = "at most N rows"},
    {"--stacks", TAKE_FLAG(struct methods_request, stacks),
     .help = "add the stacks that created and first used a generated method"},
    {"--json", TAKE_FLAG(struct methods_request, json), .help = "one JSON object to a line"},
    {0},
};

static int methods_main(struct invocation *call)
{
    struct methods_request request = {.order = AS_RECORDED, .limit = UINT64_MAX};
    if (!command_parse(call, &request))
        return call->exit_code;
    request.recording = options_recording(call);
    if (!request.recording)
        return EXIT_TROUBLE;
    struct error error;
    return methods_list(&request, &error) ? EXIT_DONE : cli_fail("%s", error.message);
}

const struct command command_methods = {
    .name = "methods",
    .summary = "List the compilations, one to a row",
    .main = methods_main,
    .options = option_table,
    .arguments = {CLI_ARGUMENT_RECORDING},
    .usage = "REC [OPTIONS]",
    .description =
        "Lists the compilations in the recording REC, process by process, as they ended.\n",
    .examples = "  jitledger methods rec --sort time --limit 20\n"
                "  jitledger methods rec --name 'Shop.Orders.*' --since 30s\n"
                "  jitledger methods rec --site Cart.cs:22 --limit 5 --stacks\n"
                "  jitledger methods rec --status failed --json | jq .il_hex\n",
};
