// The entry point: picks the command that the first word names, or prints the overview.
#include "base/span.h"
#include "cli/command_list.h"
#include "cli/common/spelling.h"

#include <errno.h>
#include <stdio.h>

enum {
    MOST_TYPING_SLIPS = 2
};

static void print_overview(FILE *out)
{
    (void)fputs("jitledger accounts for everything that the .NET JIT compiles.\n"
                "\n"
                "Usage: jitledger COMMAND [OPTIONS]\n"
                "\n"
                "Commands:\n",
                out);
    for (const struct command *const *each = command_list; *each; each++)
        (void)fprintf(out, "  %-11s %s\n", (*each)->name, (*each)->summary);
    (void)fputs("\n"
                "Examples:\n"
                "  jitledger run -o rec -- dotnet App.dll        record a program, then report\n"
                "  jitledger report rec --since 10s              leave out its start-up\n"
                "  jitledger methods rec --sort time --limit 20  its slowest compilations\n"
                "  jitledger show rec 412                        one method's creator and code\n"
                "  jitledger env -o /var/tmp/rec                 make a service record itself\n"
                "\n"
                "'jitledger help COMMAND' explains a command; --version prints the version.\n",
                out);
}

static int fail_unknown(const char *typed)
{
    const char *nearest = NULL;
    size_t least = MOST_TYPING_SLIPS + 1;
    for (const struct command *const *each = command_list; *each; each++) {
        size_t distance = spelling_distance(span_of(typed), span_of((*each)->name));
        if (distance < least && distance < strlen(typed)) {
            least = distance;
            nearest = (*each)->name;
        }
    }
    if (nearest)
        return cli_fail("'%s' is not a command. Did you mean '%s'?", typed, nearest);
    return cli_fail("'%s' is not a command. 'jitledger --help' lists them.", typed);
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "help") == 0 || strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_TROUBLE;
    }
    if (strcmp(argv[1], "--version") == 0 || strcmp(argv[1], "-V") == 0) {
        (void)puts("jitledger " JITLEDGER_VERSION);
        return EXIT_DONE;
    }
    bool help = asks_for_help(argv[1]);
    if (help && (argc == 2 || asks_for_help(argv[2]))) {
        print_overview(stdout);
        return EXIT_DONE;
    }
    const char *name = argv[help ? 2 : 1];
    const struct command *command = command_find(command_list, name);
    if (!command)
        return fail_unknown(name);
    return help ? command_print_help(command) : command_list_run(command, argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
    int code = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        return cli_fail("the output is incomplete: it could not be written (%s).\n"
                        "Send it somewhere else, or make room for it.",
                        strerror(errno ? errno : EIO));
    return code;
}
