#include "cli/common/agent_path.h"
#include "cli/common/command.h"
#include "cli/common/options.h"
#include "cli/common/output_folder.h"
#include "cli/launch/child.h"
#include "cli/launch/launch_variables.h"
#include "cli/launch/run_outcome.h"
#include "cli/launch/trouble.h"

#include <errno.h>
#include <getopt.h>
#include <poll.h>

// As in the shell.
enum {
    EXIT_CANNOT_EXECUTE = 126,
    EXIT_NOT_FOUND = 127
};

struct run_options {
    const char *output;
    unsigned switches;
    uint64_t max_bytes;
    struct selection selection;
    struct probe_options probes;
    bool json;
    bool quiet;
    char **command;
};

static bool set_variables(const struct launch_request *request, struct error *error)
{
    struct launch_variables variables;
    bool done = launch_variables_make(&variables, request, error) &&
                launch_variables_apply(&variables, error);
    launch_variables_free(&variables);
    return done;
}

static void wait_for_end(struct child *child, struct trouble *trouble)
{
    struct pollfd sources[] = {{.fd = child->signals, .events = POLLIN},
                               {.fd = trouble->socket, .events = POLLIN}};
    while (!child->ended) {
        (void)poll(sources, COUNT_OF(sources), -1);
        child_attend(child);
        trouble_drain(trouble);
    }
}

static int run_and_report(const struct run_options *options, struct child *child,
                          struct output_folder *folder, struct trouble *trouble)
{
    int failure = child_start(child, options->command);
    if (failure)
        child->exit_code = failure == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
    else
        wait_for_end(child, trouble);
    child_allow_interruption(child);
    run_outcome_print(&(struct run_outcome){.command = options->command,
                                            .json = options->json,
                                            .quiet = options->quiet,
                                            .selection = options->selection,
                                            .start_failure = failure,
                                            .child = child,
                                            .trouble = trouble,
                                            .folder = folder});
    return child->exit_code;
}

static int record(const struct run_options *options)
{
    struct error error;
    struct child child;
    struct output_folder folder;
    char agent[PATH_MAX];
    if (!child_prepare(&child, &error) || !agent_path_find(agent, &error) ||
        !output_folder_claim(&folder, options->output, OUTPUT_FOLDER_FRESH, &error))
        return cli_fail("%s", error.message);

    struct trouble trouble;
    trouble_listen(&trouble);
    struct launch_request request = {.agent = agent,
                                     .directory = folder.path,
                                     .trouble_socket = trouble.socket >= 0 ? trouble.name : NULL,
                                     .switches = options->switches,
                                     .max_bytes = options->max_bytes,
                                     .probes = &options->probes,
                                     .inherits = true};
    int code = EXIT_TROUBLE;
    if (set_variables(&request, &error)) {
        code = run_and_report(options, &child, &folder, &trouble);
    } else {
        (void)output_folder_discard(&folder);
        cli_warn("%s", error.message);
    }
    trouble_close(&trouble);
    return code;
}

static int run_main(int argc, char **argv)
{
    static const struct option known[] = {
        {"output", required_argument, NULL, 'o'},
        LAUNCH_SWITCH_OPTIONS,
        LAUNCH_PROBE_OPTIONS,
        {"mine", required_argument, NULL, OPTION_MINE},
        {"max-size", required_argument, NULL, 's'},
        {"json", no_argument, NULL, 'j'},
        {"quiet", no_argument, NULL, 'q'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct run_options options = {0};
    // '+' stops at the command, whose options are its own.
    for (int option = 0; (option = getopt_long(argc, argv, "+:o:qh", known, NULL)) != -1;) {
        switch (option) {
        case 'o':
            options.output = optarg;
            break;
        case OPTION_MINE:
            if (!options_select(option, optarg, &options.selection))
                return EXIT_TROUBLE;
            break;
        case 's':
            if (!options_max_size(optarg, &options.max_bytes))
                return EXIT_TROUBLE;
            break;
        case 'j':
            options.json = true;
            break;
        case 'q':
            options.quiet = true;
            break;
        case 'h':
            return command_help(&command_run);
        default:
            if (is_probe_option(option) && !probe_options_take(&options.probes, option, optarg))
                return EXIT_TROUBLE;
            if (!is_probe_option(option) && !launch_switch_take(option, &options.switches))
                return command_bad_option(&command_run, option, argv);
        }
    }
    if (optind == argc)
        return cli_fail("run needs a command to record, as in 'jitledger run -- dotnet App.dll'.");
    options.command = argv + optind;
    return probe_options_check(&options.probes) ? record(&options) : EXIT_TROUBLE;
}

const struct command command_run = {
    .name = "run",
    .summary = "Record a program and its .NET children, then print the report",
    .help =
        "Usage: jitledger run [-o DIR] [OPTIONS] -- COMMAND...\n"
        "\n"
        "Runs COMMAND, records what the JIT compiles in it and in its .NET children, and\n"
        "prints the report on standard error. Input, output and signals are the program's.\n"
        "\n"
        "Options:\n"
        "  -o, --output DIR       a new or empty folder (default: "
        "jitledger-DATE-TIME)\n" LAUNCH_SWITCH_HELP LAUNCH_PROBE_HELP MAX_SIZE_HELP
        "      --mine GLOB        count these assemblies as your own code; repeatable\n"
        "      --json             print the report as a line of JSON, the last on standard error\n"
        "  -q, --quiet            print no report, only warnings\n"
        "\n"
        "The exit code is the program's, or 128 + N if signal N ended it. If it never\n"
        "started: 127 (not found), 126 (not executable) or 2 (usage, folder or agent).\n"
        "\n"
        "Examples:\n"
        "  jitledger run -- dotnet App.dll\n"
        "  jitledger run --gc -- dotnet App.dll\n"
        "  jitledger run --probe 'Shop.*' -- dotnet Shop.dll\n"
        "  jitledger run -o rec --tiers -- ./Service --port 8080\n"
        "  jitledger run -o rec --quiet -- dotnet test\n",
    .main = run_main,
};
