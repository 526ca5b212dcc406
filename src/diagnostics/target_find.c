// The part of target.h that turns what the user typed, a pid or a name, into a process.
#include "base/files.h"
#include "diagnostics/target.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>

enum {
    MOST_CANDIDATES_SHOWN = 10,
    MOST_COMMAND_SHOWN = 100
};

// A higher value wins: a name selects a process without a runtime only if it fits no .NET process.
enum match {
    MATCH_NONE,
    MATCH_NATIVE,
    MATCH_DOTNET
};

struct candidates {
    enum match match;
    size_t count;
    pid_t pid;
    struct buffer lines;
};

static bool is_number(const char *text)
{
    return *text && !text[strspn(text, "0123456789")];
}

static int compare_pids(const void *a, const void *b)
{
    return *(const pid_t *)a - *(const pid_t *)b;
}

bool target_list_pids(struct buffer *pids, struct error *error)
{
    if (!process_list_others(pids))
        return error_set(error, "cannot list /proc: %s.\nCheck that it is mounted.",
                         strerror(errno));
    if (pids->failed)
        return error_out_of_memory(error);
    if (pids->size)
        qsort(pids->data, pids->size / sizeof(pid_t), sizeof(pid_t), compare_pids);
    return true;
}

static enum match match_name(const struct target *target, const char *text)
{
    const char *program = buffer_next_text(&target->command, NULL);
    size_t length = strlen(target->name);
    if (!program || !length)
        return MATCH_NONE;
    bool fits = (strncasecmp(text, target->name, length) == 0 &&
                 (!text[length] || strcasecmp(text + length, ".dll") == 0)) ||
                strcmp(text, path_file_name(program)) == 0;
    if (!fits)
        return MATCH_NONE;
    if (target->is_dotnet)
        return MATCH_DOTNET;
    return strcmp(target->name, "jitledger") == 0 ? MATCH_NONE : MATCH_NATIVE;
}

static void consider(struct candidates *candidates, const struct target *target, enum match match)
{
    if (match == MATCH_NONE || match < candidates->match)
        return;
    if (match > candidates->match) {
        candidates->match = match;
        candidates->count = 0;
        buffer_clear(&candidates->lines);
    }
    candidates->pid = target->pid;
    if (++candidates->count > MOST_CANDIDATES_SHOWN)
        return;
    buffer_printf(&candidates->lines, "  %7d  ", target->pid);
    for (size_t i = 0; i + 1 < target->command.size && i < MOST_COMMAND_SHOWN; i++) {
        uint8_t byte = target->command.data[i];
        buffer_append_u8(&candidates->lines, byte && byte != '\n' ? byte : ' ');
    }
    buffer_append_u8(&candidates->lines, '\n');
}

static bool find_by_name(struct target *target, const char *text, struct error *error)
{
    struct buffer pids = {0};
    struct candidates candidates = {0};
    bool is_found = target_list_pids(&pids, error);
    for (size_t i = 0; is_found && i < pids.size / sizeof(pid_t); i++) {
        if (target_open(target, ((const pid_t *)pids.data)[i], error))
            consider(&candidates, target, match_name(target, text));
        target_close(target);
    }
    if (is_found && candidates.count == 0)
        is_found = error_set(
            error, "no process is named '%s'.\n'jitledger ps' lists the .NET processes.", text);
    else if (is_found && candidates.count > 1)
        is_found = error_set(error, "%zu processes are named '%s':\n%s%sName one by its pid.",
                             candidates.count, text, buffer_text(&candidates.lines),
                             candidates.count > MOST_CANDIDATES_SHOWN ? "  ...\n" : "");
    buffer_free(&candidates.lines);
    buffer_free(&pids);
    return is_found && target_open(target, candidates.pid, error);
}

bool target_find(struct target *target, const char *text, struct error *error)
{
    *target = (struct target){.process = -1, .root = -1};
    if (!is_number(text))
        return find_by_name(target, text, error);
    unsigned long long pid = strtoull(text, NULL, 10);
    if (pid > INT_MAX)
        return error_set(error, "there is no process %s.\n'jitledger ps' lists the .NET processes.",
                         text);
    return target_open(target, (pid_t)pid, error);
}
