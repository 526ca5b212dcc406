#include "cli/audit/audit_options.h"

#include "analysis/audit/audit_gaps.h"
#include "cli/common/options.h"

enum {
    OPTION_POLICY = OPTION_FIRST_OWN,
    OPTION_BASELINE,
    OPTION_LEARN,
    OPTION_FOLLOW,
    OPTION_FORMAT,
    OPTION_ALLOW_GAPS,
    OPTION_SAVE_ASSEMBLIES,
    OPTION_WITH_STRINGS,
};

static bool add_gaps(const char *list, unsigned *gaps)
{
    const char *words[GAP_KIND_COUNT + 1] = {[GAP_KIND_COUNT] = "all"};
    memcpy((void *)words, (const void *)gap_words, sizeof gap_words);
    while (list) {
        struct word word = options_take_word(&list);
        size_t kind = 0;
        if (!options_choice("--allow-gaps", word.text, words, COUNT_OF(words), &kind))
            return false;
        *gaps |= kind == GAP_KIND_COUNT ? GAP_BIT(GAP_KIND_COUNT) - 1 : GAP_BIT(kind);
    }
    return true;
}

// To drop one of two policies silently would let an audit pass that should fail.
static bool set_once(const char **value, const char *option)
{
    if (*value) {
        (void)cli_fail("%s is given twice. Give it once.", option);
        return false;
    }
    *value = optarg;
    return true;
}

static bool take_option(struct audit_options *options, int option)
{
    static const char *const formats[] = {"text", "json", "sarif"};
    size_t format = AUDIT_JSON;
    switch (option) {
    case OPTION_POLICY:
        return set_once(&options->policy, "--policy");
    case OPTION_BASELINE:
        return set_once(&options->baseline, "--baseline");
    case 'o':
        return set_once(&options->output, "-o");
    case OPTION_SAVE_ASSEMBLIES:
        return set_once(&options->assemblies_folder, "--save-assemblies");
    case OPTION_LEARN:
        options->learn = true;
        return true;
    case OPTION_FOLLOW:
        options->follow = true;
        return true;
    case OPTION_WITH_STRINGS:
        options->with_strings = true;
        return true;
    case OPTION_FORMAT:
    case OPTION_JSON:
        if (option == OPTION_FORMAT &&
            !options_choice("--format", optarg, formats, COUNT_OF(formats), &format))
            return false;
        options->format = (enum audit_format)format;
        return true;
    case OPTION_ALLOW_GAPS:
        return add_gaps(optarg, &options->allowed_gaps);
    default:
        return options_select(option, optarg, &options->selection);
    }
}

static const char *find_conflict(const struct audit_options *options)
{
    if (!options->recording_count)
        return "audit needs a recording: jitledger audit REC.";
    if (options->learn && !options->output)
        return "--learn needs the file to write: add -o FILE.";
    if (options->output && !options->learn)
        return "-o names the baseline that --learn writes. Add --learn, or redirect the output.";
    if (options->learn && (options->follow || options->format != AUDIT_TEXT))
        return "--learn only writes a baseline. Leave out --follow, --format and --json.";
    if (options->follow && options->recording_count > 1)
        return "--follow takes one recording. Start an audit for each.";
    if (options->follow && options->selection.process_count)
        return "--follow takes every process as it starts. Leave out --process, or use --pid.";
    if (options->follow && options->format == AUDIT_SARIF)
        return "--follow prints JSON lines. For SARIF, audit the recording without it.";
    return NULL;
}

bool audit_options_parse(struct audit_options *options, int argc, char **argv)
{
    static const struct option table[] = {
        {"policy", required_argument, NULL, OPTION_POLICY},
        {"baseline", required_argument, NULL, OPTION_BASELINE},
        {"learn", no_argument, NULL, OPTION_LEARN},
        {"output", required_argument, NULL, 'o'},
        {"follow", no_argument, NULL, OPTION_FOLLOW},
        {"format", required_argument, NULL, OPTION_FORMAT},
        {"json", no_argument, NULL, OPTION_JSON},
        {"allow-gaps", required_argument, NULL, OPTION_ALLOW_GAPS},
        {"save-assemblies", required_argument, NULL, OPTION_SAVE_ASSEMBLIES},
        {"with-strings", no_argument, NULL, OPTION_WITH_STRINGS},
        SELECTION_OPTIONS,
        PROCESS_OPTION,
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    for (int option = 0; (option = getopt_long(argc, argv, ":ho:", table, NULL)) != -1;) {
        options->help = option == 'h';
        if (options->help)
            return true;
        if (option == '?' || option == ':') {
            (void)command_bad_option(&command_audit, option, argv);
            return false;
        }
        if (!take_option(options, option))
            return false;
    }
    options->recordings = argv + optind;
    options->recording_count = (size_t)(argc - optind);
    const char *conflict = find_conflict(options);
    if (conflict)
        (void)cli_fail("%s", conflict);
    return !conflict;
}
