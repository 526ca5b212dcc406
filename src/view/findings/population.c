#include "view/findings/population.h"

#include "view/units.h"

struct finding_size population_size(const struct site_row *row)
{
    const struct verdict *verdict = &row->verdict;
    uint64_t earlier = verdict->made ? 0 : verdict->earlier;
    const char *unit = verdict->subject == SUBJECT_TYPES ? "types" : "assemblies";
    return (struct finding_size){verdict->made + earlier, verdict->live + earlier,
                                 verdict->subject == SUBJECT_METHODS ? "methods" : unit};
}

void population_append_made(const struct site_row *row, struct buffer *out)
{
    const struct creator_stats *stats = &row->stats;
    uint64_t made = row->verdict.made;
    uint64_t parts = stats->bodies.count; // a regex is compiled into up to three methods
    if (row->verdict.subject == SUBJECT_PERMANENT) {
        buffer_printf(out, "%s assemblies that can never unload", units_count(made).text);
    } else if (row->verdict.subject == SUBJECT_TYPES) {
        buffer_printf(out, "%s types emitted into an assembly that can never unload",
                      units_count(made).text);
    } else if (row->verdict.subject != SUBJECT_METHODS) {
        buffer_printf(out, "%s collectible assemblies loaded", units_count(made).text);
    } else if (stats->pattern[0] && !stats->has_other_patterns && parts && parts <= 3) {
        buffer_printf(out, "the regex %s compiled %s times (%s methods)", stats->pattern,
                      units_count(made / parts).text, units_count(made).text);
    } else if (stats->pattern[0]) {
        buffer_printf(out, "%s methods compiled for regexes such as %s", units_count(made).text,
                      stats->pattern);
    } else if (row->origin.generator == GENERATOR_EXPRESSION) {
        buffer_printf(out, "%s expression trees compiled", units_count(made).text);
    } else {
        buffer_printf(out, "%s methods compiled", units_count(made).text);
        if (row->origin.generator_name.size && !row->origin.call.size) {
            buffer_append_text(out, " for ");
            buffer_append_span(out, row->origin.generator_name);
        }
    }
    if (row->origin.call.size) {
        buffer_append_text(out, row->verdict.subject == SUBJECT_METHODS ? " for " : ", made by ");
        buffer_append_span(out, row->origin.generator_name);
        buffer_append_text(out, " in ");
        buffer_append_span(out, row->origin.call);
    }
}

void population_append_variety(const struct site_row *row, struct buffer *out)
{
    const struct creator_stats *stats = &row->stats;
    uint64_t count = stats->hashed_methods;
    uint64_t bodies = sketch_distinct(&stats->bodies, count);
    uint64_t shapes = sketch_distinct(&stats->shapes, count);
    if (!count || (stats->pattern[0] && !stats->has_other_patterns))
        return;
    if (!row->knows_bodies)
        buffer_append_text(out, bodies == 1 ? "; all have the same IL, though its tokens may differ"
                                            : "");
    else if (bodies == 1)
        buffer_append_text(out, "; all have one body");
    else if (bodies * 2 > count && shapes == 1)
        buffer_append_text(out, "; they differ only in constants");
    else if (bodies * 2 > count && shapes * 2 <= count)
        buffer_printf(out, "; but for constants they have %s%s shapes",
                      stats->shapes.is_estimate ? "about " : "", units_count(shapes).text);
    else
        buffer_printf(out, "; they have %s%s different bodies",
                      stats->bodies.is_estimate ? "about " : "", units_count(bodies).text);
}

static const char *for_assemblies(const struct site_row *row)
{
    if (row->verdict.kind == FINDING_CHURN)
        return "Load or emit the assembly once, and reuse it until its contents change.";
    if (row->verdict.subject == SUBJECT_TYPES)
        return "Cache the generated types, or emit them into an assembly that is defined with "
               "AssemblyBuilderAccess.RunAndCollect.";
    if (row->verdict.subject != SUBJECT_PERMANENT && row->origin.generator != GENERATOR_LOADER)
        return "An emitted assembly goes only when nothing refers to its types, objects or "
               "delegates. Bound whatever keeps them, or put many types into one assembly.";
    if (row->verdict.subject != SUBJECT_PERMANENT)
        return "Something outside still refers to their types or objects: an event handler, a "
               "static cache, a timer or a thread. Release it, and call Unload() on the context.";
    return row->origin.generator == GENERATOR_LOADER
               ? "Load the assembly once and keep it, or load it into a collectible "
                 "AssemblyLoadContext and unload that."
               : "Cache the generated types, or define the assembly with "
                 "AssemblyBuilderAccess.RunAndCollect.";
}

static const char *for_methods(const struct site_row *row)
{
    const struct creator_stats *stats = &row->stats;
    uint64_t count = stats->hashed_methods;
    bool bodies_repeat = sketch_distinct(&stats->bodies, count) * 2 <= count;
    bool shapes_repeat = sketch_distinct(&stats->shapes, count) * 2 <= count;
    bool is_leak = row->verdict.kind == FINDING_LEAK;
    if (!row->verdict.made)
        return "Give that holder a bound, or a key that hits. To learn which line fills it, attach "
               "for longer, or while the load that makes them runs.";
    bodies_repeat |= row->verdict.reason == REASON_REPEATS_MORE;
    shapes_repeat |= bodies_repeat;
    if (row->verdict.reason == REASON_EVICTS)
        return "The cache is full and goes on missing. Make its keys repeat, by passing values as "
               "parameters, or give it room for all that are in use.";
    if (!shapes_repeat && !is_leak)
        return row->origin.generator == GENERATOR_EXPRESSION
                   ? "Interpret what runs only once or a few times: Compile(preferInterpretation: "
                     "true)."
                   : "Code that runs only a few times costs more to compile than it saves. "
                     "Interpret it, or use reflection.";
    if (!shapes_repeat)
        return "Whatever holds these methods has no bound. Limit it, and let old ones go.";
    if (!bodies_repeat)
        return "Values are baked into the code. Pass them as parameters, and compile each shape "
               "once.";
    if (row->origin.generator != GENERATOR_EXPRESSION)
        return is_leak ? "The same code is generated again and kept. Check the key of the cache "
                         "that holds it, or generate it once."
                       : "Generate the method once, and keep its delegate.";
    return is_leak
               ? "Their cache never hits. Key it by the expression's structure, or compile once."
               : "Compile once and keep the delegate, or use Compile(preferInterpretation: true).";
}

void population_append_remedy(const struct site_row *row, struct buffer *out)
{
    if (row->advice) {
        buffer_append_span(out, row->advice->text);
    } else if (row->origin.generator == GENERATOR_LIBRARY) {
        buffer_append_span(out, row->origin.generator_name);
        buffer_append_text(
            out,
            " generates code anew each time that this line runs. If the line makes one of "
            "its objects, or gets a delegate from it, keep that for the next time. If it passes "
            "a text or an expression, keep that the same, and pass values as parameters.");
    } else {
        buffer_append_text(out, row->verdict.subject == SUBJECT_METHODS ? for_methods(row)
                                                                        : for_assemblies(row));
    }
}
