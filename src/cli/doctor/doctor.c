// The `doctor` command: runs the checks of a process or of the installation, and prints them.
#include "cli/common/command.h"
#include "cli/common/option_values.h"
#include "cli/common/screen.h"
#include "cli/common/text_width.h"
#include "cli/doctor/doctor_setup.h"
#include "diagnostics/runtime.h"
#include "diagnostics/runtime_socket.h"
#include "view/emit.h"

enum {
    STATUS_WIDTH = 9,
    NAME_WIDTH = 20,
    INDENT = STATUS_WIDTH + NAME_WIDTH
};

static const char *const status_names[] = {
    [CHECK_OK] = "ok", [CHECK_WARNING] = "warning", [CHECK_PROBLEM] = "problem"};

// This is the only check that contacts the process.
static void check_answer(const struct target *target, struct checks *checks)
{
    const char *name = "answer";
    struct runtime_socket found;
    runtime_socket_find(target, &found);
    if (found.state != RUNTIME_SOCKET_PRESENT)
        return;
    struct runtime_facts facts;
    struct error error;
    if (!runtime_describe(target, &facts, &error)) {
        checks_add_error(checks, name, &error);
    } else {
        checks_add(checks, name, CHECK_OK, "its runtime answers: %s on .NET %s",
                   facts.entry_assembly[0] ? facts.entry_assembly : "a native host", facts.version);
    }
}

static void check_target(const struct target *target, struct checks *checks)
{
    obstacles_survey(target, checks);
    if (!checks_first_problem(checks))
        check_answer(target, checks);
    obstacles_survey_launch(target, checks);
}

// On a terminal, breaks lines between words. The caller has already filled the first INDENT
// columns.
static void print_paragraph(struct screen *screen, const char *text)
{
    struct buffer safe = {0};
    text_append_safe(&safe, span_of(text));
    size_t column = INDENT;
    for (const char *next = buffer_text(&safe); *next;) {
        struct span word = {(const uint8_t *)next, strcspn(next, " ")};
        size_t width = text_width(word);
        if (screen->is_terminal && column > INDENT && column + 1 + width > screen->width) {
            buffer_printf(&screen->text, "\n%*s", INDENT, "");
            column = INDENT;
        } else if (column > INDENT) {
            buffer_append_u8(&screen->text, ' ');
            column++;
        }
        buffer_append_span(&screen->text, word);
        column += width;
        next += word.size + (next[word.size] == ' ');
    }
    buffer_append_u8(&screen->text, '\n');
    screen->text.failed |= safe.failed;
    buffer_free(&safe);
}

static void print_check(struct screen *screen, const struct check *check)
{
    static const enum style styles[] = {
        [CHECK_OK] = STYLE_FAINT, [CHECK_WARNING] = STYLE_STRONG, [CHECK_PROBLEM] = STYLE_ALARM};
    screen_style(screen, styles[check->status]);
    buffer_printf(&screen->text, "%-*s", STATUS_WIDTH, status_names[check->status]);
    screen_style(screen, STYLE_PLAIN);
    buffer_printf(&screen->text, "%-*s", NAME_WIDTH, check->name);
    print_paragraph(screen, check->cause);
    if (*check->remedy) {
        text_append_spaces(&screen->text, INDENT);
        print_paragraph(screen, check->remedy);
    }
}

// Prints the verdict, and then the checks from the gravest down.
static void print_text(struct screen *screen, const struct target *target,
                       const struct checks *checks)
{
    screen_style(screen, STYLE_STRONG);
    buffer_append_text(&screen->text, checks_first_problem(checks) ? "Something" : "Nothing");
    buffer_append_text(&screen->text, " stands in the way of ");
    if (target) {
        buffer_printf(&screen->text, "recording process %d (", target->pid);
        text_append_safe(&screen->text, span_of(target->name));
        buffer_append_text(&screen->text, ").");
    } else {
        buffer_append_text(&screen->text, "'jitledger run' here.");
    }
    screen_style(screen, STYLE_PLAIN);
    buffer_append_text(&screen->text, "\n\n");
    for (int status = CHECK_PROBLEM; status >= CHECK_OK; status--)
        for (size_t i = 0; i < checks->count; i++)
            if ((int)checks->items[i].status == status)
                print_check(screen, &checks->items[i]);
}

static void print_json(struct screen *screen, const struct checks *checks)
{
    emit_begin();
    json_t *items = json_array();
    for (size_t i = 0; i < checks->count; i++) {
        const struct check *check = &checks->items[i];
        json_t *item = json_object();
        emit_field(item, "name", emit_text(span_of(check->name)));
        emit_field(item, "status", emit_text(span_of(status_names[check->status])));
        emit_field(item, "cause", emit_text(span_of(check->cause)));
        emit_field(item, "remedy", emit_text_or_null(span_of(check->remedy)));
        emit_item(items, item);
    }
    json_t *object = json_object();
    emit_field(object, "ok", json_boolean(!checks_first_problem(checks)));
    emit_field(object, "checks", items);
    emit_line(&screen->text, object);
}

// With a NULL target, it checks the installation and the environment instead.
static int diagnose(const struct target *target, bool json)
{
    struct checks checks = {0};
    if (target)
        check_target(target, &checks);
    else
        doctor_check_setup(&checks);
    struct screen screen = screen_open(stdout);
    if (json)
        print_json(&screen, &checks);
    else
        print_text(&screen, target, &checks);
    if (!screen_close(&screen))
        return cli_fail("out of memory.");
    return checks_first_problem(&checks) ? EXIT_CHECK_FAILED : EXIT_DONE;
}

struct doctor_options {
    bool json;
};

static const struct option_row option_table[] = {
    {"--json", TAKE_FLAG(struct doctor_options, json), .help = "one object, with every check"},
    {0},
};

static int doctor_main(struct invocation *call)
{
    struct doctor_options options = {0};
    if (!command_parse(call, &options))
        return call->exit_code;
    if (call->argument_count == 0)
        return diagnose(NULL, options.json);
    if (call->argument_count > 1)
        return cli_fail("doctor takes one process, and '%s' is a second.", call->arguments[1]);
    struct target target;
    struct error error;
    int code = target_find(&target, call->arguments[0], &error) ? diagnose(&target, options.json)
                                                                : cli_fail("%s", error.message);
    target_close(&target);
    return code;
}

const struct command command_doctor = {
    .name = "doctor",
    .summary = "Say what would stop a recording, and how to mend it",
    .main = doctor_main,
    .options = option_table,
    .arguments = {CLI_ARGUMENT_PROCESS},
    .usage = "[TARGET] [--json]",
    .description =
        "Checks whether the process TARGET, a pid or a name, can be recorded. It loads\n"
        "nothing into it and changes nothing. Without TARGET, checks the installation and\n"
        "this environment for 'jitledger run'. Exits with 1 if something is in the way.\n",
    .layout = LAYOUT_WIDE,
    .examples = "  jitledger doctor\n"
                "  sudo jitledger doctor Shop\n",
};
