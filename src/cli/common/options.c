#include "cli/common/options.h"

#include "base/clock.h"
#include "base/text.h"
#include "control/launch.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

#define DIGITS "0123456789"

static const struct time_unit {
    const char *name;
    uint64_t ns;
} time_units[] = {
    {"h", 3600 * NS_PER_SECOND},
    {"m", 60 * NS_PER_SECOND},
    {"min", 60 * NS_PER_SECOND},
    {"s", NS_PER_SECOND},
    {"ms", NS_PER_MS},
    {"us", 1000},
    {"µs", 1000},
    {"ns", 1},
};

bool options_number(const char *option, const char *text, uint64_t least, uint64_t *number)
{
    errno = 0;
    *number = strtoull(text, NULL, 10);
    if (*text && !text[strspn(text, DIGITS)] && !errno && *number >= least)
        return true;
    (void)cli_fail("%s takes a whole number from %" PRIu64 " up, not '%s'.", option, least, text);
    return false;
}

// In whole numbers, so that 0.3s is exactly 300ms.
static bool parse_duration(const char *text, uint64_t *ns)
{
    size_t whole_digits = strspn(text, DIGITS);
    const char *fraction = text + whole_digits + (text[whole_digits] == '.');
    size_t fraction_digits = strspn(fraction, DIGITS);
    const char *name = fraction + fraction_digits;
    name += *name == ' ';

    uint64_t unit_ns = strcmp(text, "0") == 0;
    for (size_t i = 0; i < COUNT_OF(time_units); i++)
        if (strcasecmp(name, time_units[i].name) == 0)
            unit_ns = time_units[i].ns;
    if (!unit_ns || whole_digits + fraction_digits == 0)
        return false;

    uint64_t fraction_ns = 0;
    for (size_t i = fraction_digits; i > 0; i--)
        fraction_ns = (fraction_ns + (uint64_t)(fraction[i - 1] - '0') * unit_ns) / 10;
    errno = 0;
    uint64_t whole = strtoull(text, NULL, 10);
    return errno != ERANGE && !__builtin_mul_overflow(whole, unit_ns, ns) &&
           !__builtin_add_overflow(*ns, fraction_ns, ns);
}

bool options_duration(const char *option, const char *text, uint64_t *ns)
{
    if (parse_duration(text, ns))
        return true;
    (void)cli_fail("%s takes a time with its unit, such as 500ms, 2s or 1.5m, not '%s'.", option,
                   text);
    return false;
}

// 0 if it is no unit.
static uint64_t size_unit(const char *name)
{
    static const char prefixes[] = "KMGT";
    if (!*name || strcasecmp(name, "B") == 0)
        return 1;
    const char *prefix = strchr(prefixes, toupper((unsigned char)*name));
    if (!prefix || (name[1] && strcasecmp(name + 1, "B") != 0 && strcasecmp(name + 1, "iB") != 0))
        return 0;
    return UINT64_C(1024) << 10 * (prefix - prefixes);
}

bool options_max_size(const char *text, uint64_t *bytes)
{
    static const double most = 1024.0 * 1024 * 1024 * 1024 * 1024;
    char *end = NULL;
    double number = strtod(text, &end);
    bool is_plain = end > text && end == text + strspn(text, DIGITS ".");
    double size = is_plain ? number * (double)size_unit(end + (*end == ' ')) : 0;
    if (size < (double)LEAST_MAX_BYTES || size > most) {
        (void)cli_fail("--max-size takes a size from 1M to 1024T, such as 64M or 1.5G, not '%s'.",
                       text);
        return false;
    }
    *bytes = (uint64_t)size;
    return true;
}

bool options_choice(const char *option, const char *text, const char *const *words, size_t count,
                    size_t *index)
{
    for (*index = 0; *index < count; ++*index)
        if (strcasecmp(text, words[*index]) == 0)
            return true;
    struct buffer list = {0};
    for (size_t i = 0; i + 1 < count; i++)
        buffer_printf(&list, "%s%s", i ? ", " : "", words[i]);
    (void)cli_fail("%s takes %s or %s, not '%s'.", option, buffer_text(&list), words[count - 1],
                   text);
    buffer_free(&list);
    return false;
}

struct word options_word(const char *text, size_t size)
{
    for (; size && *text == ' '; size--)
        text++;
    while (size && text[size - 1] == ' ')
        size--;
    struct word word = {{0}};
    memcpy(word.text, text, size < sizeof word.text ? size : sizeof word.text - 1);
    return word;
}

struct word options_take_word(const char **list)
{
    const char *text = *list;
    size_t size = strcspn(text, ",");
    *list = text[size] ? text + size + 1 : NULL;
    return options_word(text, size);
}

static bool add_glob(const char *option, const char *example, const char *glob, const char **globs,
                     size_t *count)
{
    if (!*glob) {
        (void)cli_fail("%s takes an assembly's name or a pattern, such as '%s'.", option, example);
        return false;
    }
    if (*count == SELECTION_MAX_GLOBS) {
        (void)cli_fail("%s can be given %d times at most. Use a pattern, such as 'Shop.*'.", option,
                       SELECTION_MAX_GLOBS);
        return false;
    }
    globs[(*count)++] = glob;
    return true;
}

bool options_select(int option, const char *text, struct selection *selection)
{
    if (option == OPTION_MINE)
        return add_glob("--mine", "Shop.*", text, selection->mine, &selection->mine_count);
    if (option == OPTION_PROCESS)
        return add_glob("--process", "testhost", text, selection->processes,
                        &selection->process_count);
    if (option == OPTION_PID)
        return options_number("--pid", text, 1, &selection->pid);
    bool is_until = option == OPTION_UNTIL;
    if (!options_duration(is_until ? "--until" : "--since", text,
                          is_until ? &selection->until_ns : &selection->since_ns))
        return false;
    if ((is_until || selection->until_ns) && selection->until_ns <= selection->since_ns) {
        (void)cli_fail("that selects no time: --until must be later than --since, and than 0.");
        return false;
    }
    return true;
}

static void append_duration(struct buffer *out, const char *option, uint64_t ns)
{
    const struct time_unit *unit = time_units;
    while (ns % unit->ns)
        unit++;
    buffer_printf(out, " %s %" PRIu64 "%s", option, ns / unit->ns, unit->name);
}

static void append_globs(struct buffer *out, const char *option, const char *const *globs,
                         size_t count)
{
    for (size_t i = 0; i < count; i++) {
        buffer_printf(out, " %s ", option);
        text_append_quoted(out, span_of(globs[i]));
    }
}

void options_append_selection(struct buffer *out, const struct selection *selection)
{
    if (selection->pid)
        buffer_printf(out, " --pid %" PRIu64, selection->pid);
    if (selection->since_ns)
        append_duration(out, "--since", selection->since_ns);
    if (selection->until_ns)
        append_duration(out, "--until", selection->until_ns);
    append_globs(out, "--process", selection->processes, selection->process_count);
    append_globs(out, "--mine", selection->mine, selection->mine_count);
}

const char *options_recording(const struct command *command, int argc, char **argv)
{
    if (optind + 1 == argc)
        return argv[optind];
    if (optind >= argc)
        (void)cli_fail("%s needs a recording: the folder that 'run' or 'env' wrote to.\n"
                       "For example: jitledger %s rec",
                       command->name, command->name);
    else
        (void)cli_fail("%s reads one recording, but '%s' follows '%s'.\n"
                       "Put quotes around a pattern, or a path with spaces.",
                       command->name, argv[optind + 1], argv[optind]);
    return NULL;
}
