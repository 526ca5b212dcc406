#include "cli/common/options.h"

#include "analysis/findings/advice.h"
#include "base/text.h"
#include "cli/common/quantity.h"

#include <inttypes.h>

static bool add_glob(const struct option_use *use, const char *example, const char **globs,
                     size_t *count)
{
    if (!*use->text)
        return cli_refuse("%s takes an assembly's name or a pattern, such as '%s'.",
                          use->option->name, example);
    if (*count == SELECTION_MAX_GLOBS)
        return cli_refuse("%s can be given %d times at most. Use a pattern, such as 'Shop.*'.",
                          use->option->name, SELECTION_MAX_GLOBS);
    globs[(*count)++] = use->text;
    return true;
}

static bool take_mine(const struct option_use *use)
{
    struct selection *selection = use->field;
    return add_glob(use, "Shop.*", selection->mine, &selection->mine_count);
}

static bool take_process(const struct option_use *use)
{
    struct selection *selection = use->field;
    return add_glob(use, "testhost", selection->processes, &selection->process_count);
}

bool option_take_advice(const struct option_use *use)
{
    struct error error;
    return advice_load(use->text, &error) || cli_refuse("%s", error.message);
}

static bool check_period(const struct selection *selection)
{
    return selection->until_ns > selection->since_ns ||
           cli_refuse("that selects no time: --until must be later than --since, and than 0.");
}

static bool take_since(const struct option_use *use)
{
    struct selection *selection = use->field;
    return option_read_duration(use, &selection->since_ns) &&
           (!selection->until_ns || check_period(selection));
}

static bool take_until(const struct option_use *use)
{
    struct selection *selection = use->field;
    return option_read_duration(use, &selection->until_ns) && check_period(selection);
}

const struct option_row selection_options[] = {
    {"--pid", "N", TAKE_NUMBER(struct selection, pid), .help = "only that process"},
    {"--since", "T", .take = take_since,
     .help = "only from that time on, such as 500ms, 2s, 1.5m or 1h"},
    {"--until", "T", .take = take_until,
     .help = "only before that time; both count from the start of the recording"},
    {"--mine", "GLOB", .take = take_mine,
     .help = "count these assemblies as your own code, where sites lie; repeatable"},
    {0},
};

const struct option_row mine_option[] = {
    {"--mine", "GLOB", .take = take_mine,
     .help = "count these assemblies as your own code; repeatable"},
    {0},
};

const struct option_row process_option[] = {
    {"--process", "GLOB", .take = take_process,
     .help = "only processes that started in such an assembly; repeatable"},
    {0},
};

static void append_duration(struct buffer *out, const char *option, uint64_t ns)
{
    buffer_printf(out, " %s ", option);
    quantity_append_duration(out, ns);
}

static void append_globs(struct buffer *out, const char *option, const char *const *globs,
                         size_t count)
{
    for (size_t i = 0; i < count; i++) {
        buffer_printf(out, " %s ", option);
        text_append_quoted(out, span_of(globs[i]));
    }
}

void options_append_selection(struct buffer *out, const struct selection *selection)
{
    if (selection->pid)
        buffer_printf(out, " --pid %" PRIu64, selection->pid);
    if (selection->since_ns)
        append_duration(out, "--since", selection->since_ns);
    if (selection->until_ns)
        append_duration(out, "--until", selection->until_ns);
    append_globs(out, "--process", selection->processes, selection->process_count);
    append_globs(out, "--mine", selection->mine, selection->mine_count);
}

const char *options_recording(const struct invocation *call)
{
    const char *name = call->command->name;
    if (call->argument_count == 1)
        return call->arguments[0];
    if (call->argument_count == 0)
        cli_warn("%s needs a recording: the folder that 'run' or 'env' wrote to.\n"
                 "For example: jitledger %s rec",
                 name, name);
    else
        cli_warn("%s reads one recording, but '%s' follows '%s'.\n"
                 "Put quotes around a pattern, or a path with spaces.",
                 name, call->arguments[1], call->arguments[0]);
    return NULL;
}
