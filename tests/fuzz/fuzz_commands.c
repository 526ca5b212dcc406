// A recording (see support/outline.h) through the commands that read one, as a user runs them.
// The input's hash picks the command line, so that a recording's mutations meet them all.
#include "base/hash.h"
#include "cli/command_list.h"
#include "support/fuzz.h"
#include "support/outline.h"

#include <stdio.h>

enum {
    MOST_WORDS = 8
};

// REC stands for the recording, and OUT for a path to write to.
static const struct {
    const char *command;
    const char *words[MOST_WORDS];
} LINES[] = {
    {"report", {"REC"}},
    {"report", {"REC", "--json"}},
    {"report", {"REC", "--since", "40ms", "--until", "1h"}},
    {"report", {"REC", "--html", "OUT", "--with-strings"}},
    {"methods", {"REC", "--stacks"}},
    {"methods", {"REC", "--json", "--stacks", "--sort", "time", "--limit", "9"}},
    {"show", {"REC", "*", "--full"}},
    {"show", {"REC", "*", "--json"}},
    {"show", {"REC", "lambda_methd"}},
    {"audit", {"REC", "--save-assemblies", "OUT"}},
    {"audit", {"REC", "--format", "sarif"}},
    {"audit", {"REC", "--json"}},
    {"audit", {"REC", "--learn", "-o", "OUT", "--allow-gaps", "all"}},
    {"diff", {"REC", "REC", "--budget", "compilations=+10%"}},
    {"diff", {"REC", "REC", "--format", "markdown"}},
    {"export", {"REC", "--format", "sqlite", "-o", "OUT", "--with-strings"}},
    {"export", {"REC", "--format", "dll", "-o", "OUT", "--with-strings"}},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span input = {data, size};
    const char *recording = outline_unfold(input);
    size_t line = hash_bytes(input, 0) % COUNT_OF(LINES);
    const char *words[MOST_WORDS + 2] = {LINES[line].command};
    int count = 1;
    for (const char *const *word = LINES[line].words; *word; word++)
        words[count++] = strcmp(*word, "REC") == 0   ? recording
                         : strcmp(*word, "OUT") == 0 ? fuzz_path("out")
                                                     : *word;
    const struct command *command = command_find(command_list, words[0]);
    int code = command_list_run(command, count, (char **)words);
    REQUIRE(code >= EXIT_DONE && code <= EXIT_TROUBLE && fflush(stdout) == 0);
    return 0;
}
