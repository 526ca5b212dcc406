// The `top` command: attaches to a process, and shows its sites in a live view or as a stream.
#include "base/clock.h"
#include "cli/common/options.h"
#include "cli/report/report_forms.h"
#include "cli/top/top_forms.h"
#include "cli/top/top_terminal.h"

#include <stdlib.h>
#include <unistd.h>

#define LEAST_INTERVAL_NS (100 * NS_PER_MS)
#define LONGEST_INTERVAL_NS (24 * (3600 * NS_PER_SECOND))

struct top_options {
    struct watch_request watch;
    bool json;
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

static bool take_interval(const struct option_use *use)
{
    uint64_t *ns = &((struct top_options *)use->field)->watch.interval_ns;
    if (!option_read_duration(use, ns))
        return false;
    return (*ns >= LEAST_INTERVAL_NS && *ns <= LONGEST_INTERVAL_NS) ||
           cli_refuse("--interval takes a time from 100ms to 24h, not '%s'.", use->text);
}

static bool take_duration(const struct option_use *use)
{
    uint64_t *ns = &((struct top_options *)use->field)->watch.duration_ns;
    if (!option_read_duration(use, ns))
        return false;
    return *ns ||
           cli_refuse("--duration must be more than 0. Without it, top runs until you quit.");
}

static const struct option_row option_table[] = {
    {"--interval", "T", .take = take_interval, .help = "time between updates; 1s by default"},
    {"--duration", "T", .take = take_duration, .help = "stop after that time"},
    {"--gc", TAKE_FLAG(struct top_options, watch.forces_collections),
     .help = "force full collections, which tell a leak from churn"},
    {"--output", "DIR", 'o', TAKE_TEXT(struct top_options, watch.output),
     .listing = LISTED_BY_LETTER, .help = "keep the recording there, for 'report' and 'show'"},
    MINE_OPTION(struct top_options, watch.selection),
    {"--json", TAKE_FLAG(struct top_options, json), .help = "one JSON object at every interval"},
    {0},
};

static int top_main(struct invocation *call)
{
    struct top_options options = {.watch.interval_ns = NS_PER_SECOND};
    if (!command_parse(call, &options))
        return call->exit_code;
    if (call->argument_count == 0)
        return cli_fail("top needs a process, by its id or name. 'jitledger ps' lists them.");
    if (call->argument_count > 1)
        return cli_fail("top watches one process, but '%s' follows '%s'.", call->arguments[1],
                        call->arguments[0]);
    options.watch.target = call->arguments[0];
    return top(&options.watch, options.json);
}

const struct command command_top = {
    .name = "top",
    .summary = "Watch which lines of a running process generate code",
    .main = top_main,
    .options = option_table,
    .arguments = {CLI_ARGUMENT_PROCESS},
    .usage = "TARGET [OPTIONS]",
    .description = "Shows a live table of the sites that generate code in a running process, with\n"
                   "their rates and verdicts. TARGET is a pid or a name from 'jitledger ps'. When\n"
                   "not on a terminal, it prints a table at every interval.\n",
    .notes = "Keys:\n"
             "  j k PgUp PgDn    move, as the arrows do\n"
             "  Enter            the site's finding, stack and IL; Esc goes back\n"
             "  s, r             sort by the next column; reverse the order\n"
             "  v n c t l        sort by verdict, name, compile rate, JIT time, live methods\n"
             "  /                filter; Esc clears it\n"
             "  Space            pause the table, but not the recording\n"
             "  g                force full collections now\n"
             "  q                quit\n",
    .examples = "  jitledger top Shop\n"
                "  jitledger top 4121 --gc -o rec\n"
                "  jitledger top Shop --interval 10s --json | jq .totals\n",
};
