#include "analysis/source/gap_search.h"

#include "analysis/source/inlined_roots.h"
#include "analysis/source/path_choice.h"

static bool is_optimised(const struct gap *gap)
{
    return gap->is_recompiled || gap->outer->flags & FUNCTION_PRECOMPILED;
}

bool gap_is_plainly_empty(const struct gap *gap, bool outer_is_mine)
{
    uint64_t flags = gap->outer->flags;
    struct span mentions = gap->outer->mentions;
    struct mention callee = {MENTION_NAMED,
                             gap->callee_image ? mention_assembly(gap->callee_image->name) : 0,
                             (uint32_t)gap->callee->token};
    bool is_named = mentions_count(mentions, callee) > 0;
    if (outer_is_mine)
        return is_named && !is_optimised(gap) && this_call_repeats(mentions) <= 1;
    if (gap_starts_in_generated_code(gap))
        return is_named;
    // Other code reaches the program's only through a virtual call or a delegate, which only a
    // later tier can have inlined.
    return is_named || (!(flags & FUNCTION_CALLS_INDIRECTLY) && !gap->is_recompiled);
}

static struct search_goal goal_of(struct call_graph *graph, const struct gap *gap)
{
    struct mention called = this_call_of(gap->outer->mentions);
    struct assembly_files *files = &graph->files;
    struct search_goal goal = {
        .callee = call_graph_method(graph, assembly_of_image(files, gap->callee_image),
                                    (uint32_t)gap->callee->token),
        // Precompiled code calls other assemblies indirectly in any case.
        .is_indirect = (gap->outer->flags & (FUNCTION_CALLS_INDIRECTLY | FUNCTION_PRECOMPILED)) ==
                       FUNCTION_CALLS_INDIRECTLY,
        .casts_arguments = gap->outer->flags & FUNCTION_TAKES_OBJECTS,
        .mentions = gap->outer->mentions,
    };
    if (gap->callee->token)
        goal.callee_name = name_last_part(gap->callee->name);
    if (called.token)
        goal.called =
            call_graph_method(graph, assembly_of_mention(files, called.assembly), called.token);
    return goal;
}

// A delegate's method is one that the compiler made up, or that has no metadata, or whose address
// the program takes.
static bool callee_suits_delegate(struct call_graph *graph, const struct gap *gap,
                                  const struct graph_method *callee)
{
    if (!callee || span_starts_with(callee->name, "<") || !gap->callee->token)
        return true;
    if (callee->assembly->is_mine)
        (void)call_graph_own_methods(graph);
    return callee->maker != NULL;
}

// From the least bold. Generated code is searched by those that inline, and follow no delegate into
// the program.
static const struct attempt {
    struct search_rules rules;
    // Optimised code can be mapped to an earlier statement than its own.
    bool ignores_statement;
} attempts[] = {
    {{.inlines = false}, false},
    {{.inlines = true}, false},
    {{.inlines = true, .delegates = DELEGATES_TO_CALLEE}, false},
    {{.inlines = true, .has_profile = true}, false},
    {{.inlines = true, .has_profile = true, .delegates = DELEGATES_TO_CALLEE}, false},
    {{.inlines = true, .has_profile = true, .delegates = DELEGATES_TO_OWN_TARGETS}, false},
    {{.inlines = true}, true},
    {{.inlines = true, .delegates = DELEGATES_TO_OWN_METHODS}, false},
};

static bool is_worth_trying(struct call_graph *graph, const struct attempt *attempt,
                            const struct gap *gap, const struct search_goal *goal)
{
    bool is_indirect = gap->outer->flags & FUNCTION_CALLS_INDIRECTLY;
    if (attempt->ignores_statement)
        return is_optimised(gap);
    switch (attempt->rules.delegates) {
    case DELEGATES_TO_CALLEE:
        return callee_suits_delegate(graph, gap, goal->callee);
    case DELEGATES_TO_OWN_TARGETS:
        return is_indirect || gap->is_recompiled;
    case DELEGATES_TO_OWN_METHODS:
        return is_indirect && goal->callee && !goal->callee->assembly->is_mine;
    default:
        return attempt->rules.inlines || !is_optimised(gap);
    }
}

static uint32_t statement_start(const struct gap *gap)
{
    return (uint32_t)gap->outer->statement_offset;
}

static uint32_t statement_end(const struct gap *gap)
{
    uint32_t bytes = (uint32_t)gap->outer->statement_bytes;
    return bytes ? statement_start(gap) + bytes : UINT32_MAX;
}

static enum code_order order_in(const struct gap *gap, bool has_inlined)
{
    if (gap->outer->flags & FUNCTION_PRECOMPILED)
        return ORDER_PRECOMPILED;
    return has_inlined ? ORDER_OPTIMISED : ORDER_OF_IL;
}

// With no path found, any call of the statement may be the one.
static void list_every_call(const struct graph_method *frame, uint32_t from, uint32_t to,
                            struct buffer *paths)
{
    for (size_t i = 0; i < frame->call_count; i++) {
        const struct graph_call *call = &frame->calls[i];
        struct call_path path = {.steps = {{frame, call, true}}, .count = 1, .is_partial = true};
        if (call->offset >= from && call->offset < to && call->kind != CALL_ADDRESS)
            buffer_append(paths, &path, sizeof path);
    }
}

static bool mentions_own_code(struct call_graph *graph, struct span mentions)
{
    struct span mine = call_graph_own_assemblies(graph);
    struct assembly *const *assemblies = (const void *)mine.data;
    struct reader reader = reader_of(mentions);
    for (struct mention mention; mention_next(&reader, &mention);)
        for (size_t i = 0; i < mine.size / sizeof(void *); i++)
            if (mention.assembly == assemblies[i]->mention && mention.kind != MENTION_NAMED)
                return true;
    return false;
}

// Most frames are a library's, with nothing of the program's inlined. Then only a tail call can
// hide one of its methods.
static bool may_hide_own_code(struct call_graph *graph, const struct gap *gap)
{
    if (mentions_own_code(graph, gap->outer->mentions))
        return true;
    if (!(gap->outer->flags & FUNCTION_CALLS_INDIRECTLY))
        return false;
    const struct graph_method *callee = call_graph_method(
        graph, assembly_of_image(&graph->files, gap->callee_image), (uint32_t)gap->callee->token);
    return callee && call_graph_is_tail_of_own(graph, callee);
}

// Leaves the paths in `search`, which the caller frees.
static void try_from_frame(struct call_search *search, const struct gap *gap,
                           struct graph_method *frame, bool ignores_statement)
{
    uint32_t from = ignores_statement ? 0 : statement_start(gap);
    uint32_t to = ignores_statement ? UINT32_MAX : statement_end(gap);
    size_t start = call_search_start_in(search, frame, from, to);
    call_search_run(search);
    call_search_list(search, start);
    // A method's first code is optimised too where tiering is off. More calls in it than in the IL
    // give that away.
    if (!search->rules.inlines &&
        this_call_repeats(gap->outer->mentions) > paths_count(&search->paths))
        buffer_clear(&search->paths);
    paths_keep_best_fits(&search->paths, gap->outer->mentions);
    if (!ignores_statement)
        paths_choose_by_position(search, order_in(gap, search->rules.inlines));
}

// Several paths may be told apart by a larger method on them, which was called and not inlined.
static void try_to_narrow(const struct call_search *found, const struct gap *gap,
                          struct graph_method *frame, struct buffer *paths)
{
    struct call_search search = {.graph = found->graph, .goal = found->goal, .rules = found->rules};
    search.rules.has_profile = true;
    try_from_frame(&search, gap, frame, false);
    if (paths_count(&search.paths) == 1) {
        buffer_clear(paths);
        buffer_append_span(paths, buffer_span(&search.paths));
    }
    call_search_free(&search);
}

static void search_from_frame(struct call_graph *graph, const struct gap *gap,
                              const struct search_goal *goal, struct buffer *paths)
{
    struct graph_method *frame = call_graph_method(
        graph, assembly_of_image(&graph->files, gap->outer_image), (uint32_t)gap->outer->token);
    for (const struct attempt *attempt = attempts;
         frame && !paths->size && attempt < attempts + COUNT_OF(attempts); attempt++) {
        if (!is_worth_trying(graph, attempt, gap, goal))
            continue;
        struct call_search search = {.graph = graph, .goal = *goal, .rules = attempt->rules};
        try_from_frame(&search, gap, frame, attempt->ignores_statement);
        buffer_append_span(paths, buffer_span(&search.paths));
        if (paths_count(paths) > 1 && gap->is_recompiled && goal->called &&
            !attempt->rules.has_profile && !attempt->ignores_statement)
            try_to_narrow(&search, gap, frame, paths);
        call_search_free(&search);
    }
    if (frame && !paths->size && frame->assembly->is_mine && is_optimised(gap))
        list_every_call(frame, statement_start(gap), statement_end(gap), paths);
}

static void search_from_generated(struct call_graph *graph, const struct gap *gap,
                                  const struct search_goal *goal, struct buffer *paths)
{
    bool left_by_tail_call =
        goal->called && goal->called != goal->callee && goal->called->assembly->is_mine;
    for (const struct attempt *attempt = attempts + 1;
         !paths->size && attempt->rules.delegates < DELEGATES_TO_OWN_TARGETS; attempt++) {
        if (!is_worth_trying(graph, attempt, gap, goal))
            continue;
        struct call_search search = {.graph = graph, .goal = *goal, .rules = attempt->rules};
        if (left_by_tail_call) {
            size_t start = call_search_start_at(&search, goal->called, false);
            call_search_run(&search);
            call_search_list(&search, start);
        } else {
            inlined_roots_search(&search, gap->outer->flags & FUNCTION_LISTS_INLINEES);
        }
        paths_keep_best_fits(&search.paths, gap->outer->mentions);
        if (!left_by_tail_call)
            paths_choose_by_position(&search, ORDER_OPTIMISED);
        buffer_append_span(paths, buffer_span(&search.paths));
        call_search_free(&search);
    }
}

void gap_search(struct call_graph *graph, const struct gap *gap, struct buffer *paths)
{
    buffer_clear(paths);
    bool starts_in_library = !gap_starts_in_generated_code(gap) &&
                             !graph->files.is_mine(graph->files.context, gap->outer_image);
    if (starts_in_library && !may_hide_own_code(graph, gap))
        return;
    struct search_goal goal = goal_of(graph, gap);
    if (gap_starts_in_generated_code(gap))
        search_from_generated(graph, gap, &goal, paths);
    else
        search_from_frame(graph, gap, &goal, paths);
}
