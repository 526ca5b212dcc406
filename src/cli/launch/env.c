#include "cli/common/agent_path.h"
#include "cli/common/command.h"
#include "cli/common/options.h"
#include "cli/common/output_folder.h"
#include "cli/common/program_file.h"
#include "cli/launch/launch_variables.h"

#include <getopt.h>
#include <jansson.h>
#include <stdio.h>
#include <strings.h>

struct format {
    const char *name;
    bool inherits;  // its variables are for a process that starts from this environment
    bool any_bytes; // else only UTF-8
    bool one_line;  // it has no way to write a line break
    void (*print)(const struct launch_variables *variables);
};

static void print_shell(const struct launch_variables *variables)
{
    for (size_t i = 0; i < variables->count; i++) {
        (void)printf("export %s='", variables->items[i].name);
        for (const char *c = variables->items[i].value; *c; c++)
            (void)(*c == '\'' ? fputs("'\\''", stdout) : putchar(*c));
        (void)puts("'");
    }
}

static void print_dockerfile(const struct launch_variables *variables)
{
    for (size_t i = 0; i < variables->count; i++) {
        (void)printf("ENV %s=\"", variables->items[i].name);
        for (const char *c = variables->items[i].value; *c; c++)
            (void)printf(strchr("\"\\$", *c) ? "\\%c" : "%c", *c);
        (void)puts("\"");
    }
}

// In Environment=, '%' starts a specifier and '$' means nothing.
static void print_systemd(const struct launch_variables *variables)
{
    for (size_t i = 0; i < variables->count; i++) {
        (void)printf("Environment=\"%s=", variables->items[i].name);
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
        (void)json_object_set_new(object, variables->items[i].name,
                                  json_string(variables->items[i].value));
    (void)json_dumpf(object, stdout, JSON_COMPACT);
    (void)putchar('\n');
    json_decref(object);
}

static const struct format formats[] = {
    {.name = "shell", .inherits = true, .any_bytes = true, .print = print_shell},
    {.name = "dockerfile", .one_line = true, .print = print_dockerfile},
    {.name = "systemd", .print = print_systemd},
    {.name = "json", .inherits = true, .print = print_json},
};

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
    if (!agent_path_find(agent, &error) ||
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
    char host[PATH_MAX];
    if (format->inherits && program_file_locate("dotnet", host) &&
        program_file_classify(host) == PROGRAM_MUSL)
        cli_warn("'%s' is built for musl (Alpine), and the agent needs glibc: its programs will "
                 "run, but not be recorded. Use a glibc build of .NET.",
                 host);
    return EXIT_DONE;
}

static int env_main(int argc, char **argv)
{
    static const struct option known[] = {
        {"output", required_argument, NULL, 'o'},
        {"format", required_argument, NULL, 'f'},
        {"json", no_argument, NULL, 'j'},
        LAUNCH_SWITCH_OPTIONS,
        LAUNCH_PROBE_OPTIONS,
        {"max-size", required_argument, NULL, 's'},
        {"beside-profiler", no_argument, NULL, 'b'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    const char *output = NULL;
    const char *format_name = NULL;
    bool json = false;
    struct probe_options probes = {0};
    struct launch_request request = {.probes = &probes};
    for (int option = 0; (option = getopt_long(argc, argv, ":o:h", known, NULL)) != -1;) {
        switch (option) {
        case 'o':
            output = optarg;
            break;
        case 'f':
            format_name = optarg;
            break;
        case 's':
            if (!options_max_size(optarg, &request.max_bytes))
                return EXIT_TROUBLE;
            break;
        case 'j':
            json = true;
            break;
        case 'b':
            request.beside_profiler = true;
            break;
        case 'h':
            return command_help(&command_env);
        default:
            if (is_probe_option(option) && !probe_options_take(&probes, option, optarg))
                return EXIT_TROUBLE;
            if (!is_probe_option(option) && !launch_switch_take(option, &request.switches))
                return command_bad_option(&command_env, option, argv);
        }
    }
    if (optind < argc)
        return cli_fail("env does not take '%s'. Name the folder with -o DIR; to run a command, "
                        "use 'jitledger run'.",
                        argv[optind]);
    if (!output)
        return cli_fail("env needs the folder to record into, as in 'jitledger env -o DIR'.");
    if (json && format_name)
        return cli_fail("--json and --format exclude each other. Give one of them.");
    if (!format_name)
        format_name = json ? "json" : "shell";
    const struct format *format = format_find(format_name);
    if (!format)
        return cli_fail("'%s' is not a format. Use shell, dockerfile or systemd.", format_name);
    if (format->one_line && probes.pattern_count > 1)
        return cli_fail(
            "the %s format can hold only one --probe. Cover the methods with one pattern.",
            format->name);
    return probe_options_check(&probes) ? print_variables(output, format, request) : EXIT_TROUBLE;
}

const struct command command_env = {
    .name = "env",
    .summary = "Print the variables that make a service record itself",
    .help = "Usage: jitledger env -o DIR [OPTIONS]\n"
            "\n"
            "Makes the recording DIR, unless it is one already, and prints the variables with\n"
            "which every .NET process adds itself to it. The service's user must be able to\n"
            "write to DIR and to read the agent.\n"
            "\n"
            "Options:\n"
            "  -o, --output DIR       a new or empty folder, or a recording\n"
            "      --format F         shell (default), dockerfile or systemd\n"
            "      --json             one object of names and values\n"
            "      --beside-profiler  the service has another profiler, which must "
            "stay\n" LAUNCH_SWITCH_HELP LAUNCH_PROBE_HELP MAX_SIZE_HELP "\n"
            "Examples:\n"
            "  (eval \"$(jitledger env -o rec)\"; dotnet App.dll); jitledger report rec\n"
            "  jitledger env -o /var/lib/shop/rec --format systemd\n"
            "  jitledger env -o /tmp/rec --format dockerfile >> Dockerfile\n",
    .main = env_main,
};
