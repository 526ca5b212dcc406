#include "cli/audit/audit_options.h"

#include "analysis/audit/audit_gaps.h"
#include "cli/common/options.h"

static const char *const format_words[] = {
    [AUDIT_TEXT] = "text", [AUDIT_JSON] = "json", [AUDIT_SARIF] = "sarif"};

// The kinds of gap, and after them "all".
static const char *gap_choice(size_t index)
{
    if (index < GAP_KIND_COUNT)
        return gap_words[index];
    return index == GAP_KIND_COUNT ? "all" : NULL;
}

static bool take_gaps(const struct option_use *use)
{
    unsigned *gaps = use->field;
    if (!option_take_choice_bits(use))
        return false;
    if (*gaps & GAP_BIT(GAP_KIND_COUNT))
        *gaps = GAP_BIT(GAP_KIND_COUNT) - 1;
    return true;
}

// Paths may be given only once: to drop one of two policies silently would let an audit pass that
// should fail.
const struct option_row audit_option_table[] = {
    {"--policy", "FILE", TAKE_TEXT_ONCE(struct audit_options, policy),
     .help = "allow or deny by site, generator, callee, module and hash"},
    {"--baseline", "FILE", TAKE_TEXT_ONCE(struct audit_options, baseline),
     .help = "accept what it holds, and fail on anything new"},
    {"--learn", TAKE_FLAG(struct audit_options, learn), .listing = LISTED_WITH_NEXT},
    {"--output", "FILE", 'o', TAKE_TEXT_ONCE(struct audit_options, output),
     .listing = LISTED_BY_LETTER,
     .help = "write a baseline; with --baseline, one that adds to that"},
    {"--follow", TAKE_FLAG(struct audit_options, follow),
     .help = "print each violation as a JSON line while the processes run"},
    {"--format", "F", TAKE_CHOICE(struct audit_options, format), .choices = CHOICES(format_words),
     .help = "text, json or sarif; --json is short for --format json"},
    {"--json", TAKE_CONSTANT(struct audit_options, format, AUDIT_JSON), .listing = UNLISTED},
    {"--with-strings", TAKE_FLAG(struct audit_options, with_strings),
     .help = "put regex patterns in the SARIF; they may be secret"},
    {"--allow-gaps", "KINDS", .take = take_gaps,
     .offset = FIELD(struct audit_options, allowed_gaps, unsigned),
     .choices = CHOICES_FROM(gap_choice), .choice_form = CHOICE_IN_LIST,
     .help = "pass despite this missing evidence: all, or some of\n"
             "lost-records,dropped-segments,damaged,late-attach,no-end,\n"
             "unresolved-tokens,missing-hooks,unknown-bytes,unknown-creator,\n"
             "unknown-runtime"},
    {"--save-assemblies", "DIR", TAKE_TEXT_ONCE(struct audit_options, assemblies_folder),
     .help = "save those loaded from bytes; record with --assemblies"},
    SELECTION_OPTIONS(struct audit_options, selection),
    PROCESS_OPTION(struct audit_options, selection),
    {0},
};

// Returns a sentence for the user, or NULL if the options go together.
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

bool audit_options_parse(struct audit_options *options, struct invocation *call)
{
    if (!command_parse(call, options))
        return false;
    options->recordings = call->arguments;
    options->recording_count = call->argument_count;
    const char *conflict = find_conflict(options);
    if (conflict)
        call->exit_code = cli_fail("%s", conflict);
    return !conflict;
}
