#include "cli/completion/help_syntax.h"

enum {
    DEEPEST_OPTION_INDENT = 6,
    WORDS_BEFORE_ARGUMENTS = 3 // "Usage: jitledger NAME"
};

static struct span without_indent(struct span text)
{
    while (span_starts_with(text, " "))
        text = (struct span){text.data + 1, text.size - 1};
    return text;
}

static bool drop_suffix(struct span *text, const char *suffix)
{
    size_t size = strlen(suffix);
    if (text->size < size || memcmp(text->data + text->size - size, suffix, size) != 0)
        return false;
    text->size -= size;
    return true;
}

struct help_options help_options_of(const char *help)
{
    return (struct help_options){.lines = span_of(help)};
}

// Two spaces end a line's terms. After long ones, the meaning starts on the next line.
static bool find_option_line(struct help_options *options)
{
    while (options->lines.size) {
        struct span line = span_take_until(&options->lines, '\n');
        struct span text = without_indent(line);
        size_t indent = line.size - text.size;
        if (!indent || indent > DEEPEST_OPTION_INDENT || !span_starts_with(text, "-"))
            continue;
        const uint8_t *gap = memmem(text.data, text.size, "  ", 2);
        options->terms = (struct span){text.data, gap ? (size_t)(gap - text.data) : text.size};
        options->meaning = without_indent(gap ? (struct span){gap, text.size - options->terms.size}
                                              : span_take_until(&options->lines, '\n'));
        return true;
    }
    return false;
}

bool help_options_next(struct help_options *options, struct help_option *option)
{
    if (!options->terms.size && !find_option_line(options))
        return false;
    *option = (struct help_option){.meaning = options->meaning};
    for (bool has_more_names = true; has_more_names;) {
        struct span name = span_take_until(&options->terms, ' ');
        has_more_names = drop_suffix(&name, ",");
        *(span_starts_with(name, "--") ? &option->long_name : &option->short_name) = name;
    }
    if (!span_starts_with(options->terms, "-"))
        option->value = span_take_until(&options->terms, ' ');
    return true;
}

struct span help_argument(const char *help, size_t index)
{
    struct span lines = span_of(help);
    struct span words = span_take_until(&lines, '\n');
    for (size_t i = 0; i < WORDS_BEFORE_ARGUMENTS; i++)
        (void)span_take_until(&words, ' ');
    while (words.size) {
        struct span word = span_take_until(&words, ' ');
        if (span_starts_with(word, "["))
            word = (struct span){word.data + 1, word.size - 1};
        bool is_closed = drop_suffix(&word, "]");
        bool repeats = drop_suffix(&word, "...");
        if (span_is(word, "--") || span_is(word, "OPTIONS"))
            continue;
        if (span_starts_with(word, "-")) {
            if (!is_closed)
                (void)span_take_until(&words, ' '); // the option's value
        } else if (repeats || index-- == 0) {
            return word;
        }
    }
    return (struct span){0};
}
