// The `import` command: reads a .nettrace file into a new recording.
#include "import/import.h"

#include "base/text.h"
#include "cli/common/options.h"
#include "cli/common/output_folder.h"
#include "view/units.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

struct request {
    const char *output;
    uint64_t pid;
};

static const struct option_row option_table[] = {
    {"--output", "DIR", 'o', TAKE_TEXT(struct request, output), .help = "a new or empty folder"},
    {"--pid", "PID", TAKE_NUMBER(struct request, pid),
     .help = "the process, if the trace holds several"},
    {0},
};

static void print_outcome(const struct import *import, const char *folder)
{
    for (const char *text = NULL; (text = buffer_next_text(&import->warnings, text));)
        cli_warn("%s", text);
    struct buffer name = {0};
    text_append_quoted(&name, span_of(folder));
    cli_warn("imported %s compilation%s. Next: jitledger report %s",
             units_count(import->compilations).text, import->compilations == 1 ? "" : "s",
             buffer_text(&name));
    buffer_free(&name);
}

static int import_file(struct import *import, const char *output)
{
    struct output_folder folder;
    struct error error;
    if (!import_open(import, &error) ||
        !output_folder_claim(&folder, output, OUTPUT_FOLDER_FRESH, &error))
        return cli_fail("%s", error.message);
    if (!import_write(import, folder.path, &error)) {
        (void)output_folder_discard(&folder);
        return cli_fail("%s", error.message);
    }
    print_outcome(import, folder.name);
    return EXIT_DONE;
}

static int import_main(struct invocation *call)
{
    struct request request = {0};
    if (!command_parse(call, &request))
        return call->exit_code;
    if (call->argument_count != 1)
        return cli_fail("import takes one file, as in 'jitledger import app.nettrace -o rec'.");
    struct import import = {.name = call->arguments[0], .overview.pid = request.pid};
    import.descriptor = open(import.name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (import.descriptor < 0)
        return cli_fail("cannot open %s: %s. Check its path.", import.name, strerror(errno));
    int code = import_file(&import, request.output);
    import_close(&import);
    (void)close(import.descriptor);
    return code;
}

const struct command command_import = {
    .name = "import",
    .summary = "Read a .nettrace file into a recording",
    .main = import_main,
    .options = option_table,
    .arguments = {CLI_ARGUMENT_FILE},
    .usage = "FILE [-o DIR] [--pid PID]",
    .description =
        "Reads a trace of dotnet-trace or dotnet-monitor, from any system. It holds no IL,\n"
        "and a site is where a method was first used. The trace needs this provider:\n"
        "\n"
        "  " IMPORT_PROVIDER "\n",
    .examples = "  jitledger import app.nettrace -o rec && jitledger report rec\n",
};
