#include "export/export.h"

#include "analysis/common/progress.h"
#include "base/text.h"
#include "cli/common/destination.h"
#include "cli/common/long_reads.h"
#include "cli/common/options.h"
#include "view/units.h"

#include <unistd.h>

enum {
    OPTION_FORMAT = OPTION_FIRST_OWN,
    OPTION_WITH_STRINGS,
    OPTION_WEIGHT,
    OPTION_LABEL,
    OPTION_FOLLOW,
    LABEL_MAX_BYTES = 256
};

static const struct export_format *const formats[] = {
    &export_jsonl,  &export_csv,    &export_sqlite,  &export_pprof,
    &export_folded, &export_chrome, &export_perfmap, &export_clickhouse,
};

struct request {
    const struct export_format *format;
    const char *path;
    bool has_weight;
    struct export_job job;
};

static volatile sig_atomic_t asked_to_stop;

static void note_stop(UNUSED int number)
{
    asked_to_stop = 1;
}

static bool choose_format(struct request *request)
{
    const char *names[COUNT_OF(formats)];
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        names[i] = formats[i]->name;
    size_t index = 0;
    bool known = options_choice("--format", optarg, names, COUNT_OF(names), &index);
    request->format = formats[index];
    return known;
}

static bool choose_weight(struct request *request)
{
    static const char *const words[WEIGHT_KINDS] = {"count", "time", "bytes", "live-bytes"};
    size_t index = 0;
    bool known = options_choice("--weight", optarg, words, WEIGHT_KINDS, &index);
    request->job.weight = (enum export_weight)index;
    request->has_weight = true;
    return known;
}

static bool is_plain(struct span text)
{
    struct buffer safe = {0};
    text_append_safe(&safe, text);
    bool is_same = span_equals(buffer_span(&safe), text);
    buffer_free(&safe);
    return is_same;
}

static bool add_label(struct export_job *job, const char *text)
{
    struct export_label label = {.value = span_of(text)};
    label.name = span_take_until(&label.value, '=');
    size_t name_size = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_");
    if (!name_size || text[name_size] != '=' || !label.value.size || !is_plain(label.value))
        return !cli_fail("--label takes NAME=VALUE, such as service=orders, not '%s'.\n"
                         "A name is made of a-z, 0-9 and _. A value is printable, and not empty.",
                         text);
    if (strlen(text) > LABEL_MAX_BYTES || job->label_count == EXPORT_MAX_LABELS)
        return !cli_fail("there can be %d labels of %d bytes each. Give fewer, or shorter ones.",
                         EXPORT_MAX_LABELS, LABEL_MAX_BYTES);
    for (size_t i = 0; i < job->label_count; i++)
        if (span_equals(job->labels[i].name, label.name))
            return !cli_fail("the label '%.*s' is given twice. Keep one.", (int)name_size, text);
    job->labels[job->label_count++] = label;
    return true;
}

static bool take_option(int option, struct request *request)
{
    switch (option) {
    case 'o':
        request->path = optarg;
        return true;
    case OPTION_FORMAT:
        return choose_format(request);
    case OPTION_WITH_STRINGS:
        request->job.with_strings = true;
        return true;
    case OPTION_WEIGHT:
        return choose_weight(request);
    case OPTION_LABEL:
        return add_label(&request->job, optarg);
    case OPTION_FOLLOW:
        request->job.follow = true;
        return true;
    default:
        return options_select(option, optarg, &request->job.selection);
    }
}

// Says what is wrong with the options as a whole, or gives NULL.
static const char *find_misfit(const struct request *request)
{
    if (!request->format)
        return "--format is missing. It takes jsonl, csv, sqlite, pprof, folded, chrome, perfmap "
               "or clickhouse.";
    unsigned traits = request->format->traits;
    if (request->has_weight && !(traits & EXPORT_TAKES_WEIGHT))
        return "--weight is only for --format folded; the others hold every measure. Leave it out.";
    if (request->job.label_count && !(traits & EXPORT_TAKES_LABELS))
        return "--label is only for --format clickhouse. Leave it out.";
    if (request->job.follow && !(traits & EXPORT_CAN_FOLLOW))
        return "--follow is only for --format clickhouse. Leave it out.";
    if (request->job.follow && request->job.selection.process_count)
        return "--follow takes every process as it starts. Leave out --process, or use --pid.";
    return NULL;
}

static bool suits(const struct request *request, const struct output *output, struct error *error)
{
    const struct export_format *format = request->format;
    if (output->is_stream && format->traits & EXPORT_NEEDS_FILE)
        return error_set(error, "%s cannot be written to a stream. Give -o a file's name.",
                         format->name);
    if (format->traits & EXPORT_IS_BINARY && isatty(output->file.descriptor))
        return error_set(error, "%s is not text, so it is not printed. Give -o a file's name.",
                         format->name);
    return true;
}

static void print_outcome(const struct request *request)
{
    const struct export_job *job = &request->job;
    for (const struct warning *warning = job->survey.warnings; warning; warning = warning->next)
        cli_warn("%s", warning->text);
    long_reads_note_dropped(&job->survey);
    if (!job->output->is_stream)
        cli_warn("wrote %s %s%s to %s.", units_count(job->rows).text, request->format->row_noun,
                 job->rows == 1 ? "" : "s", request->path);
}

static int export_recording(struct request *request, struct recording *recording)
{
    struct export_job *job = &request->job;
    job->recording = recording;
    job->stop = &asked_to_stop;
    unsigned flags =
        (job->with_strings ? OUTPUT_PRIVATE : 0) | (job->follow ? OUTPUT_APPENDING : 0);
    job->output = destination_open(request->path, recording->path, flags);
    if (!job->output)
        return EXIT_TROUBLE;
    if (job->follow) {
        (void)signal(SIGINT, note_stop);
        (void)signal(SIGTERM, note_stop);
        (void)signal(SIGPIPE, SIG_IGN);
    } else if (!isatty(job->output->file.descriptor)) {
        long_reads_show_progress();
    }
    struct error error;
    bool is_whole = suits(request, job->output, &error) &&
                    selection_narrow(&job->selection, recording, &error) &&
                    request->format->write(job, &error);
    bool done = destination_close(is_whole, &error);
    if (done)
        print_outcome(request);
    survey_free(&job->survey);
    lifetimes_free(&job->lifetimes);
    return done ? EXIT_DONE : EXIT_TROUBLE;
}

static int export_main(int argc, char **argv)
{
    static const struct option options[] = {
        {"format", required_argument, NULL, OPTION_FORMAT},
        {"output", required_argument, NULL, 'o'},
        SELECTION_OPTIONS,
        PROCESS_OPTION,
        {"with-strings", no_argument, NULL, OPTION_WITH_STRINGS},
        {"weight", required_argument, NULL, OPTION_WEIGHT},
        {"label", required_argument, NULL, OPTION_LABEL},
        {"follow", no_argument, NULL, OPTION_FOLLOW},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct request request = {0};
    for (int option = 0; (option = getopt_long(argc, argv, ":ho:", options, NULL)) != -1;) {
        if (option == 'h')
            return command_help(&command_export);
        if (option == '?' || option == ':')
            return command_bad_option(&command_export, option, argv);
        if (!take_option(option, &request))
            return EXIT_TROUBLE;
    }
    const char *path = options_recording(&command_export, argc, argv);
    if (!path)
        return EXIT_TROUBLE;
    const char *misfit = find_misfit(&request);
    if (misfit)
        return cli_fail("%s", misfit);
    struct recording recording;
    struct error error;
    if (!recording_open(&recording, path, &error))
        return cli_fail("%s", error.message);
    int code = export_recording(&request, &recording);
    recording_close(&recording);
    return code;
}

const struct command command_export = {
    .name = "export",
    .summary = "Write a recording in a format that other tools read",
    .help =
        "Usage: jitledger export REC --format F [-o FILE] [OPTIONS]\n"
        "\n"
        "Writes the recording REC for another tool. FILE appears only when it is whole.\n"
        "\n"
        "Formats:\n"
        "  jsonl            one JSON object for each compilation\n"
        "  csv              the same rows, safe to open in a spreadsheet\n"
        "  sqlite           a database of compilations, stacks and processes\n"
        "  pprof            a profile by creator stack, for 'go tool pprof'\n"
        "  folded           folded creator stacks, for flame graph tools\n"
        "  chrome           trace events, for Perfetto and speedscope\n"
        "  perfmap          symbols for Linux perf, with generated methods named by site\n"
        "  clickhouse       rows for a fleet's table\n"
        "\n"
        "Options:\n"
        "  --format F       one of the above\n"
        "  -o, --output FILE\n"
        "                   where to write (default: standard output)\n" SELECTION_HELP PROCESS_HELP
        "  --with-strings   include string literals and regex patterns; they may be secret\n"
        "  --weight W       for folded: count (default), time, bytes or live-bytes\n"
        "  --label K=V      for clickhouse: mark each row, as service=orders; repeatable\n"
        "  --follow         for clickhouse: go on as the recording grows, until interrupted;\n"
        "                   rows are then added to the end of FILE\n"
        "\n"
        "Examples:\n"
        "  jitledger export rec --format csv -o methods.csv\n"
        "  jitledger export rec --format pprof -o jit.pb.gz\n"
        "  jitledger export rec --format perfmap --pid 4242 -o /tmp/perf-4242.map\n",
    .main = export_main,
};
