#include "cli/command_list.h"
#include "cli/common/options.h"
#include "cli/completion/candidates.h"

#include <stdio.h>

// cmake/completions.cmake makes these from packaging/completions.
extern const char completion_bash[], completion_zsh[], completion_fish[];

static int completion_main(int argc, char **argv)
{
    static const struct option known[] = {{"help", no_argument, NULL, 'h'}, {0}};
    static const char *const shells[] = {"bash", "zsh", "fish"};
    static const char *const scripts[] = {completion_bash, completion_zsh, completion_fish};
    // The scripts call back like this at each press of Tab.
    if (argc > 2 && strcmp(argv[1], "--words") == 0) {
        candidates_print(argv + 2, (size_t)argc - 2);
        return EXIT_DONE;
    }
    int option = getopt_long(argc, argv, ":h", known, NULL);
    if (option == 'h')
        return command_help(&command_completion);
    if (option != -1)
        return command_bad_option(&command_completion, option, argv);
    if (argc - optind != 1)
        return cli_fail("completion needs one shell: bash, zsh or fish. "
                        "See 'jitledger help completion'.");
    size_t shell = 0;
    if (!options_choice("completion", argv[optind], shells, COUNT_OF(shells), &shell))
        return EXIT_TROUBLE;
    (void)fputs(scripts[shell], stdout);
    return EXIT_DONE;
}

const struct command command_completion = {
    .name = "completion",
    .summary = "Print the script with which a shell completes these commands",
    .help = "Usage: jitledger completion SHELL\n"
            "\n"
            "Prints the completion script for SHELL, which is bash, zsh or fish. It completes\n"
            "commands, options and their values, recordings, and running .NET processes.\n"
            "The .deb and 'make install' put these scripts in place themselves.\n"
            "\n"
            "Examples:\n"
            "  eval \"$(jitledger completion bash)\"     in ~/.bashrc\n"
            "  eval \"$(jitledger completion zsh)\"      in ~/.zshrc, after compinit\n"
            "  jitledger completion fish | source      in ~/.config/fish/config.fish\n",
    .main = completion_main,
};
