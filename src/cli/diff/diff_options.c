#include "cli/diff/diff_options.h"

#include "analysis/report/diff.h"
#include "cli/common/message.h"
#include "cli/common/option_values.h"
#include "cli/common/quantity.h"

#include <strings.h>

#define NEW_SITE "new-site"

static const struct {
    enum quantity_kind kind;
    const char *examples;
} limits[MEASURE_COUNT] = {
    [MEASURE_COMPILATIONS] = {QUANTITY_COUNT, "+10%, +500 or 20000"},
    [MEASURE_DYNAMIC] = {QUANTITY_COUNT, "+10%, +50 or 1000"},
    [MEASURE_CODE_BYTES] = {QUANTITY_CODE_SIZE, "+10%, +500K or 20M"},
    [MEASURE_JIT_TIME] = {QUANTITY_DURATION, "+20%, +300ms or 5s"},
    [MEASURE_ASSEMBLIES] = {QUANTITY_COUNT, "+10%, +5 or 300"},
    [MEASURE_MEMORY] = {QUANTITY_CODE_SIZE, "+25%, +100M or 1G"},
};

// Fills the budget's form and amount from its text. A percentage limits growth even without a plus.
static bool parse_limit(struct budget *budget)
{
    bool has_plus = *budget->text == '+';
    const char *amount = budget->text + has_plus;
    if (quantity_parse(amount, QUANTITY_PERCENT, &budget->amount)) {
        budget->form = BUDGET_SHARE;
        return true;
    }
    budget->form = has_plus ? BUDGET_GROWTH : BUDGET_CEILING;
    return quantity_parse(amount, limits[budget->measure].kind, &budget->amount);
}

static bool take_budget(const struct option_use *use)
{
    struct diff_rules *rules = use->field;
    const char *equals = strchr(use->text, '=');
    if (!equals)
        return cli_refuse("--budget takes NAME=LIMIT, such as compilations=+10%%, not '%s'.",
                          use->text);
    if (rules->budget_count == DIFF_MAX_BUDGETS)
        return cli_refuse("--budget can be given %d times at most.", DIFF_MAX_BUDGETS);
    unsigned measure = 0;
    struct word name = word_trim(use->text, (size_t)(equals - use->text));
    if (!option_read_choice(use, name.text, &measure))
        return false;
    struct budget *budget = &rules->budgets[rules->budget_count++];
    budget->measure = (enum measure)measure;
    budget->text = equals + 1 + strspn(equals + 1, " ");
    return parse_limit(budget) ||
           cli_refuse("--budget %s takes a limit such as %s, not '%s'.\n"
                      "With a plus it limits the growth, and without one the total.",
                      measure_words[measure], limits[measure].examples, budget->text);
}

// Findings about a whole process have no site to match.
static bool is_judged(size_t kind)
{
    return !(finding_kinds_with(FINDING_OF_PROCESS) & KIND_BIT(kind));
}

// The kinds of finding that diff judges, and after them "new-site".
static const char *fail_on_word(size_t index)
{
    for (size_t kind = 0; kind < FINDING_KINDS; kind++)
        if (is_judged(kind) && !index--)
            return finding_words[kind];
    return index ? NULL : NEW_SITE;
}

// FINDING_NONE if the word names no kind.
static enum finding_kind kind_named(const char *word)
{
    enum finding_kind kind = 0;
    while (kind < FINDING_KINDS && strcasecmp(word, finding_words[kind]) != 0)
        kind++;
    return kind;
}

static void append_fail_on_words(struct buffer *out)
{
    buffer_append_text(out, NEW_SITE);
    for (size_t kind = 0; kind < FINDING_KINDS; kind++)
        if (is_judged(kind))
            buffer_printf(out, ",%s", finding_words[kind]);
}

static bool take_fail_on(const struct option_use *use)
{
    struct diff_rules *rules = use->field;
    for (const char *list = use->text; list;) {
        struct word word = word_take(&list);
        enum finding_kind kind = kind_named(word.text);
        if (kind != FINDING_NONE && !is_judged(kind))
            return cli_refuse("diff judges a whole process only by a budget, such as --budget "
                              "jit-time=+20%% or memory=+25%%.");
        unsigned choice = 0;
        if (!option_read_choice(use, word.text, &choice))
            return false;
        if (kind == FINDING_NONE)
            rules->fails_on_new_site = true;
        else
            rules->finding_kinds |= KIND_BIT(kind);
    }
    return true;
}

const struct option_row diff_rule_options[] = {
    {"--budget", "NAME=LIMIT", .take = take_budget, .choices = CHOICES(measure_words),
     .choice_form = CHOICE_AS_KEY,
     .help = "exit with 1 past the limit; repeatable. NAME is compilations,\n"
             "dynamic, code-bytes or jit-time. LIMIT is a growth (+10%, +50,\n"
             "+1M, +300ms) or, without the plus, the most that B may have"},
    {"--fail-on", "KINDS", .take = take_fail_on, .choices = CHOICES_FROM(fail_on_word),
     .choice_form = CHOICE_IN_LIST, .help = "exit with 1 if B has one of these where A has not:\n",
     .append_help = append_fail_on_words},
    {"--allow-gaps", TAKE_FLAG(struct diff_rules, allows_gaps),
     .help = "let the checks pass although the recordings could hide a breach"},
    {0},
};
