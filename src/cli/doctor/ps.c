// The `ps` command: lists the .NET processes, and what would stop an attach to each.
#include "cli/common/command.h"
#include "cli/common/option_values.h"
#include "cli/common/screen.h"
#include "cli/common/text_width.h"
#include "cli/obstacles/obstacles_survey.h"
#include "diagnostics/proc.h"
#include "diagnostics/runtime.h"
#include "os/own_executable.h"
#include "view/emit.h"

#include <pwd.h>
#include <unistd.h>

enum {
    PID_WIDTH = 7,
    NAME_WIDTH = 18,
    USER_WIDTH = 9,
    RUNTIME_WIDTH = 8,
    AGENT_WIDTH = 9,
    ATTACH_WIDTH = 6,
    PLATFORM_WIDTH = 11,
    LEAST_WIDTH_FOR_PLATFORM = 100,
    GAP = 1,
    FIXED_WIDTH =
        PID_WIDTH + NAME_WIDTH + USER_WIDTH + RUNTIME_WIDTH + AGENT_WIDTH + ATTACH_WIDTH + 6 * GAP
};

struct row {
    pid_t pid;
    const char *name;
    char user[64];
    struct runtime_facts runtime;
    struct platform platform;
    struct buffer command;
    const char *agent;  // "" if none is loaded
    const char *reason; // "" if it can be attached
};

static void append_cell(struct screen *screen, const char *text, size_t width)
{
    size_t start = screen->text.size;
    screen_name(screen, span_of(*text ? text : "-"), width);
    if (screen->text.failed)
        return;
    size_t taken = text_width((struct span){screen->text.data + start, screen->text.size - start});
    text_append_spaces(&screen->text, width + GAP - taken);
}

static size_t platform_room(const struct screen *screen)
{
    return screen->width >= LEAST_WIDTH_FOR_PLATFORM ? PLATFORM_WIDTH + GAP : 0;
}

static void print_heading(struct screen *screen)
{
    screen_style(screen, STYLE_STRONG);
    buffer_printf(&screen->text, "%*s %-*s %-*s %-*s %-*s %-*s ", PID_WIDTH, "PID", NAME_WIDTH,
                  "NAME", USER_WIDTH, "USER", RUNTIME_WIDTH, ".NET", AGENT_WIDTH, "AGENT",
                  ATTACH_WIDTH, "ATTACH");
    if (platform_room(screen))
        append_cell(screen, "PLATFORM", PLATFORM_WIDTH);
    buffer_append_text(&screen->text, "COMMAND");
    screen_style(screen, STYLE_PLAIN);
    buffer_append_u8(&screen->text, '\n');
}

static void print_text(struct screen *screen, const struct row *row)
{
    buffer_printf(&screen->text, "%*d ", PID_WIDTH, row->pid);
    append_cell(screen, row->name, NAME_WIDTH);
    append_cell(screen, row->user, USER_WIDTH);
    append_cell(screen, row->runtime.version, RUNTIME_WIDTH);
    append_cell(screen, row->agent, AGENT_WIDTH);
    append_cell(screen, *row->reason ? "no" : "yes", ATTACH_WIDTH);
    char platform[64] = "";
    if (*row->platform.libc)
        (void)snprintf(platform, sizeof platform, "%s-%s", row->platform.libc,
                       row->platform.architecture);
    if (platform_room(screen))
        append_cell(screen, platform, PLATFORM_WIDTH);
    screen_name(screen, buffer_span(&row->command),
                screen->is_terminal ? screen->width - FIXED_WIDTH - platform_room(screen)
                                    : SIZE_MAX);
    buffer_append_u8(&screen->text, '\n');
    if (!*row->reason)
        return;
    text_append_spaces(&screen->text, PID_WIDTH + GAP);
    screen_style(screen, STYLE_FAINT);
    text_append_safe(&screen->text, span_of(row->reason));
    screen_style(screen, STYLE_PLAIN);
    buffer_append_u8(&screen->text, '\n');
}

static void print_json(struct screen *screen, const struct row *row)
{
    emit_begin();
    json_t *object = json_object();
    emit_field(object, "pid", emit_number((uint64_t)row->pid));
    emit_field(object, "name", emit_text(span_of(row->name)));
    emit_field(object, "user", emit_text(span_of(row->user)));
    emit_field(object, "runtime", emit_text_or_null(span_of(row->runtime.version)));
    emit_field(object, "libc", emit_text_or_null(span_of(row->platform.libc)));
    emit_field(object, "architecture", emit_text_or_null(span_of(row->platform.architecture)));
    emit_field(object, "command", emit_text(buffer_span(&row->command)));
    emit_field(object, "agent", emit_text_or_null(span_of(row->agent)));
    emit_field(object, "attachable", json_boolean(!*row->reason));
    emit_field(object, "reason", emit_text_or_null(span_of(row->reason)));
    emit_line(&screen->text, object);
}

// getpwuid would load the system's name services, which a static program cannot do safely.
static void name_user(uid_t uid, char *name, size_t size)
{
    (void)snprintf(name, size, "%u", uid);
    FILE *users = fopen("/etc/passwd", "re");
    if (!users)
        return;
    const struct passwd *user = fgetpwent(users);
    while (user && user->pw_uid != uid)
        user = fgetpwent(users);
    if (user)
        (void)snprintf(name, size, "%s", user->pw_name);
    (void)fclose(users);
}

// Returns whether the process can be attached.
static bool print_process(struct screen *screen, const struct target *target, bool json)
{
    static const char *const presences[] = {
        [PRESENCE_NONE] = "", [PRESENCE_IDLE] = "idle", [PRESENCE_RECORDING] = "recording"};
    struct checks checks = {0};
    obstacles_survey(target, &checks);
    const struct check *problem = checks_first_problem(&checks);
    struct row row = {.pid = target->pid,
                      .name = target->name,
                      .platform = obstacles_platform(target),
                      .agent = presences[obstacles_find_agent(target)],
                      .reason = problem ? problem->cause : ""};
    name_user(target->uid, row.user, sizeof row.user);
    (void)runtime_read_version(target, &row.runtime);
    for (const char *word = NULL; (word = proc_next_text(&target->command, word));)
        buffer_printf(&row.command, "%s%s", row.command.size ? " " : "", word);

    (json ? print_json : print_text)(screen, &row);
    screen->text.failed |= row.command.failed;
    buffer_free(&row.command);
    return !problem;
}

static int list_processes(bool json)
{
    struct buffer pids = {0};
    struct error error;
    if (!target_list_pids(&pids, &error)) {
        buffer_free(&pids);
        return cli_fail("%s", error.message);
    }
    struct screen screen = screen_open(stdout);
    size_t listed = 0, attachable = 0;
    for (size_t i = 0; i < pids.size / sizeof(pid_t); i++) {
        struct target target;
        if (target_open(&target, ((const pid_t *)pids.data)[i], &error) && target.is_dotnet) {
            if (listed++ == 0 && !json)
                print_heading(&screen);
            attachable += print_process(&screen, &target, json);
        }
        target_close(&target);
    }
    buffer_free(&pids);
    if (!json && attachable < listed)
        buffer_append_text(&screen.text, "\n'jitledger doctor PID' gives the remedy.\n");
    if (!json && !listed)
        buffer_append_text(&screen.text,
                           "No .NET process is in sight. From a container, only those that share "
                           "its pid namespace are.\n");
    return screen_close(&screen) ? EXIT_DONE : cli_fail("out of memory.");
}

struct ps_options {
    bool json;
};

static const struct option_row option_table[] = {
    {"--json", TAKE_FLAG(struct ps_options, json), .help = "one object per line"},
    {0},
};

static int ps_main(struct invocation *call)
{
    struct ps_options options = {0};
    if (!command_parse(call, &options))
        return call->exit_code;
    if (call->argument_count > 0)
        return cli_fail("ps does not take '%s'. For one process, use 'jitledger doctor TARGET'.",
                        call->arguments[0]);
    return list_processes(options.json);
}

const struct command command_ps = {
    .name = "ps",
    .summary = "List the .NET processes, and whether each can be attached",
    .main = ps_main,
    .options = option_table,
    .usage = "[--json]",
    .description =
        "Lists the .NET processes that are in sight, those in containers too, with their\n"
        "runtime, the state of the agent, and what would stop an attach. It only "
        "reads\n" PROCESS_FILE_SYSTEM " and the file system: no process is contacted.\n",
    .layout = LAYOUT_WIDE,
    .examples = "  sudo jitledger ps\n"
                "  jitledger ps --json | jq 'select(.attachable).pid'\n",
};
