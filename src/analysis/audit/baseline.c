#include "analysis/audit/baseline.h"

#include "analysis/common/text_file.h"
#include "os/atomic_file.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#define BASELINE_HEADER "jitledger-baseline"
#define BASELINE_VERSION "1"
#define BASELINE_NO_HASH "unknown"

enum {
    BASELINE_MAX_MIB = 64
};

// The word that starts the line of each kind of fact.
static const char *const baseline_words[FACT_KIND_COUNT] = {
    [FACT_GENERATES] = "site",
    [FACT_CALLS] = "calls",
    [FACT_BYTES] = "bytes",
    [FACT_NATIVE] = "native",
};

struct parser {
    struct text_file file;
    struct baseline *baseline;
    struct buffer method, module, generator, subject;
    bool has_site;
    struct error *error;
};

static bool is_all(struct span text, int (*test)(int))
{
    for (size_t i = 0; i < text.size; i++)
        if (!test(text.data[i]))
            return false;
    return text.size > 0;
}

static bool unescape_word(struct parser *parser, struct buffer *out, struct span word)
{
    for (size_t at = 0; at < word.size; at++) {
        uint8_t byte = word.data[at];
        if (byte == '%') {
            if (word.size - at < 3 || !is_all((struct span){word.data + at + 1, 2}, isxdigit))
                return text_file_fail(&parser->file, parser->error,
                                      "a %% in '%.*s' is not followed by two hexadecimal digits. "
                                      "Write %%25 for the sign itself.",
                                      TEXT_QUOTE(word));
            const char digits[] = {(char)word.data[at + 1], (char)word.data[at + 2], '\0'};
            byte = (uint8_t)strtoul(digits, NULL, 16);
            at += 2;
        }
        buffer_append_u8(out, byte);
    }
    return true;
}

// Replaces `out` with the unescaped name. A run of blanks in the text reads as one space.
static bool read_name(struct parser *parser, struct buffer *out, struct span text)
{
    buffer_clear(out);
    for (text = text_trim(text); text.size;) {
        if (!unescape_word(parser, out, text_take_word(&text)))
            return false;
        if (text.size)
            buffer_append_u8(out, ' ');
    }
    return !out->failed || error_out_of_memory(parser->error);
}

static bool read_site(struct parser *parser, struct span rest)
{
    struct span method = span_take_until(&rest, '|');
    struct span module = span_take_until(&rest, '|');
    if (!rest.data || memchr(rest.data, '|', rest.size))
        return text_file_fail(&parser->file, parser->error,
                              "a site has three parts. Write 'site METHOD | MODULE | GENERATOR'.");
    parser->has_site = true;
    return read_name(parser, &parser->method, method) &&
           read_name(parser, &parser->module, module) &&
           read_name(parser, &parser->generator, rest);
}

static bool read_subject(struct parser *parser, struct audit_fact *fact, struct span rest)
{
    if (!parser->has_site)
        return text_file_fail(&parser->file, parser->error,
                              "this line belongs to no site. Move it below its 'site' line.");
    if (fact->kind == FACT_BYTES) {
        struct span hash = text_take_word(&rest);
        if ((hash.size == 64 && is_all(hash, isxdigit)) || text_is_word(hash, HASH_THAT_VARIES))
            fact->sha256 = hash;
        else if (!text_is_word(hash, BASELINE_NO_HASH))
            return text_file_fail(&parser->file, parser->error,
                                  "'%.*s' is not a SHA-256. Write 'bytes', 64 hexadecimal digits, "
                                  "and the assembly's name.",
                                  TEXT_QUOTE(hash));
    }
    if (!read_name(parser, &parser->subject, rest))
        return false;
    fact->subject = buffer_span(&parser->subject);
    return true;
}

static bool read_fact(struct parser *parser, struct span line)
{
    struct span word = text_take_word(&line);
    struct audit_fact fact = {0};
    while (fact.kind < FACT_KIND_COUNT && !text_is_word(word, baseline_words[fact.kind]))
        fact.kind++;
    if (span_starts_with(word, "<<<<<<<"))
        return text_file_fail(
            &parser->file, parser->error,
            "a merge conflict starts here. Resolve it, or learn the baseline again.");
    if (fact.kind == FACT_KIND_COUNT)
        return text_file_fail(&parser->file, parser->error,
                              "unknown word '%.*s'. Start the line with site, calls, bytes or "
                              "native, or with # for a comment.",
                              TEXT_QUOTE(word));
    if (!(fact.kind == FACT_GENERATES ? read_site(parser, line)
                                      : read_subject(parser, &fact, line)))
        return false;
    fact.site = buffer_span(&parser->method);
    fact.module = buffer_span(&parser->module);
    fact.generator = buffer_span(&parser->generator);
    return baseline_add(parser->baseline, &fact) || error_out_of_memory(parser->error);
}

static bool read_version(struct parser *parser, struct span version)
{
    if (span_is(version, BASELINE_VERSION))
        return true;
    if (is_all(version, isdigit) && version.data[0] != '0')
        return text_file_fail(&parser->file, parser->error,
                              "the baseline has format version %.*s, and this jitledger reads only "
                              "version " BASELINE_VERSION
                              ". Upgrade jitledger, or learn the baseline again.",
                              TEXT_QUOTE(version));
    return text_file_fail(&parser->file, parser->error,
                          "'%.*s' is not a format version. Write '" BASELINE_HEADER
                          " " BASELINE_VERSION "'.",
                          TEXT_QUOTE(version));
}

static bool parse(struct parser *parser)
{
    bool has_header = false;
    struct span line;
    while (text_file_next(&parser->file, &line)) {
        line = text_without_comment(line);
        struct span rest = line;
        // The header may be repeated, so that baselines can be joined with cat.
        bool is_header = text_is_word(text_take_word(&rest), BASELINE_HEADER);
        has_header |= is_header;
        if (!has_header)
            break;
        if (!(is_header ? read_version(parser, rest) : read_fact(parser, line)))
            return false;
    }
    return has_header ||
           error_set(parser->error,
                     "%s is not a baseline: it does not start with '" BASELINE_HEADER
                     " " BASELINE_VERSION "'. Make one with 'jitledger audit REC --learn -o FILE'.",
                     parser->file.path);
}

struct baseline *baseline_load(const char *path, struct error *error)
{
    struct parser parser = {.baseline = baseline_new(), .error = error};
    if (!parser.baseline) {
        error_out_of_memory(error);
        return NULL;
    }
    bool ok =
        text_file_open(&parser.file, path, "baseline", BASELINE_MAX_MIB, error) && parse(&parser);
    text_file_close(&parser.file);
    buffer_free(&parser.method);
    buffer_free(&parser.module);
    buffer_free(&parser.generator);
    buffer_free(&parser.subject);
    if (ok)
        return parser.baseline;
    baseline_free(parser.baseline);
    return NULL;
}

// Escapes all but printable ASCII, and the characters that the format gives a meaning. So no name
// can look like another in a code review, or forge a line.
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
