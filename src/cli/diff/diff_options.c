#include "cli/diff/diff_options.h"

#include "cli/common/options.h"

#include <strings.h>

#define DIGITS "0123456789"
#define IN(measure) (1U << (measure))
#define COUNTS (IN(MEASURE_COMPILATIONS) | IN(MEASURE_DYNAMIC))
#define BYTES IN(MEASURE_CODE_BYTES)
#define TIMES IN(MEASURE_JIT_TIME)

// Sizes count in thousands, as they are printed.
static const struct unit {
    const char *name;
    uint64_t size;
    unsigned measures;
} units[] = {
    {"%", 10000, COUNTS | BYTES | TIMES},
    {"", 1, COUNTS | BYTES},
    {"k", 1000, COUNTS | BYTES},
    {"M", 1000000, COUNTS | BYTES},
    {"G", 1000000000, BYTES},
    {"B", 1, BYTES},
    {"KB", 1000, BYTES},
    {"MB", 1000000, BYTES},
    {"GB", 1000000000, BYTES},
    {"KiB", 1 << 10, BYTES},
    {"MiB", 1 << 20, BYTES},
    {"GiB", 1 << 30, BYTES},
    {"us", 1000, TIMES},
    {"ms", NS_PER_MS, TIMES},
    {"s", NS_PER_SECOND, TIMES},
    {"min", 60 * NS_PER_SECOND, TIMES},
};

static const char *const examples[MEASURE_COUNT] = {
    [MEASURE_COMPILATIONS] = "+10%, +500 or 20000",
    [MEASURE_DYNAMIC] = "+10%, +50 or 1000",
    [MEASURE_CODE_BYTES] = "+10%, +500K or 20M",
    [MEASURE_JIT_TIME] = "+20%, +300ms or 5s",
};

// In whole numbers, so that a figure just at its limit passes.
static bool parse_limit(const char *text, struct budget *budget)
{
    budget->form = *text == '+' ? BUDGET_GROWTH : BUDGET_CEILING;
    text += *text == '+';
    size_t whole_digits = strspn(text, DIGITS);
    const char *fraction = text + whole_digits + (text[whole_digits] == '.');
    size_t fraction_digits = strspn(fraction, DIGITS);
    struct word name = options_word(fraction + fraction_digits, strlen(fraction + fraction_digits));

    uint64_t size = 0;
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if ((units[i].measures & IN(budget->measure)) && strcasecmp(name.text, units[i].name) == 0)
            size = units[i].size;
    if (!size || whole_digits + fraction_digits == 0 || (size == 1 && fraction_digits))
        return false;
    if (name.text[0] == '%')
        budget->form = BUDGET_SHARE;

    uint64_t part = 0;
    for (size_t i = fraction_digits; i > 0; i--)
        part = (part + (uint64_t)(fraction[i - 1] - '0') * size) / 10;
    uint64_t whole = 0;
    for (size_t i = 0; i < whole_digits; i++)
        if (__builtin_mul_overflow(whole, 10, &whole) ||
            __builtin_add_overflow(whole, text[i] - '0', &whole))
            return false;
    return !__builtin_mul_overflow(whole, size, &whole) &&
           !__builtin_add_overflow(whole, part, &budget->amount);
}

bool diff_option_budget(const char *text, struct diff_rules *rules)
{
    const char *equals = strchr(text, '=');
    if (!equals) {
        (void)cli_fail("--budget takes NAME=LIMIT, such as compilations=+10%%, not '%s'.", text);
        return false;
    }
    if (rules->budget_count == DIFF_MAX_BUDGETS) {
        (void)cli_fail("--budget can be given %d times at most.", DIFF_MAX_BUDGETS);
        return false;
    }
    size_t measure = 0;
    struct word name = options_word(text, (size_t)(equals - text));
    if (!options_choice("--budget", name.text, measure_words, MEASURE_COUNT, &measure))
        return false;
    struct budget *budget = &rules->budgets[rules->budget_count++];
    budget->measure = (enum measure)measure;
    budget->text = equals + 1 + strspn(equals + 1, " ");
    if (parse_limit(budget->text, budget))
        return true;
    (void)cli_fail("--budget %s takes a limit such as %s, not '%s'.\n"
                   "With a plus it limits the growth, and without one the total.",
                   measure_words[measure], examples[measure], budget->text);
    return false;
}

bool diff_option_fail_on(const char *list, struct diff_rules *rules)
{
    // A new site takes the place of a slow start, which is a matter of time.
    const char *words[FINDING_KINDS];
    for (size_t kind = 0; kind < FINDING_KINDS; kind++)
        words[kind] = kind == FINDING_SLOW_START ? "new-site" : finding_words[kind];
    while (list) {
        struct word word = options_take_word(&list);
        size_t kind = 0;
        if (strcasecmp(word.text, finding_words[FINDING_SLOW_START]) == 0) {
            (void)cli_fail("diff judges times only by a budget. Use --budget jit-time=+20%%.");
            return false;
        }
        if (!options_choice("--fail-on", word.text, words, FINDING_KINDS, &kind))
            return false;
        if (kind == FINDING_SLOW_START)
            rules->fails_on_new_site = true;
        else
            rules->finding_kinds |= KIND_BIT(kind);
    }
    return true;
}
