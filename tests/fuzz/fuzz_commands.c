// A recording (see support/outline.h) through the commands that read one, as a user runs them.
// The input's hash picks the command line, so that a recording's mutations meet them all.
#include "base/hash.h"
#include "cli/common/command.h"
#include "support/fuzz.h"
#include "support/outline.h"

#include <getopt.h>
#include <stdio.h>

enum {
    MOST_WORDS = 8
};

// REC stands for the recording, and OUT for a path to write to.
static const struct {
    const struct command *command;
    const char *words[MOST_WORDS];
} LINES[] = {
    {&command_report, {"REC"}},
    {&command_report, {"REC", "--json"}},
    {&command_report, {"REC", "--since", "40ms", "--until", "1h"}},
    {&command_report, {"REC", "--html", "OUT", "--with-strings"}},
    {&command_methods, {"REC", "--stacks"}},
    {&command_methods, {"REC", "--json", "--stacks", "--sort", "time", "--limit", "9"}},
    {&command_show, {"REC", "*", "--full"}},
    {&command_show, {"REC", "*", "--json"}},
    {&command_show, {"REC", "lambda_methd"}},
    {&command_audit, {"REC", "--save-assemblies", "OUT"}},
    {&command_audit, {"REC", "--format", "sarif"}},
    {&command_audit, {"REC", "--json"}},
    {&command_audit, {"REC", "--learn", "-o", "OUT", "--allow-gaps", "all"}},
    {&command_diff, {"REC", "REC", "--budget", "compilations=+10%"}},
    {&command_diff, {"REC", "REC", "--format", "markdown"}},
    {&command_export, {"REC", "--format", "sqlite", "-o", "OUT", "--with-strings"}},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span input = {data, size};
    const char *recording = outline_unfold(input);
    size_t line = hash_bytes(input, 0) % COUNT_OF(LINES);
    const char *words[MOST_WORDS + 2] = {LINES[line].command->name};
    int count = 1;
    for (const char *const *word = LINES[line].words; *word; word++)
        words[count++] = strcmp(*word, "REC") == 0   ? recording
                         : strcmp(*word, "OUT") == 0 ? fuzz_path("out")
                                                     : *word;
    optind = 0;
    int code = LINES[line].command->main(count, (char **)words);
    REQUIRE(code >= EXIT_DONE && code <= EXIT_TROUBLE && fflush(stdout) == 0);
    return 0;
}
