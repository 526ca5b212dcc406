#include "analysis/baseline_facts.h"
#include "base/buffer.h"
#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// Only printable ASCII stays, so that no name can pass for another in a review, or forge a line.
static void append_name(struct buffer *out, struct span name)
{
    for (size_t at = 0; at < name.size; at++) {
        uint8_t byte = name.data[at];
        bool starts_word = at == 0 || name.data[at - 1] == ' ';
        bool is_special = byte < ' ' || byte >= 0x7F || strchr(starts_word ? "%| #;" : "%|", byte);
        if (!is_special && (byte != ' ' || at + 1 < name.size))
            buffer_append_u8(out, byte);
        else
            buffer_printf(out, "%%%02X", byte);
    }
}

static void append_fact(struct buffer *out, const struct audit_fact *fact)
{
    buffer_printf(out, "%s%s ", fact->kind == FACT_GENERATES ? "\n" : "    ",
                  baseline_words[fact->kind]);
    if (fact->kind == FACT_GENERATES) {
        append_name(out, fact->site);
        buffer_append_text(out, " | ");
        append_name(out, fact->module);
        buffer_append_text(out, " | ");
        append_name(out, fact->generator);
    } else if (fact->kind == FACT_BYTES) {
        append_name(out, fact->sha256.size ? fact->sha256 : span_of(BASELINE_NO_HASH));
        buffer_append_u8(out, ' ');
    }
    append_name(out, fact->subject);
    buffer_append_u8(out, '\n');
}

static int compare(const void *a, const void *b)
{
    return baseline_compare(a, b);
}

static void append_baseline(struct buffer *out, const struct baseline *baseline)
{
    struct audit_fact *facts = calloc(baseline->facts.count + 1, sizeof *facts);
    if (!facts) {
        out->failed = true;
        return;
    }
    size_t count = 0;
    for (struct map_slot *slot = NULL; (slot = map_next(&baseline->facts, slot));)
        facts[count++] = *(const struct audit_fact *)slot->pointer;
    qsort(facts, count, sizeof *facts, compare);

    buffer_append_text(out, BASELINE_HEADER
                       " " BASELINE_VERSION "\n"
                       "# Run-time code that `jitledger audit --baseline` accepts.\n"
                       "# Each entry reads: site METHOD | MODULE | GENERATOR\n");
    for (size_t i = 0; i < count; i++)
        append_fact(out, &facts[i]);
    free(facts);
}

// These two return 0 or an errno.
static int write_whole(int descriptor, struct span text)
{
    for (size_t at = 0; at < text.size;) {
        ssize_t written = write(descriptor, text.data + at, text.size - at);
        if (written < 0 && errno != EINTR)
            return errno;
        at += written < 0 ? 0 : (size_t)written;
    }
    return fsync(descriptor) == 0 ? 0 : errno;
}

static int replace(const char *path, const struct stat *old, struct span text)
{
    char temporary[PATH_MAX];
    int size =
        snprintf(temporary, sizeof temporary, "%s.%" PRIx64 ".tmp", path, clock_ns(CLOCK_REALTIME));
    if (size < 0 || (size_t)size >= sizeof temporary)
        return ENAMETOOLONG;
    int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return errno;
    if (old) // some file systems have no modes
        (void)fchmod(descriptor, old->st_mode & 0777);
    int failure = write_whole(descriptor, text);
    if (close(descriptor) != 0 && !failure)
        failure = errno;
    if (!failure && rename(temporary, path) != 0)
        failure = errno;
    if (failure)
        (void)unlink(temporary);
    return failure;
}

static bool save_text(struct span text, const char *path, struct error *error)
{
    if (text.size > (size_t)BASELINE_MAX_MIB << 20)
        return error_set(
            error,
            "the baseline would be larger than %d MiB, the limit. Learn one for each program.",
            BASELINE_MAX_MIB);
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return error_set(
            error,
            "cannot write the baseline to %s: it is not a regular file. Give -o a file's name.",
            path);
    // A link stays a link.
    char real[PATH_MAX];
    int failure = exists && !realpath(path, real)
                      ? errno
                      : replace(exists ? real : path, exists ? &old : NULL, text);
    return !failure || error_set(error,
                                 "cannot write the baseline %s: %s. Choose a folder that exists, "
                                 "is writable and has room.",
                                 path, strerror(failure));
}

bool baseline_save(const struct baseline *baseline, const char *path, struct error *error)
{
    struct buffer text = {0};
    append_baseline(&text, baseline);
    bool ok = text.failed ? error_out_of_memory(error) : save_text(buffer_span(&text), path, error);
    buffer_free(&text);
    return ok;
}
