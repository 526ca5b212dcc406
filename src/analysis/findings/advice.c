#include "analysis/findings/advice.h"

#include "analysis/common/text_file.h"
#include "base/glob.h"

enum {
    MOST_MIB = 1,
    MOST_MEGABYTES = 1000000
};

// The build makes this from advice.ini.
extern const unsigned char built_in_advice[];

struct entry {
    struct advice advice;
    size_t line;
    struct entry *next;
};

static struct arena arena;
static struct entry *entries;

static bool take_kinds(struct text_file *file, struct span list, struct advice *advice,
                       struct error *error)
{
    while (list.size) {
        struct span word = text_trim(span_take_until(&list, ','));
        enum finding_kind kind = 0;
        while (kind < FINDING_KINDS && !text_is_word(word, finding_words[kind]))
            kind++;
        if (kind == FINDING_KINDS)
            return text_file_fail(
                file, error,
                "'%.*s' is no kind of finding. Write leak, churn or both, with a comma between.",
                TEXT_QUOTE(word));
        advice->kinds |= KIND_BIT(kind);
    }
    return true;
}

static bool take_megabytes(struct text_file *file, struct span value, struct advice *advice,
                           struct error *error)
{
    uint64_t count = 0;
    size_t digits = 0;
    for (; digits < value.size && value.data[digits] >= '0' && value.data[digits] <= '9' &&
           count <= MOST_MEGABYTES;
         digits++)
        count = count * 10 + (uint64_t)(value.data[digits] - '0');
    advice->bytes_each = count * 1000000;
    return (digits == value.size && count <= MOST_MEGABYTES) ||
           text_file_fail(file, error, "'megabytes' takes a whole number, not '%.*s'.",
                          TEXT_QUOTE(value));
}

static bool append_text(struct span *text, struct span more, struct error *error)
{
    struct buffer joined = {0};
    buffer_append_span(&joined, *text);
    buffer_append_text(&joined, text->size ? " " : "");
    buffer_append_span(&joined, more);
    *text = joined.failed ? (struct span){0} : arena_copy(&arena, buffer_span(&joined));
    buffer_free(&joined);
    return text->data || error_out_of_memory(error);
}

static bool take_setting(struct text_file *file, struct span line, struct advice *advice,
                         struct error *error)
{
    struct span key = text_trim(span_take_until(&line, '='));
    struct span value = text_trim(line);
    if (!value.size)
        return text_file_fail(
            file, error,
            "'%.*s' has no value. Write KEY = VALUE; to go on with a text, repeat 'advice ='.",
            TEXT_QUOTE(key));
    if (text_is_word(key, "advice"))
        return append_text(&advice->text, value, error);
    value = text_without_comment(value);
    if (text_is_word(key, "kind"))
        return take_kinds(file, value, advice, error);
    if (text_is_word(key, "megabytes"))
        return take_megabytes(file, value, advice, error);
    struct span *glob = text_is_word(key, "call") ? &advice->call : &advice->library;
    if (glob == &advice->library && !text_is_word(key, "library"))
        return text_file_fail(
            file, error,
            "'%.*s' is no key. The keys are library, call, kind, megabytes and advice.",
            TEXT_QUOTE(key));
    if (glob->size)
        return text_file_fail(file, error,
                              "this entry has a '%.*s' already. Give each its own entry.",
                              TEXT_QUOTE(key));
    return append_text(glob, value, error);
}

static struct entry *begin_entry(struct text_file *file, struct span line, struct error *error)
{
    const uint8_t *end = memrchr(line.data, ']', line.size);
    if (line.data[0] != '[' || !end) {
        (void)text_file_fail(file, error, "an entry must start with a title, as in [Our mapper].");
        return NULL;
    }
    struct entry *entry = arena_allocate(&arena, sizeof *entry);
    if (!entry) {
        (void)error_out_of_memory(error);
        return NULL;
    }
    entry->line = file->line;
    struct span title = text_trim((struct span){line.data + 1, (size_t)(end - line.data) - 1});
    return append_text(&entry->advice.title, title, error) ? entry : NULL;
}

// Puts the file's entries, in their order, ahead of `*list`. After a failure the list is as it was.
static bool parse(struct text_file *file, struct entry **list, struct error *error)
{
    struct entry *first = NULL;
    struct entry *last = NULL;
    for (struct span line; text_file_next(file, &line);) {
        if (last && line.data[0] != '[') {
            if (!take_setting(file, line, &last->advice, error))
                return false;
            continue;
        }
        struct entry *entry = begin_entry(file, line, error);
        if (!entry)
            return false;
        *(last ? &last->next : &first) = entry;
        last = entry;
    }
    for (const struct entry *entry = first; entry; entry = entry->next) {
        file->line = entry->line;
        if (!entry->advice.library.size || !entry->advice.text.size)
            return text_file_fail(file, error, "this entry needs both 'library' and 'advice'.");
    }
    if (last) {
        last->next = *list;
        *list = first;
    }
    return true;
}

static void load_built_in(void)
{
    struct error error;
    struct text_file file = {.path = "advice.ini", .rest = span_of((const char *)built_in_advice)};
    if (!entries)
        (void)parse(&file, &entries, &error);
}

bool advice_load(const char *path, struct error *error)
{
    struct text_file file;
    load_built_in();
    bool is_loaded = text_file_open(&file, path, "advice file", MOST_MIB, error) &&
                     parse(&file, &entries, error);
    text_file_close(&file);
    return is_loaded;
}

const struct advice *advice_find(const struct origin *origin, enum finding_kind kind)
{
    load_built_in();
    for (const struct entry *entry = entries; entry; entry = entry->next) {
        const struct advice *advice = &entry->advice;
        if ((kind == FINDING_NONE || !advice->kinds || advice->kinds & KIND_BIT(kind)) &&
            glob_matches(advice->library, origin->generator_name, 0) &&
            (!advice->call.size || glob_matches(advice->call, origin->call, GLOB_DOTNET_NAME)))
            return advice;
    }
    return NULL;
}
