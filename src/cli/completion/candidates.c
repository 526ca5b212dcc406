#include "cli/completion/candidates.h"

#include "base/text.h"
#include "cli/command_list.h"
#include "cli/completion/help_syntax.h"
#include "diagnostics/target.h"

#include <stdio.h>

struct choices {
    const char *command, *option;
    const char *words;
    bool is_list; // several may be joined with commas
};

// The help words these freely. A test holds them to what the commands accept.
static const struct choices all_choices[] = {
    {"env", "--format", "shell dockerfile systemd", false},
    {"report", "--fail-on", "leak failed pinned churn growth slow-start", true},
    {"methods", "--kind", "method dynamic stub", false},
    {"methods", "--status", "ok failed unfinished", false},
    {"methods", "--sort", "time bytes start", false},
    {"attach", "--earlier", "quick all none", false},
    {"diff", "--budget", "compilations= dynamic= code-bytes= jit-time=", false},
    {"diff", "--fail-on", "new-site leak failed pinned churn growth", true},
    {"diff", "--format", "text json markdown", false},
    {"audit", "--format", "text json sarif", false},
    {"audit", "--allow-gaps",
     "all lost-records dropped-segments damaged late-attach unresolved-tokens missing-hooks "
     "unknown-bytes unknown-creator no-end",
     true},
    {"export", "--format", "jsonl csv sqlite pprof folded chrome perfmap clickhouse", false},
    {"export", "--weight", "count time bytes live-bytes", false},
};

// The word that is being typed.
struct typed {
    const char *text;
    size_t kept; // how much of it precedes the part to complete, as "--format=" does
};

static void offer(struct typed typed, struct span word, struct span meaning)
{
    if (!word.size || !span_starts_with(word, typed.text + typed.kept))
        return;
    struct buffer line = {0};
    buffer_append_text(&line, "word ");
    text_append_safe(&line, (struct span){(const uint8_t *)typed.text, typed.kept});
    buffer_append_span(&line, word);
    buffer_append_u8(&line, '\t');
    text_append_safe(&line, meaning);
    (void)puts(buffer_text(&line));
    buffer_free(&line);
}

static void offer_each(struct typed typed, const char *words)
{
    for (struct span rest = span_of(words); rest.size;)
        offer(typed, span_take_until(&rest, ' '), span_of(""));
}

static void offer_commands(struct typed typed)
{
    for (const struct command *const *each = command_list; *each; each++)
        offer(typed, span_of((*each)->name), span_of((*each)->summary));
}

// A process chooses its own name, so only a name that no shell would act on is offered as a word.
static bool is_plain_name(const char *name)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
    return name[0] != '-' && name[strspn(name, plain)] == '\0';
}

static void offer_targets(struct typed typed)
{
    struct buffer pids = {0};
    struct error error;
    (void)target_list_pids(&pids, &error);
    for (size_t i = 0; i < pids.size / sizeof(pid_t); i++) {
        struct target target;
        if (target_open(&target, ((const pid_t *)pids.data)[i], &error) && target.is_dotnet) {
            char pid[16];
            (void)snprintf(pid, sizeof pid, "%d", target.pid);
            offer(typed, span_of(pid), span_of(target.name));
            if (is_plain_name(target.name))
                offer(typed, span_of(target.name), span_of(""));
        }
        target_close(&target);
    }
    buffer_free(&pids);
}

static void offer_options(const struct command *command, struct typed typed)
{
    struct help_options options = help_options_of(command->help);
    for (struct help_option option; help_options_next(&options, &option);) {
        struct span meaning = span_take_until(&option.meaning, ';');
        offer(typed, option.short_name, meaning);
        offer(typed, option.long_name, meaning);
    }
    offer(typed, span_of("--help"), span_of("explain this command"));
}

static void offer_values(const struct command *command, const struct help_option *option,
                         struct typed typed)
{
    if (span_is(option->value, "DIR"))
        (void)puts("folders");
    if (span_is(option->value, "FILE"))
        (void)puts("files");
    for (size_t i = 0; i < COUNT_OF(all_choices); i++) {
        const struct choices *choices = &all_choices[i];
        if (strcmp(choices->command, command->name) != 0 ||
            !span_is(option->long_name, choices->option))
            continue;
        const char *comma = choices->is_list ? strrchr(typed.text, ',') : NULL;
        if (comma)
            typed.kept = (size_t)(comma + 1 - typed.text);
        offer_each(typed, choices->words);
    }
}

static void offer_argument(struct span argument, struct typed typed)
{
    if (span_starts_with(argument, "REC"))
        (void)puts("folders");
    else if (span_is(argument, "TARGET"))
        offer_targets(typed);
    else if (span_is(argument, "SHELL"))
        offer_each(typed, "bash zsh fish");
}

static bool find_option_with_value(const struct command *command, struct span name,
                                   struct help_option *option)
{
    struct help_options options = help_options_of(command->help);
    while (help_options_next(&options, option))
        if (span_equals(name, option->short_name) || span_equals(name, option->long_name))
            return option->value.size > 0;
    return false;
}

static void offer_for_command(const struct command *command, char *const *words, size_t last)
{
    struct typed typed = {words[last], 0};
    struct help_option option;
    size_t arguments = 0;
    bool takes_options = true;
    for (size_t i = 1; i <= last; i++) {
        struct span argument = help_argument(command->help, arguments);
        if (!takes_options || words[i][0] != '-') {
            if (span_is(argument, "COMMAND")) {
                (void)printf("command %zu\n", i + 1);
                return;
            }
            if (i == last && !argument.size && takes_options)
                offer_options(command, typed);
            else if (i == last)
                offer_argument(argument, typed);
            arguments++;
        } else if (i == last) {
            struct span rest = span_of(typed.text), name = span_take_until(&rest, '=');
            if (!typed.text[name.size])
                offer_options(command, typed);
            else if (find_option_with_value(command, name, &option))
                offer_values(command, &option, (struct typed){typed.text, name.size + 1});
        } else if (strcmp(words[i], "--") == 0) {
            takes_options = false;
        } else if (find_option_with_value(command, span_of(words[i]), &option) && ++i == last) {
            offer_values(command, &option, typed);
        }
    }
}

void candidates_print(char *const *words, size_t count)
{
    struct typed typed = {words[count - 1], 0};
    const struct command *command = command_list_find(words[0]);
    if (count == 1 && typed.text[0] == '-') {
        offer(typed, span_of("--help"), span_of("list the commands"));
        offer(typed, span_of("--version"), span_of("print the version"));
    } else if (count == 1) {
        offer_commands(typed);
        offer(typed, span_of("help"), span_of("Explain a command"));
    } else if (count == 2 && strcmp(words[0], "help") == 0) {
        offer_commands(typed);
    } else if (command) {
        offer_for_command(command, words, count - 1);
    }
}
