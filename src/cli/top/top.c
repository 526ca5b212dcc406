#include "base/clock.h"
#include "cli/common/options.h"
#include "cli/report/report_forms.h"
#include "cli/top/top_forms.h"
#include "cli/top/top_terminal.h"

#include <stdlib.h>
#include <unistd.h>

#define LEAST_INTERVAL_NS (100 * NS_PER_MS)
#define LONGEST_INTERVAL_NS (24 * (3600 * NS_PER_SECOND))

enum {
    OPTION_INTERVAL = OPTION_FIRST_OWN,
    OPTION_DURATION,
    OPTION_GC
};

static bool present(struct watch *watch, bool json, struct error *error)
{
    if (json || !isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return top_stream(watch, json, error);
    if (terminal_open())
        return top_view(watch, error);
    const char *type = getenv("TERM");
    cli_warn("the terminal type '%s' is unknown here or cannot move its cursor, so plain tables "
             "follow.\nFor the live view, set TERM to a type such as xterm.",
             type ? type : "");
    return top_stream(watch, false, error);
}

static void name_next_command(const struct watch *watch)
{
    struct buffer command = {0};
    report_append_command(&(struct report){.recording = watch->folder.name}, "report", &command);
    options_append_selection(&command, &watch->request->selection);
    cli_warn("the recording is kept. Next: %s", buffer_text(&command));
    buffer_free(&command);
}

static int top(const struct watch_request *request, bool json)
{
    struct watch watch;
    struct error error;
    bool is_open = watch_open(&watch, request, &error);
    int code = is_open && present(&watch, json, &error) ? EXIT_DONE : cli_fail("%s", error.message);
    if (is_open && watch.state == ATTACHMENT_PROCESS_ENDED)
        cli_warn("process %d has ended.", (int)watch.target.pid);
    if (is_open && watch.state == ATTACHMENT_BROKEN)
        code = cli_fail("%s", watch.breakage.message);
    if (is_open && request->output)
        name_next_command(&watch);
    watch_close(&watch);
    return code;
}

static bool take_time(int option, const char *text, struct watch_request *request)
{
    if (option == OPTION_DURATION) {
        if (!options_duration("--duration", text, &request->duration_ns))
            return false;
        if (!request->duration_ns)
            (void)cli_fail("--duration must be more than 0. Without it, top runs until you quit.");
        return request->duration_ns != 0;
    }
    if (!options_duration("--interval", text, &request->interval_ns))
        return false;
    if (request->interval_ns >= LEAST_INTERVAL_NS && request->interval_ns <= LONGEST_INTERVAL_NS)
        return true;
    (void)cli_fail("--interval takes a time from 100ms to 24h, not '%s'.", text);
    return false;
}

static int top_main(int argc, char **argv)
{
    static const struct option options[] = {
        {"interval", required_argument, NULL, OPTION_INTERVAL},
        {"duration", required_argument, NULL, OPTION_DURATION},
        {"gc", no_argument, NULL, OPTION_GC},
        {"output", required_argument, NULL, 'o'},
        {"mine", required_argument, NULL, OPTION_MINE},
        {"json", no_argument, NULL, OPTION_JSON},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct watch_request request = {.interval_ns = NS_PER_SECOND};
    bool json = false;
    for (int option = 0; (option = getopt_long(argc, argv, ":ho:", options, NULL)) != -1;) {
        if (option == 'h')
            return command_help(&command_top);
        if (option == '?' || option == ':')
            return command_bad_option(&command_top, option, argv);
        if (option == OPTION_JSON)
            json = true;
        else if (option == OPTION_GC)
            request.forces_collections = true;
        else if (option == 'o')
            request.output = optarg;
        else if (option == OPTION_MINE ? !options_select(option, optarg, &request.selection)
                                       : !take_time(option, optarg, &request))
            return EXIT_TROUBLE;
    }
    if (optind == argc)
        return cli_fail("top needs a process, by its id or name. 'jitledger ps' lists them.");
    if (argc - optind > 1)
        return cli_fail("top watches one process, but '%s' follows '%s'.", argv[optind + 1],
                        argv[optind]);
    request.target = argv[optind];
    return top(&request, json);
}

const struct command command_top = {
    .name = "top",
    .summary = "Watch which lines of a running process generate code",
    .help = "Usage: jitledger top TARGET [OPTIONS]\n"
            "\n"
            "Shows a live table of the sites that generate code in a running process, with\n"
            "their rates and verdicts. TARGET is a pid or a name from 'jitledger ps'. When\n"
            "not on a terminal, it prints a table at every interval.\n"
            "\n"
            "Options:\n"
            "  --interval T     time between updates; 1s by default\n"
            "  --duration T     stop after that time\n"
            "  --gc             force full collections, which tell a leak from churn\n"
            "  -o DIR           keep the recording there, for 'report' and 'show'\n"
            "  --mine GLOB      count these assemblies as your own code; repeatable\n"
            "  --json           one JSON object at every interval\n"
            "\n"
            "Keys:\n"
            "  j k PgUp PgDn    move, as the arrows do\n"
            "  Enter            the site's finding, stack and IL; Esc goes back\n"
            "  s, r             sort by the next column; reverse the order\n"
            "  v n c t l        sort by verdict, name, compile rate, JIT time, live methods\n"
            "  /                filter; Esc clears it\n"
            "  Space            pause the table, but not the recording\n"
            "  g                force full collections now\n"
            "  q                quit\n"
            "\n"
            "Examples:\n"
            "  jitledger top Shop\n"
            "  jitledger top 4121 --gc -o rec\n"
            "  jitledger top Shop --interval 10s --json | jq .totals\n",
    .main = top_main,
};
