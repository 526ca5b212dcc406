#include "cli/show/show_search.h"

#include "analysis/common/pattern.h"
#include "base/text.h"
#include "cli/common/options.h"
#include "cli/show/show_near_names.h"
#include "view/units.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

enum fit {
    FIT_NONE,
    FIT_PATTERN,
    FIT_LAST_PARTS, // "Cart.Add" for Shop.Cart.Add
    FIT_EXACT
};

struct search {
    const struct query *query;
    struct match *match;
    unsigned merit;
    uint64_t time_ns;
};

bool query_parse(const char *text, struct query *query, struct error *error)
{
    *query = (struct query){.kind = QUERY_NAME, .text = text};
    if (!*text)
        return error_set(error, "show needs an id, a name or an address, and this one is empty.");
    bool is_address = strncasecmp(text, "0x", 2) == 0;
    const char *digits = is_address ? text + 2 : text;
    if (!*digits || digits[strspn(digits, is_address ? "0123456789abcdefABCDEF" : "0123456789")])
        return true;
    errno = 0;
    query->kind = is_address ? QUERY_ADDRESS : QUERY_ID;
    query->number = strtoull(digits, NULL, is_address ? 16 : 10);
    return !errno ||
           error_set(error, "%s is too large for an %s.", text, is_address ? "address" : "id");
}

static enum fit fit_of_name(const char *typed, struct span name)
{
    if (span_is(name, typed))
        return FIT_EXACT;
    if (!pattern_matches(typed, name))
        return FIT_NONE;
    size_t size = strlen(typed);
    bool ends_alike = size <= name.size &&
                      strncasecmp((const char *)name.data + name.size - size, typed, size) == 0;
    return ends_alike && (size == name.size || name.data[name.size - size - 1] == '.')
               ? FIT_LAST_PARTS
               : FIT_PATTERN;
}

static enum fit fit_of(const struct query *query, const struct event *event)
{
    const struct record_compilation *compiled = &event->record->compilation;
    if (query->kind == QUERY_NAME)
        return fit_of_name(query->text, compiled->name);
    bool fits = query->kind == QUERY_ID
                    ? recording_id(event->process, compiled->id) == query->number
                    : query->number - compiled->address < compiled->code_bytes;
    return fits ? FIT_EXACT : FIT_NONE;
}

static enum reduction take(void *state, const struct event *event)
{
    struct search *search = state;
    struct match *match = search->match;
    const struct record_compilation *compiled = &event->record->compilation;
    enum fit fit = fit_of(search->query, event);
    if (fit == FIT_NONE)
        return REDUCE_MORE;
    match->recent[match->count++ % MOST_RECENT_MATCHES] =
        recording_id(event->process, compiled->id);

    unsigned merit = 2 * (unsigned)fit + !(compiled->flags & COMPILED_IN_VAIN);
    if (merit > search->merit || (merit == search->merit && event->time_ns >= search->time_ns)) {
        search->merit = merit;
        search->time_ns = event->time_ns;
        match->process = event->process;
        match->id = compiled->id;
        match->body = compiled->body;
        match->collectible_module = compiled->collectible_module;
    }
    return REDUCE_MORE;
}

static void append_methods_command(const struct recording *recording,
                                   const struct selection *selection, struct buffer *out)
{
    buffer_append_text(out, "jitledger methods ");
    text_append_quoted(out, span_of(recording->path));
    options_append_selection(out, selection);
}

static bool fail_unmatched(const struct query *query, const struct recording *recording,
                           const struct selection *selection, struct error *error)
{
    bool is_narrowed = selection->pid || selection->since_ns || selection->until_ns;
    static const char *const verbs[] = {
        [QUERY_ID] = "has the id",
        [QUERY_ADDRESS] = "has code at",
        [QUERY_NAME] = "has a name like",
    };
    struct buffer text = {0};
    buffer_printf(&text, "no %scompilation %s ", is_narrowed ? "selected " : "",
                  verbs[query->kind]);
    text_append_quoted(&text, span_of(query->text));
    buffer_append_text(&text, ".\n");
    if (query->kind == QUERY_NAME)
        near_names_describe(query->text, recording, selection, &text);
    if (query->kind != QUERY_ID)
        buffer_append_text(&text, "Only what the JIT compiled is recorded: not ReadyToRun or "
                                  "native code, nor a method that was inlined or never ran.\n");
    buffer_append_text(&text, "To list what there is: ");
    append_methods_command(recording, selection, &text);
    (void)(text.failed ? error_out_of_memory(error) : error_set(error, "%s", buffer_text(&text)));
    buffer_free(&text);
    return false;
}

bool query_search(const struct query *query, const struct recording *recording,
                  const struct selection *selection, struct match *match, struct survey *survey,
                  struct error *error)
{
    *match = (struct match){0};
    struct search search = {.query = query, .match = match};
    const struct reducer reducer = {
        .state = &search, .types = RECORDS_OF(RECORD_COMPILATION), .take = take};
    const struct pass pass = {
        .recording = recording, .selection = *selection, .reducers = &reducer, .reducer_count = 1};
    return pass_run(&pass, survey, error) && survey_check(survey, recording, selection, error) &&
           (match->count || fail_unmatched(query, recording, selection, error));
}

static void append_other_ids(const struct match *match, struct buffer *out)
{
    const char *separator = "";
    for (uint64_t back = 1; back <= match->count && back <= MOST_RECENT_MATCHES; back++) {
        uint64_t id = match->recent[(match->count - back) % MOST_RECENT_MATCHES];
        if (id == recording_id(match->process, match->id))
            continue;
        buffer_printf(out, "%s%" PRIu64, separator, id);
        separator = ", ";
    }
    if (match->count > MOST_RECENT_MATCHES)
        buffer_append_text(out, ", ...");
}

void match_describe_others(const struct match *match, const struct query *query,
                           const struct recording *recording, const struct selection *selection,
                           struct buffer *out)
{
    uint64_t others = match->count - 1;
    if (!others)
        return;
    buffer_printf(out, "%s other compilation%s ", units_count(others).text, units_plural(others));
    if (query->kind == QUERY_NAME) {
        buffer_printf(out, "match%s; this is the newest of the closest. To list them: ",
                      others == 1 ? "es" : "");
        append_methods_command(recording, selection, out);
        buffer_append_text(out, " --name ");
        text_append_quoted(out, span_of(query->text));
        return;
    }
    buffer_printf(out, "had code at this address (id%s ", units_plural(others));
    append_other_ids(match, out);
    buffer_append_text(out, "); this is the newest. Give an id, or choose with --until or --pid.");
}
