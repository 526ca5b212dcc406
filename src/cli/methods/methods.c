#include "analysis/common/words.h"
#include "cli/common/options.h"
#include "cli/methods/methods_list.h"

enum {
    OPTION_KIND = OPTION_FIRST_OWN,
    OPTION_STATUS,
    OPTION_NAME,
    OPTION_MODULE,
    OPTION_SITE,
    OPTION_SORT,
    OPTION_LIMIT,
    OPTION_STACKS
};

static bool add_choice(const char *option, const char *const *words, size_t count, unsigned *bits)
{
    size_t index = 0;
    if (!options_choice(option, optarg, words, count, &index))
        return false;
    *bits |= 1U << index;
    return true;
}

static bool choose_order(enum methods_order *order)
{
    static const char *const words[] = {
        [BY_TIME] = "time",
        [BY_BYTES] = "bytes",
        [BY_START] = "start",
    };
    size_t index = 0;
    bool known = options_choice("--sort", optarg, words, COUNT_OF(words), &index);
    *order = (enum methods_order)index;
    return known;
}

// A final ":22" means that line, and not also line 220.
static bool take_site(char *text, struct methods_request *request)
{
    char *colon = strrchr(text, ':');
    request->site = text;
    request->site_line = 0;
    if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "0123456789")])
        return true;
    *colon = '\0';
    return options_number("the line of --site", colon + 1, 1, &request->site_line);
}

static bool take_option(int option, struct methods_request *request)
{
    switch (option) {
    case OPTION_KIND:
        return add_choice("--kind", kind_words, KIND_COUNT, &request->kinds);
    case OPTION_STATUS:
        return add_choice("--status", status_words, STATUS_COUNT, &request->statuses);
    case OPTION_SORT:
        return choose_order(&request->order);
    case OPTION_LIMIT:
        return options_number("--limit", optarg, 1, &request->limit);
    case OPTION_NAME:
        request->name = optarg;
        return true;
    case OPTION_MODULE:
        request->module = optarg;
        return true;
    case OPTION_SITE:
        return take_site(optarg, request);
    case OPTION_STACKS:
        request->stacks = true;
        return true;
    case OPTION_JSON:
        request->json = true;
        return true;
    default:
        return options_select(option, optarg, &request->selection);
    }
}

static int methods_main(int argc, char **argv)
{
    static const struct option options[] = {
        {"kind", required_argument, NULL, OPTION_KIND},
        {"status", required_argument, NULL, OPTION_STATUS},
        {"name", required_argument, NULL, OPTION_NAME},
        {"module", required_argument, NULL, OPTION_MODULE},
        {"site", required_argument, NULL, OPTION_SITE},
        SELECTION_OPTIONS,
        PROCESS_OPTION,
        {"sort", required_argument, NULL, OPTION_SORT},
        {"limit", required_argument, NULL, OPTION_LIMIT},
        {"stacks", no_argument, NULL, OPTION_STACKS},
        {"json", no_argument, NULL, OPTION_JSON},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct methods_request request = {.order = AS_RECORDED, .limit = UINT64_MAX};
    for (int option = 0; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        if (option == 'h')
            return command_help(&command_methods);
        if (option == '?' || option == ':')
            return command_bad_option(&command_methods, option, argv);
        if (!take_option(option, &request))
            return EXIT_TROUBLE;
    }
    request.recording = options_recording(&command_methods, argc, argv);
    if (!request.recording)
        return EXIT_TROUBLE;
    struct error error;
    return methods_list(&request, &error) ? EXIT_DONE : cli_fail("%s", error.message);
}

const struct command command_methods = {
    .name = "methods",
    .summary = "List the compilations, one to a row",
    .help =
        "Usage: jitledger methods REC [OPTIONS]\n"
        "\n"
        "Lists the compilations in the recording REC, process by process, as they ended.\n"
        "\n"
        "Options:\n"
        "  --kind K         method, dynamic or stub; may be repeated\n"
        "  --status S       ok, failed or unfinished; may be repeated\n"
        "  --name GLOB      * and ? are wildcards; without them, any part of the name\n"
        "  --module GLOB    the same, for the assembly's name; both ignore letter "
        "case\n"
        "  --site GLOB      the same, for the creator's method, file or FILE:LINE\n" SELECTION_HELP
            PROCESS_HELP "  --sort ORDER     time or bytes (largest first), or start\n"
        "  --limit N        at most N rows\n"
        "  --stacks         add the stacks that created and first used a generated method\n"
        "  --json           one JSON object to a line\n"
        "\n"
        "Examples:\n"
        "  jitledger methods rec --sort time --limit 20\n"
        "  jitledger methods rec --name 'Shop.Orders.*' --since 30s\n"
        "  jitledger methods rec --site Cart.cs:22 --limit 5 --stacks\n"
        "  jitledger methods rec --status failed --json | jq .il_hex\n",
    .main = methods_main,
};
