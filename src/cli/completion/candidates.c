#include "cli/completion/candidates.h"

#include "base/text.h"
#include "diagnostics/target.h"

#include <stdio.h>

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

static void offer_choices(struct typed typed, const struct choices *choices, const char *suffix)
{
    for (size_t i = 0; choices_at(choices, i); i++) {
        struct buffer word = {0};
        buffer_printf(&word, "%s%s", choices_at(choices, i), suffix);
        offer(typed, buffer_span(&word), span_of(""));
        buffer_free(&word);
    }
}

static void offer_commands(const struct command *const *commands, struct typed typed)
{
    for (; *commands; commands++)
        offer(typed, span_of((*commands)->name), span_of((*commands)->summary));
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

// An option's meaning is its help up to the first line break or semicolon.
static void offer_options(const struct option_list *options, struct typed typed)
{
    for (size_t i = 0; i < options->count; i++) {
        const struct option_row *row = &options->rows[i];
        if (row->listing == UNLISTED)
            continue;
        struct buffer help = {0};
        option_list_append_meaning(options, i, &help);
        const char *text = buffer_text(&help);
        struct span meaning = {(const uint8_t *)text, strcspn(text, ";\n")};
        if (row->letter)
            offer(typed, span_of((const char[]){'-', row->letter, '\0'}), meaning);
        if (row->listing != LISTED_BY_LETTER)
            offer(typed, span_of(row->name), meaning);
        buffer_free(&help);
    }
    offer(typed, span_of("--help"), span_of("explain this command"));
}

static void offer_values(const struct option_row *option, struct typed typed)
{
    if (strcmp(option->value, "DIR") == 0)
        (void)puts("folders");
    if (strcmp(option->value, "FILE") == 0)
        (void)puts("files");
    const char *comma = option->choice_form == CHOICE_IN_LIST ? strrchr(typed.text, ',') : NULL;
    if (comma)
        typed.kept = (size_t)(comma + 1 - typed.text);
    offer_choices(typed, &option->choices, option->choice_form == CHOICE_AS_KEY ? "=" : "");
}

static enum cli_argument argument_at(const struct command *command, size_t index)
{
    size_t count = 0;
    while (count < MOST_ARGUMENT_KINDS && command->arguments[count] != CLI_ARGUMENT_NONE)
        count++;
    if (index < count)
        return command->arguments[index];
    return count && command->repeats_last_argument ? command->arguments[count - 1]
                                                   : CLI_ARGUMENT_NONE;
}

static void offer_argument(const struct command *command, enum cli_argument kind,
                           struct typed typed)
{
    if (kind == CLI_ARGUMENT_RECORDING)
        (void)puts("folders");
    else if (kind == CLI_ARGUMENT_FILE)
        (void)puts("files");
    else if (kind == CLI_ARGUMENT_PROCESS)
        offer_targets(typed);
    else if (kind == CLI_ARGUMENT_CHOICE)
        offer_choices(typed, &command->argument_choices, "");
}

static const struct option_row *find_option_with_value(const struct option_list *options,
                                                       struct span name)
{
    const struct option_row *option = option_list_find(options, name);
    return option && option->value ? option : NULL;
}

// The word starts with a dash, so it is an option's name or else "--name=value".
static void offer_for_dashed_word(const struct option_list *options, const char *text)
{
    struct span name = {(const uint8_t *)text, strcspn(text, "=")};
    const struct option_row *option = find_option_with_value(options, name);
    if (!text[name.size])
        offer_options(options, (struct typed){text, 0});
    else if (option)
        offer_values(option, (struct typed){text, name.size + 1});
}

static void offer_for_command(const struct command *command, char *const *words, size_t last)
{
    struct typed typed = {words[last], 0};
    struct option_list options;
    option_list_make(&options, command->options);
    size_t arguments = 0;
    bool takes_options = true;
    for (size_t i = 1; i <= last; i++) {
        const struct option_row *option = find_option_with_value(&options, span_of(words[i]));
        if (!takes_options || words[i][0] != '-') {
            enum cli_argument kind = argument_at(command, arguments++);
            if (kind == CLI_ARGUMENT_PROGRAM) {
                (void)printf("command %zu\n", i + 1);
                return;
            }
            if (i == last && kind == CLI_ARGUMENT_NONE && takes_options)
                offer_options(&options, typed);
            else if (i == last)
                offer_argument(command, kind, typed);
        } else if (i == last) {
            offer_for_dashed_word(&options, typed.text);
        } else if (strcmp(words[i], "--") == 0) {
            takes_options = false;
        } else if (option && ++i == last) {
            offer_values(option, typed);
        }
    }
}

void candidates_print(const struct command *const *commands, char *const *words, size_t count)
{
    struct typed typed = {words[count - 1], 0};
    const struct command *command = command_find(commands, words[0]);
    if (count == 1 && typed.text[0] == '-') {
        offer(typed, span_of("--help"), span_of("list the commands"));
        offer(typed, span_of("--version"), span_of("print the version"));
    } else if (count == 1) {
        offer_commands(commands, typed);
        offer(typed, span_of("help"), span_of("Explain a command"));
    } else if (count == 2 && strcmp(words[0], "help") == 0) {
        offer_commands(commands, typed);
    } else if (command) {
        offer_for_command(command, words, count - 1);
    }
}
