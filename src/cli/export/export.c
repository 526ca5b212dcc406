// The `export` command: checks that the options suit the format, opens the output, and runs the
// format's writer from src/export.
#include "analysis/common/progress.h"
#include "base/text.h"
#include "cli/common/destination.h"
#include "cli/common/long_reads.h"
#include "cli/common/options.h"
#include "export/formats.h"
#include "view/units.h"

#include <unistd.h>

enum {
    LABEL_MAX_BYTES = 256
};

struct request {
    const struct export_format *format;
    const char *path;
    bool has_weight;
    bool with_strings;
    struct export_job job;
};

static volatile sig_atomic_t asked_to_stop;

static void note_stop(UNUSED int number)
{
    asked_to_stop = 1;
}

static const char *format_name(size_t index)
{
    return index < EXPORT_FORMAT_COUNT ? export_formats[index]->name : NULL;
}

static bool take_format(const struct option_use *use)
{
    struct request *request = use->field;
    unsigned index = 0;
    if (!option_read_choice(use, use->text, &index))
        return false;
    request->format = export_formats[index];
    return true;
}

static const char *const weight_words[WEIGHT_KINDS] = {"count", "time", "bytes", "live-bytes",
                                                       "cpu"};

static bool take_weight(const struct option_use *use)
{
    struct request *request = use->field;
    request->has_weight = true;
    return option_read_choice(use, use->text, &request->job.weight);
}

static bool is_printable(struct span text)
{
    struct buffer safe = {0};
    text_append_safe(&safe, text);
    bool is_same = span_equals(buffer_span(&safe), text);
    buffer_free(&safe);
    return is_same;
}

static bool take_label(const struct option_use *use)
{
    struct export_job *job = &((struct request *)use->field)->job;
    const char *text = use->text;
    struct export_label label = {.value = span_of(text)};
    label.name = span_take_until(&label.value, '=');
    size_t name_size = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_");
    if (!name_size || text[name_size] != '=' || !label.value.size || !is_printable(label.value))
        return cli_refuse("--label takes NAME=VALUE, such as service=orders, not '%s'.\n"
                          "A name is made of a-z, 0-9 and _. A value is printable, and not empty.",
                          text);
    if (strlen(text) > LABEL_MAX_BYTES || job->label_count == EXPORT_MAX_LABELS)
        return cli_refuse("there can be %d labels of %d bytes each. Give fewer, or shorter ones.",
                          EXPORT_MAX_LABELS, LABEL_MAX_BYTES);
    for (size_t i = 0; i < job->label_count; i++)
        if (span_equals(job->labels[i].name, label.name))
            return cli_refuse("the label '%.*s' is given twice. Keep one.", (int)name_size, text);
    job->labels[job->label_count++] = label;
    return true;
}

static void append_formats(struct buffer *out)
{
    for (size_t i = 0; i < EXPORT_FORMAT_COUNT; i++)
        buffer_printf(out, "  %-16s %s\n", export_formats[i]->name, export_formats[i]->summary);
}

static void append_weight_help(struct buffer *out)
{
    export_formats_append_names(out, EXPORT_TAKES_WEIGHT);
    buffer_append_text(out, ": count (default), time, bytes, live-bytes or cpu");
}

static void append_label_help(struct buffer *out)
{
    export_formats_append_names(out, EXPORT_TAKES_LABELS);
    buffer_append_text(out, ": mark each row, as service=orders; repeatable");
}

static void append_follow_help(struct buffer *out)
{
    export_formats_append_names(out, EXPORT_CAN_FOLLOW);
    buffer_append_text(out, ": go on until interrupted, as the recording grows;\n"
                            "rows are added to FILE, and metrics replace it");
}

static const struct option_row option_table[] = {
    {"--format", "F", .take = take_format, .choices = CHOICES_FROM(format_name),
     .help = "one of the above"},
    {"--output", "FILE", 'o', TAKE_TEXT(struct request, path),
     .help = "where to write (default: standard output)"},
    SELECTION_OPTIONS(struct request, job.view.selection),
    PROCESS_OPTION(struct request, job.view.selection),
    {"--with-strings", TAKE_FLAG(struct request, with_strings),
     .help = "include string literals and regex patterns; they may be secret"},
    {"--weight", "W", .take = take_weight, .choices = CHOICES(weight_words), .help = "for ",
     .append_help = append_weight_help},
    {"--label", "K=V", .take = take_label, .help = "for ", .append_help = append_label_help},
    {"--follow", TAKE_FLAG(struct request, job.follow), .help = "for ",
     .append_help = append_follow_help},
    {0},
};

static int fail_without_format(void)
{
    struct buffer names = {0};
    export_formats_append_names(&names, 0);
    int code = cli_fail("--format is missing. It takes %s.", buffer_text(&names));
    buffer_free(&names);
    return code;
}

// Prints why it fails.
static bool check_options(const struct request *request)
{
    const struct export_job *job = &request->job;
    const struct {
        bool is_given;
        enum export_trait needs;
        const char *name, *aside;
    } options[] = {
        {request->has_weight, EXPORT_TAKES_WEIGHT, "--weight", "; the others hold every measure"},
        {job->label_count > 0, EXPORT_TAKES_LABELS, "--label", ""},
        {job->follow, EXPORT_CAN_FOLLOW, "--follow", ""},
    };
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (!options[i].is_given || request->format->traits & options[i].needs)
            continue;
        struct buffer names = {0};
        export_formats_append_names(&names, options[i].needs);
        (void)cli_fail("%s is only for --format %s%s. Leave it out.", options[i].name,
                       buffer_text(&names), options[i].aside);
        buffer_free(&names);
        return false;
    }
    return !(job->follow && job->view.selection.process_count) ||
           cli_refuse(
               "--follow takes every process as it starts. Leave out --process, or use --pid.");
}

static bool check_output(const struct request *request, const struct output *output,
                         struct error *error)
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
    for (const struct warning *warning = job->view.survey.warnings; warning;
         warning = warning->next)
        cli_warn("%s", warning->text);
    long_reads_note_dropped(&job->view.survey);
    if (!job->output->is_stream)
        cli_warn("wrote %s %s%s to %s.", units_count(job->rows).text, request->format->row_noun,
                 job->rows == 1 ? "" : "s", request->path);
    if (job->output->is_stream || !job->next_step.size)
        return;
    struct buffer command = {0};
    buffer_append_span(&command, buffer_span(&job->next_step));
    buffer_append_u8(&command, ' ');
    text_append_quoted(&command, span_of(request->path));
    cli_warn("to read it: %s", buffer_text(&command));
    buffer_free(&command);
}

static int export_recording(struct request *request, struct recording *recording)
{
    struct export_job *job = &request->job;
    job->view.recording = recording;
    job->view.audience = audience_of_shared(request->with_strings);
    job->stop = &asked_to_stop;
    bool appends = job->follow && !(request->format->traits & EXPORT_REPLACES);
    unsigned flags =
        (request->with_strings ? OUTPUT_PRIVATE : 0) | (appends ? OUTPUT_APPENDING : 0);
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
    bool is_whole = check_output(request, job->output, &error) &&
                    selection_narrow(&job->view.selection, recording, &error) &&
                    request->format->write(job, &error);
    bool done = destination_close(is_whole, &error);
    if (done)
        print_outcome(request);
    view_free(&job->view);
    buffer_free(&job->next_step);
    return done ? EXIT_DONE : EXIT_TROUBLE;
}

static int export_main(struct invocation *call)
{
    struct request request = {0};
    if (!command_parse(call, &request))
        return call->exit_code;
    bool joins = request.format && request.format->traits & EXPORT_JOINS_RECORDINGS;
    if (joins && call->argument_count > 1) {
        request.job.other_recordings = call->arguments + 1;
        request.job.other_count = call->argument_count - 1;
    }
    const char *path = request.job.other_count ? call->arguments[0] : options_recording(call);
    if (!path)
        return EXIT_TROUBLE;
    if (!request.format)
        return fail_without_format();
    if (!check_options(&request))
        return EXIT_TROUBLE;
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
    .main = export_main,
    .options = option_table,
    .arguments = {CLI_ARGUMENT_RECORDING},
    .usage = "REC --format F [-o FILE] [OPTIONS]",
    .description =
        "Writes the recording REC for another tool. FILE appears only when it is whole.\n"
        "A profile for crossgen2 can be made from several recordings.\n"
        "\n"
        "Formats:\n",
    .append_description = append_formats,
    .examples = "  jitledger export rec --format csv -o methods.csv\n"
                "  jitledger export rec --format pprof -o jit.pb.gz\n"
                "  jitledger export rec1 rec2 --format mibc -o start.mibc\n"
                "  jitledger export rec --format perfmap --pid 4242 -o /tmp/perf-4242.map\n",
};
