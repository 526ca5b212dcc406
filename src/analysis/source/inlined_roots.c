#include "analysis/source/inlined_roots.h"

#include "analysis/source/likeness.h"

#include <limits.h>

enum {
    MOST_ROOTS_COMPARED = 1024
};

struct root {
    struct graph_method *method;
    size_t start;
    struct likeness likeness;
    int fit;
};

static void add_root(struct call_search *search, struct buffer *roots, struct graph_method *method)
{
    if (method && method->assembly->is_mine &&
        call_search_may_inline(search->graph, method, true) &&
        !mentions_call(search->goal.mentions, method))
        buffer_append(roots,
                      &(struct root){method, .start = call_search_start_at(search, method, true)},
                      sizeof(struct root));
}

static void add_offered_roots(struct call_search *search, struct buffer *roots)
{
    struct call_graph *graph = search->graph;
    struct reader reader = reader_of(search->goal.mentions);
    for (struct mention mention; mention_next(&reader, &mention);)
        if (mention.kind == MENTION_OFFERED)
            add_root(search, roots,
                     call_graph_method(graph, assembly_of_mention(&graph->files, mention.assembly),
                                       mention.token));
}

// Whether an earlier root calls this one, and so has its paths too.
static bool is_within_earlier(const struct root *roots, size_t index)
{
    for (size_t i = 0; i < index; i++)
        for (size_t j = 0; j < roots[i].method->call_count; j++)
            if (roots[i].method->calls[j].target == roots[index].method)
                return true;
    return false;
}

// A method is ruled out first by calls of its own that left no trace, and then by what only a rival
// explains.
static void compare_roots(struct call_search *search, struct root *roots, size_t count)
{
    int least_missing = INT_MAX;
    for (struct root *root = roots; root < roots + count; root++) {
        root->likeness = likeness_of(search, root->method);
        if (root->likeness.missing < least_missing)
            least_missing = root->likeness.missing;
    }
    struct mention_set telling = {0};
    for (const struct root *root = roots; root < roots + count; root++)
        if (root->likeness.missing == least_missing)
            mention_set_add(&telling, &root->likeness.near);
    for (struct root *root = roots; root < roots + count; root++) {
        const struct likeness *likeness = &root->likeness;
        int found = mention_set_count_beyond(&likeness->near, &(struct mention_set){0});
        bool is_out = likeness->missing > least_missing || likeness->missing > found;
        root->fit = is_out ? INT_MIN : -mention_set_count_beyond(&telling, &likeness->possible);
    }
}

static void list_root(struct call_search *search, const struct root *root, bool is_guess)
{
    size_t first = search->paths.size / sizeof(struct call_path);
    call_search_list(search, root->start);
    struct call_path *paths = (struct call_path *)search->paths.data;
    for (size_t i = first; is_guess && i < search->paths.size / sizeof *paths; i++)
        paths[i].guess = root->method;
}

void inlined_roots_search(struct call_search *search, bool mentions_list_inlinees)
{
    struct buffer list = {0};
    struct method_list own = {0};
    if (mentions_list_inlinees)
        add_offered_roots(search, &list);
    else
        own = call_graph_own_methods(search->graph);
    for (size_t i = 0; i < own.count; i++)
        add_root(search, &list, own.items[i]);
    call_search_run(search);

    struct root *roots = (struct root *)list.data;
    size_t count = list.failed ? 0 : list.size / sizeof *roots;
    size_t reaching = 0;
    for (size_t i = 0; i < count && reaching < MOST_ROOTS_COMPARED; i++)
        if (call_search_reaches(search, roots[i].start))
            roots[reaching++] = roots[i];
    count = reaching;
    if (!mentions_list_inlinees)
        compare_roots(search, roots, count);
    int best = INT_MIN + 1;
    for (size_t i = 0; i < count; i++) {
        if (mentions_list_inlinees)
            roots[i].fit = is_within_earlier(roots, i) ? 0 : 1;
        best = roots[i].fit > best ? roots[i].fit : best;
    }
    for (size_t i = 0; i < count; i++)
        if (roots[i].fit == best)
            list_root(search, &roots[i],
                      !mentions_list_inlinees &&
                          !mentions_type_of(search->goal.mentions, roots[i].method));
    buffer_free(&list);
}
