#include "cli/common/command.h"

#include <getopt.h>
#include <stdio.h>

// What getopt_long returns for long options. These codes lie above those of the short options.
enum {
    LONG_HELP_CODE = 256,
    FIRST_LONG_CODE // plus the row's index
};

// The options in the two forms that getopt_long wants.
struct getopt_tables {
    char letters[sizeof "+:h" + 2 * (size_t)MOST_OPTIONS];
    struct option names[MOST_OPTIONS + 2];
};

static void make_getopt_tables(struct getopt_tables *tables, const struct command *command,
                               const struct option_list *list)
{
    *tables = (struct getopt_tables){0};
    // '+' stops at the first argument, and ':' keeps getopt_long from printing errors.
    char *end =
        stpcpy(tables->letters, command->arguments[0] == CLI_ARGUMENT_PROGRAM ? "+:h" : ":h");
    for (size_t i = 0; i < list->count; i++) {
        const struct option_row *row = &list->rows[i];
        tables->names[i] = (struct option){.name = row->name + strlen("--"),
                                           .has_arg = row->value ? required_argument : no_argument,
                                           .val = FIRST_LONG_CODE + (int)i};
        if (row->letter)
            *end++ = row->letter;
        if (row->letter && row->value)
            *end++ = ':';
    }
    tables->names[list->count] = (struct option){.name = "help", .val = LONG_HELP_CODE};
}

// `code` is ':' if an option lacks its value, and '?' for any other mistake.
static int fail_bad_option(const struct invocation *call, int code)
{
    const char *name = call->command->name;
    // Inside a cluster of short options, optind has not yet passed the word at fault. So a short
    // option is named by its letter.
    const char *word = call->argv[optind - 1];
    const char letter[] = {'-', (char)optopt, '\0'};
    if (optopt > ' ' && optopt <= '~')
        word = letter;
    if (code == ':')
        return cli_fail("%s needs a value. See 'jitledger help %s'.", word, name);
    return cli_fail("%s does not take the option %s. See 'jitledger help %s'.", name, word, name);
}

static bool take_option(const struct option_list *list, int code, void *request)
{
    const struct option_row *row =
        code >= FIRST_LONG_CODE
            ? &list->rows[code - FIRST_LONG_CODE]
            : option_list_find(list, span_of((const char[]){'-', (char)code, '\0'}));
    return row->take(&(struct option_use){row, optarg, (char *)request + row->offset});
}

bool command_parse(struct invocation *call, void *request)
{
    struct option_list list;
    struct getopt_tables tables;
    option_list_make(&list, call->command->options);
    make_getopt_tables(&tables, call->command, &list);
    optind = 0;
    for (;;) {
        int code = getopt_long(call->argc, call->argv, tables.letters, tables.names, NULL);
        if (code == -1)
            break;
        if (code == 'h' || code == LONG_HELP_CODE)
            call->exit_code = command_print_help(call->command);
        else if (code == '?' || code == ':')
            call->exit_code = fail_bad_option(call, code);
        else if (!take_option(&list, code, request))
            call->exit_code = EXIT_TROUBLE;
        else
            continue;
        return false;
    }
    call->arguments = call->argv + optind;
    call->argument_count = (size_t)(call->argc - optind);
    return true;
}

int command_print_help(const struct command *command)
{
    struct option_list list;
    option_list_make(&list, command->options);
    struct buffer text = {0};
    buffer_printf(&text, "Usage: jitledger %s %s\n\n%s", command->name, command->usage,
                  command->description);
    if (command->append_description)
        command->append_description(&text);
    if (list.count)
        buffer_append_text(&text, "\nOptions:\n");
    option_list_append_help(&list, command->layout, &text);
    if (command->notes)
        buffer_printf(&text, "\n%s", command->notes);
    buffer_printf(&text, "\nExamples:\n%s", command->examples);
    (void)fputs(buffer_text(&text), stdout);
    int code = text.failed ? cli_fail("out of memory.") : EXIT_DONE;
    buffer_free(&text);
    return code;
}

const struct command *command_find(const struct command *const *commands, const char *name)
{
    for (; *commands; commands++)
        if (strcmp((*commands)->name, name) == 0)
            return *commands;
    return NULL;
}
