// The `run` command: starts a program with the agent's variables set, waits for it, and prints the
// report.
#include "arch/arch.h"
#include "cli/common/agent_path.h"
#include "cli/common/options.h"
#include "cli/common/output_folder.h"
#include "cli/common/program_file.h"
#include "cli/common/recording_options.h"
#include "cli/heap/walk_listener.h"
#include "cli/launch/child.h"
#include "cli/launch/launch_variables.h"
#include "cli/launch/run_outcome.h"
#include "cli/launch/trouble.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

// A shell gives these exit codes in the same cases.
enum {
    EXIT_CANNOT_EXECUTE = 126,
    EXIT_NOT_FOUND = 127
};

struct run_options {
    const char *output;
    uint64_t features;
    uint64_t max_bytes;
    struct selection selection;
    struct probe_options probes;
    struct heap_options heap;
    bool samples_cpu;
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
                          struct output_folder *folder, struct trouble *trouble,
                          struct walk_listener *walks)
{
    struct cpu_recorder cpu = {0};
    if (options->samples_cpu)
        cpu_recorder_open_for_children(&cpu, folder->path, options->max_bytes);
    int failure = child_start(child, options->command);
    if (failure) {
        child->exit_code = failure == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
    } else {
        walk_listener_start(walks);
        cpu_recorder_start_thread(&cpu);
        wait_for_end(child, trouble);
    }
    child_allow_interruption(child);
    run_outcome_print(&(struct run_outcome){.command = options->command,
                                            .json = options->json,
                                            .quiet = options->quiet,
                                            .selection = options->selection,
                                            .start_failure = failure,
                                            .child = child,
                                            .trouble = trouble,
                                            .walks = walks,
                                            .cpu = &cpu,
                                            .folder = folder});
    return child->exit_code;
}

// A program for another processor may run under an emulator. Without an agent for it, it still
// runs, and the outcome says why nothing was recorded.
static bool find_agent(const char *program, char agent[PATH_MAX], struct error *error)
{
    char path[PATH_MAX];
    int file = program_file_locate(program, path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    unsigned machine = program_file_machine(file);
    if (file >= 0)
        (void)close(file);
    return agent_path_find(machine, agent, error) || agent_path_find(arch_machine(), agent, error);
}

static int record(const struct run_options *options)
{
    struct error error;
    struct child child;
    struct output_folder folder;
    char agent[PATH_MAX];
    if (!child_prepare(&child, &error) || !find_agent(options->command[0], agent, &error) ||
        !output_folder_claim(&folder, options->output, OUTPUT_FOLDER_FRESH, &error))
        return cli_fail("%s", error.message);

    struct trouble trouble;
    struct walk_listener walks = {0};
    trouble_listen(&trouble);
    struct launch_request request = {.agent = agent,
                                     .directory = folder.path,
                                     .trouble_socket = trouble.socket >= 0 ? trouble.name : NULL,
                                     .heap_socket = options->heap.is_wanted ? walks.name : NULL,
                                     .features = options->features,
                                     .max_bytes = options->max_bytes,
                                     .probes = &options->probes,
                                     .inherits = true};
    int code = EXIT_TROUBLE;
    if ((!options->heap.is_wanted ||
         walk_listener_open(&walks, folder.path, options->heap, &error)) &&
        set_variables(&request, &error)) {
        code = run_and_report(options, &child, &folder, &trouble, &walks);
    } else {
        (void)output_folder_discard(&folder);
        cli_warn("%s", error.message);
    }
    trouble_close(&trouble);
    return code;
}

static const struct option_row option_table[] = {
    NEW_FOLDER_OPTION(struct run_options, output),
    LAUNCH_SWITCH_OPTIONS(struct run_options, features),
    HEAP_OPTIONS(struct run_options, heap),
    CPU_OPTION(struct run_options, samples_cpu),
    PROBE_PATTERN_OPTION(struct run_options, probes),
    PROBE_OPTIONS(struct run_options, probes),
    MAX_SIZE_OPTION(struct run_options, max_bytes),
    MINE_OPTION(struct run_options, selection),
    ADVICE_OPTION,
    {"--json", TAKE_FLAG(struct run_options, json),
     .help = "print the report as a line of JSON, the last on standard error"},
    QUIET_OPTION(struct run_options, quiet),
    {0},
};

static int run_main(struct invocation *call)
{
    struct run_options options = {.features = DEFAULT_FEATURES};
    if (!command_parse(call, &options))
        return call->exit_code;
    if (call->argument_count == 0)
        return cli_fail("run needs a command to record, as in 'jitledger run -- dotnet App.dll'.");
    options.features |= options.heap.is_wanted ? FEATURE_FORCED_GC : 0U;
    options.command = call->arguments;
    return probe_options_check(&options.probes) ? record(&options) : EXIT_TROUBLE;
}

const struct command command_run = {
    .name = "run",
    .summary = "Record a program and its .NET children, then print the report",
    .main = run_main,
    .options = option_table,
    .arguments = {CLI_ARGUMENT_PROGRAM},
    .usage = "[-o DIR] [OPTIONS] -- COMMAND...",
    .description =
        "Runs COMMAND, records what the JIT compiles in it and in its .NET children, and\n"
        "prints the report on standard error. Input, output and signals are the program's.\n",
    .layout = LAYOUT_WIDE,
    .notes = "The exit code is the program's, or 128 + N if signal N ended it. If it never\n"
             "started: 127 (not found), 126 (not executable) or 2 (usage, folder or agent).\n",
    .examples = "  jitledger run -- dotnet App.dll\n"
                "  jitledger run --gc -- dotnet App.dll\n"
                "  jitledger run --probe 'Shop.*' -- dotnet Shop.dll\n"
                "  jitledger run -o rec --tiers -- ./Service --port 8080\n"
                "  jitledger run -o rec --quiet -- dotnet test\n",
};
