#include "agent/probes/probe_search.h"

#include "agent/runtime/inventory.h"
#include "agent/runtime/module_scope.h"
#include "metadata/names.h"
#include "metadata/near_names.h"

// One pass over a module's methods.
struct scan {
    struct module_scope scope;
    struct naming naming;
    struct buffer name, signature;
    uint32_t token, type;
};

static bool next_line(struct span *lines, struct span *line)
{
    while (lines->size) {
        const uint8_t *end = memchr(lines->data, '\n', lines->size);
        *line = (struct span){lines->data, end ? (size_t)(end - lines->data) : lines->size};
        size_t taken = line->size + (end != NULL);
        *lines = (struct span){lines->data + taken, lines->size - taken};
        if (line->size)
            return true;
    }
    return false;
}

bool probe_search_parse(struct probe_search *search, struct span lines, struct error *error)
{
    search->count = 0;
    for (struct span line; next_line(&lines, &line); search->count++) {
        if (search->count == PATTERNS_MAX)
            return error_set(error, "more than %d patterns were given. Join some with '*'.",
                             PATTERNS_MAX);
        if (!probe_pattern_parse(line, &search->patterns[search->count], error))
            return false;
    }
    return search->count || error_set(error, "no pattern was given.");
}

static void scan_open(struct scan *scan, const struct module *module)
{
    *scan = (struct scan){.token = token_of(TABLE_METHOD_DEF, 0)};
    scan->naming.scope = module_scope_open(&scan->scope, module, 0);
}

static void scan_close(struct scan *scan)
{
    module_scope_close(&scan->scope);
    buffer_free(&scan->name);
    buffer_free(&scan->signature);
}

// Moves to the next method, and finds its type.
static bool scan_next(struct scan *scan)
{
    const struct metadata_scope *scope = scan->naming.scope;
    struct span blob = {0};
    buffer_clear(&scan->name);
    return scope && scope->calls->member(scope, ++scan->token, &scan->name, &scan->type, &blob);
}

static void scan_name(struct scan *scan, bool with_signature)
{
    buffer_clear(&scan->name);
    buffer_clear(&scan->signature);
    (void)name_method(&scan->naming, scan->token, &scan->name,
                      with_signature ? &scan->signature : NULL);
}

// A bit for each of `candidates` that may match a method of the scan's type.
static uint32_t patterns_for_type(const struct probe_search *search, struct scan *scan,
                                  uint32_t candidates)
{
    // The type is what precedes the method's own name, which the scan holds just now.
    size_t own_size = scan->name.size;
    uint8_t storage[128];
    struct buffer own = buffer_in(storage, sizeof storage);
    buffer_append_text(&own, ".");
    buffer_append(&own, scan->name.data, own_size);
    scan_name(scan, false);
    struct span type = buffer_span(&scan->name);
    size_t end = type.size >= own.size && !own.failed ? type.size - own.size + 1 : 0;
    while (end && memcmp(type.data + end - 1, own.data, own.size) != 0)
        end--;
    buffer_free(&own);
    if (!end)
        return candidates;
    type.size = end - 1;
    for (size_t i = 0; i < search->count; i++)
        if (!probe_pattern_may_match_type(&search->patterns[i], type))
            candidates &= ~(UINT32_C(1) << i);
    return candidates;
}

static void report(struct probe_search *search, const struct module *module,
                   const struct scan *scan)
{
    search->found(search->context, module, scan->token, buffer_span(&scan->name),
                  buffer_span(&scan->signature));
}

static void search_by_name(struct probe_search *search, const struct module *module,
                           uint32_t candidates)
{
    struct scan scan;
    scan_open(&scan, module);
    uint32_t type = 0, of_type = 0;
    while (scan_next(&scan)) {
        if (scan.type != type)
            of_type = patterns_for_type(search, &scan, candidates);
        type = scan.type;
        if (!of_type)
            continue;
        scan_name(&scan, true);
        bool is_match = false;
        for (size_t i = 0; i < search->count; i++) {
            if (of_type >> i & 1 &&
                probe_pattern_matches(&search->patterns[i], buffer_span(&scan.name),
                                      buffer_span(&scan.signature)))
                is_match = search->has_matched[i] = true;
        }
        if (is_match)
            report(search, module, &scan);
    }
    scan_close(&scan);
}

// Any token is passed on, so that the runtime can say what is wrong with it.
static void search_by_token(struct probe_search *search, const struct module *module,
                            uint32_t token)
{
    struct scan scan;
    scan_open(&scan, module);
    scan.token = token - 1;
    if (token_table(token) == TABLE_METHOD_DEF && scan_next(&scan)) {
        scan_name(&scan, true);
    } else {
        buffer_clear(&scan.name);
        buffer_printf(&scan.name, "0x%08X", token);
    }
    scan.token = token;
    report(search, module, &scan);
    scan_close(&scan);
}

void probe_search_module(struct probe_search *search, const struct module *module)
{
    uint32_t candidates = 0;
    for (size_t i = 0; i < search->count; i++) {
        const struct probe_pattern *pattern = &search->patterns[i];
        if (!probe_pattern_matches_assembly(pattern, module_assembly_name(module)))
            continue;
        search->has_matched[i] |= pattern->token != 0;
        if (pattern->token)
            search_by_token(search, module, pattern->token);
        else
            candidates |= UINT32_C(1) << i;
    }
    if (candidates)
        search_by_name(search, module, candidates);
}

static void search_near(const struct probe_pattern *pattern, const struct module *module,
                        struct near_names *near)
{
    struct scan scan;
    scan_open(&scan, module);
    while (module->has_metadata && scan_next(&scan)) {
        scan_name(&scan, false);
        near_names_offer(near, pattern, buffer_span(&scan.name));
    }
    scan_close(&scan);
}

struct near_search {
    const struct probe_pattern *pattern;
    struct near_names near;
};

static bool offer_module(void *context, struct module *module)
{
    struct near_search *search = context;
    search_near(search->pattern, module, &search->near);
    return true;
}

void probe_search_list_unmatched(const struct probe_search *search, struct span lines,
                                 struct buffer *out)
{
    // Finding suggestions for one pattern takes a pass over every method of the process.
    enum {
        MOST_WITH_SUGGESTIONS = 3
    };
    struct span line;
    for (size_t i = 0, unmatched = 0; next_line(&lines, &line); i++) {
        if (search->has_matched[i])
            continue;
        struct near_search near = {.pattern = &search->patterns[i]};
        if (unmatched++ < MOST_WITH_SUGGESTIONS)
            (void)inventory_modules(offer_module, &near);
        buffer_append_span(out, line);
        for (size_t n = 0; n < near.near.count; n++)
            buffer_printf(out, "\t%s", near.near.names[n]);
        buffer_append_text(out, "\n");
    }
}
