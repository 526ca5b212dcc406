#include "analysis/audit/baseline_facts.h"
#include "base/buffer.h"
#include "os/atomic_file.h"

#include <errno.h>
#include <stdlib.h>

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

static bool save_text(struct span text, const char *path, struct error *error)
{
    if (text.size > (size_t)BASELINE_MAX_MIB << 20)
        return error_set(
            error,
            "the baseline would be larger than %d MiB, the limit. Learn one for each program.",
            BASELINE_MAX_MIB);
    int failure = atomic_file_save(path, 0666, text);
    if (failure == EISDIR || failure == ESPIPE)
        return error_set(
            error,
            "cannot write the baseline to %s: it is not a regular file. Give -o a file's name.",
            path);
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
