// The `env` command: prints the variables that load the agent, for a shell, a Dockerfile or
// systemd.
#include "arch/arch.h"
#include "cli/common/agent_path.h"
#include "cli/common/command.h"
#include "cli/common/output_folder.h"
#include "cli/common/recording_options.h"
#include "cli/launch/launch_variables.h"

#include <jansson.h>
#include <stdio.h>
#include <strings.h>

struct format {
    const char *name;
    bool inherits;  // its variables are for a process that starts from this environment
    bool any_bytes; // it can hold text that is not UTF-8
    bool one_line;  // it has no way to write a line break
    void (*print)(const struct launch_variables *variables);
};

static void print_shell(const struct launch_variables *variables)
{
    for (size_t i = 0; i < variables->count; i++) {
        (void)printf("export %s='", variables->items[i].name.text);
        for (const char *c = variables->items[i].value; *c; c++)
            (void)(*c == '\'' ? fputs("'\\''", stdout) : putchar(*c));
        (void)puts("'");
    }
}

static void print_dockerfile(const struct launch_variables *variables)
{
    for (size_t i = 0; i < variables->count; i++) {
        (void)printf("ENV %s=\"", variables->items[i].name.text);
        for (const char *c = variables->items[i].value; *c; c++)
            (void)printf(strchr("\"\\$", *c) ? "\\%c" : "%c", *c);
        (void)puts("\"");
    }
}

// In systemd's Environment=, '%' starts a specifier and must be doubled, but '$' needs no escape.
static void print_systemd(const struct launch_variables *variables)
{
    for (size_t i = 0; i < variables->count; i++) {
        (void)printf("Environment=\"%s=", variables->items[i].name.text);
        for (const char *c = variables->items[i].value; *c; c++) {
            if (*c == '%')
                (void)fputs("%%", stdout);
            else if ((unsigned char)*c < ' ' || *c == '\x7f')
                (void)printf("\\x%02x", (unsigned)*c);
            else
                (void)printf(strchr("\"\\", *c) ? "\\%c" : "%c", *c);
        }
        (void)puts("\"");
    }
}

static void print_json(const struct launch_variables *variables)
{
    json_t *object = json_object();
    for (size_t i = 0; i < variables->count; i++)
        (void)json_object_set_new(object, variables->items[i].name.text,
                                  json_string(variables->items[i].value));
    (void)json_dumpf(object, stdout, JSON_COMPACT);
    (void)putchar('\n');
    json_decref(object);
}

// JSON comes last. It has an option of its own, so it is not offered as a value of --format.
static const struct format formats[] = {
    {.name = "shell", .inherits = true, .any_bytes = true, .print = print_shell},
    {.name = "dockerfile", .one_line = true, .print = print_dockerfile},
    {.name = "systemd", .print = print_systemd},
    {.name = "json", .inherits = true, .print = print_json},
};

static const char *offered_format(size_t index)
{
    return index < COUNT_OF(formats) - 1 ? formats[index].name : NULL;
}

static const struct format *format_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcasecmp(formats[i].name, name) == 0)
            return &formats[i];
    return NULL;
}

static bool is_utf8(const char *text)
{
    json_t *string = json_string(text);
    bool valid = string != NULL;
    json_decref(string);
    return valid;
}

static bool format_can_hold(const struct format *format, const struct launch_variables *variables,
                            struct error *error)
{
    for (size_t i = 0; i < variables->count; i++) {
        const char *value = variables->items[i].value;
        bool line_break = format->one_line && strpbrk(value, "\r\n");
        if (line_break || (!format->any_bytes && !is_utf8(value)))
            return error_set(error, "the %s format cannot hold '%s', which %s.\nUse another path.",
                             format->name, value, line_break ? "has a line break" : "is not UTF-8");
    }
    return true;
}

static int print_variables(const char *output, const struct format *format,
                           struct launch_request request)
{
    struct error error;
    struct output_folder folder;
    char agent[PATH_MAX];
    if (!agent_path_find(arch_machine(), agent, &error) ||
        !output_folder_claim(&folder, output, OUTPUT_FOLDER_SHARED, &error))
        return cli_fail("%s", error.message);
    request.agent = agent;
    request.directory = folder.path;
    request.inherits = format->inherits;

    struct launch_variables variables;
    bool printable = launch_variables_make(&variables, &request, &error) &&
                     format_can_hold(format, &variables, &error);
    if (printable)
        format->print(&variables);
    launch_variables_free(&variables);
    if (!printable) {
        (void)output_folder_discard(&folder);
        return cli_fail("%s", error.message);
    }
    const char *veto = format->inherits ? launch_variables_find_veto() : NULL;
    if (veto)
        cli_warn("%s=0 is set here, and turns profilers off. Start the program without it.", veto);
    return EXIT_DONE;
}

struct env_options {
    const char *output;
    const char *format;
    bool json;
    struct probe_options probes;
    struct launch_request launch;
};

static const struct option_row option_table[] = {
    {"--output", "DIR", 'o', TAKE_TEXT(struct env_options, output),
     .help = "a new or empty folder, or a recording"},
    {"--format", "F", TAKE_TEXT(struct env_options, format),
     .choices = CHOICES_FROM(offered_format), .help = "shell (default), dockerfile or systemd"},
    {"--json", TAKE_FLAG(struct env_options, json), .help = "one object of names and values"},
    {"--beside-profiler", TAKE_FLAG(struct env_options, launch.beside_profiler),
     .help = "the service has another profiler, which must stay"},
    LAUNCH_SWITCH_OPTIONS(struct env_options, launch.features),
    PROBE_PATTERN_OPTION(struct env_options, probes),
    PROBE_OPTIONS(struct env_options, probes),
    MAX_SIZE_OPTION(struct env_options, launch.max_bytes),
    {0},
};

static int env_main(struct invocation *call)
{
    struct env_options options = {
        .launch = {.features = DEFAULT_FEATURES, .probes = &options.probes}};
    if (!command_parse(call, &options))
        return call->exit_code;
    if (call->argument_count > 0)
        return cli_fail("env does not take '%s'. Name the folder with -o DIR; to run a command, "
                        "use 'jitledger run'.",
                        call->arguments[0]);
    if (!options.output)
        return cli_fail("env needs the folder to record into, as in 'jitledger env -o DIR'.");
    if (options.json && options.format)
        return cli_fail("--json and --format exclude each other. Give one of them.");
    if (!options.format)
        options.format = options.json ? "json" : "shell";
    const struct format *format = format_find(options.format);
    if (!format)
        return cli_fail("'%s' is not a format. Use shell, dockerfile or systemd.", options.format);
    if (format->one_line && options.probes.pattern_count > 1)
        return cli_fail(
            "the %s format can hold only one --probe. Cover the methods with one pattern.",
            format->name);
    if (!probe_options_check(&options.probes))
        return EXIT_TROUBLE;
    return print_variables(options.output, format, options.launch);
}

const struct command command_env = {
    .name = "env",
    .summary = "Print the variables that make a service record itself",
    .main = env_main,
    .options = option_table,
    .usage = "-o DIR [OPTIONS]",
    .description =
        "Makes the recording DIR, unless it is one already, and prints the variables with\n"
        "which every .NET process adds itself to it. The service's user must be able to\n"
        "write to DIR and to read the agent.\n",
    .layout = LAYOUT_WIDE,
    .examples = "  (eval \"$(jitledger env -o rec)\"; dotnet App.dll); jitledger report rec\n"
                "  jitledger env -o /var/lib/shop/rec --format systemd\n"
                "  jitledger env -o /tmp/rec --format dockerfile >> Dockerfile\n",
};
