// The `completion` command: prints a shell's completion script, and answers that script's
// questions.
#include "cli/common/command.h"
#include "cli/completion/candidates.h"

#include <stdio.h>

// cmake/completions.cmake makes these from packaging/completions.
extern const char completion_bash[], completion_zsh[], completion_fish[];

static const char *const shells[] = {"bash", "zsh", "fish"};
static const char *const scripts[] = {completion_bash, completion_zsh, completion_fish};

static int completion_main(struct invocation *call)
{
    // At each press of Tab, the scripts run `jitledger completion --words WORD...`.
    if (call->argc > 2 && strcmp(call->argv[1], "--words") == 0) {
        candidates_print(call->all_commands, call->argv + 2, (size_t)call->argc - 2);
        return EXIT_DONE;
    }
    if (!command_parse(call, NULL))
        return call->exit_code;
    if (call->argument_count != 1)
        return cli_fail("completion needs one shell: bash, zsh or fish. "
                        "See 'jitledger help completion'.");
    unsigned shell = 0;
    if (!choices_find(&call->command->argument_choices, "completion", call->arguments[0], &shell))
        return EXIT_TROUBLE;
    (void)fputs(scripts[shell], stdout);
    return EXIT_DONE;
}

const struct command command_completion = {
    .name = "completion",
    .summary = "Print the script with which a shell completes these commands",
    .main = completion_main,
    .arguments = {CLI_ARGUMENT_CHOICE},
    .argument_choices = CHOICES(shells),
    .usage = "SHELL",
    .description =
        "Prints the completion script for SHELL, which is bash, zsh or fish. It completes\n"
        "commands, options and their values, recordings, and running .NET processes.\n"
        "The .deb and 'make install' put these scripts in place themselves.\n",
    .examples = "  eval \"$(jitledger completion bash)\"     in ~/.bashrc\n"
                "  eval \"$(jitledger completion zsh)\"      in ~/.zshrc, after compinit\n"
                "  jitledger completion fish | source      in ~/.config/fish/config.fish\n",
};
