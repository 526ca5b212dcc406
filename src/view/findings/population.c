#include "view/findings/population.h"

#include "view/units.h"

struct finding_size population_size(const struct site_row *row)
{
    const struct population *methods = &row->stats.methods;
    if (row->verdict.subject == SUBJECT_METHODS)
        return (struct finding_size){methods->made, population_live(methods), "methods"};
    return (struct finding_size){row->verdict.made, row->verdict.live, "assemblies"};
}

void population_append_made(const struct site_row *row, struct buffer *out)
{
    const struct creator_stats *stats = &row->stats;
    uint64_t made = row->verdict.made;
    uint64_t parts = stats->bodies.count; // a regex is compiled into up to three methods
    if (row->verdict.subject != SUBJECT_METHODS) {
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
        if (row->origin.generator_name.size) {
            buffer_append_text(out, " for ");
            buffer_append_span(out, row->origin.generator_name);
        }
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

// What stops a generator from repeating itself, whether its output is kept or freed.
static const char *remedy_of(enum generator generator)
{
    switch (generator) {
    case GENERATOR_REGEX:
        return "Keep one Regex in a static field, or use [GeneratedRegex]. For a pattern that is "
               "used only briefly, drop RegexOptions.Compiled.";
    case GENERATOR_EF_CORE:
        return "EF Core compiles a query again for each new constant in it. Pass values as "
               "captured variables or with EF.Parameter, not Expression.Constant.";
    case GENERATOR_DAPPER:
        return "Dapper caches code for each distinct SQL text. Pass values as parameters, or give "
               "one-off SQL CommandFlags.NoCache.";
    case GENERATOR_AUTOMAPPER:
        return "Build one MapperConfiguration at start-up, and share its mapper.";
    case GENERATOR_JSON:
        return "Share one JsonSerializerOptions and its converters, or use a "
               "JsonSerializerContext.";
    case GENERATOR_XML:
        return "XmlSerializer reuses its assembly only for the constructors (Type) and (Type, "
               "string). Keep each other serializer in a static field or a dictionary.";
    case GENERATOR_CASTLE:
        return "Share one ProxyGenerator, and give a generation hook Equals and GetHashCode, so "
               "that Castle reuses its proxy types.";
    case GENERATOR_DYNAMIC:
        return "A dynamic call is bound again for each new type or call site. Reuse them, or call "
               "through an interface.";
    case GENERATOR_REFLECTION:
        return "Reflection compiles a stub for each member that it invokes. Keep the MethodInfo, "
               "or a delegate made from it.";
    case GENERATOR_LIBRARY:
        return "The library generates code for each object that this line makes. Make that object "
               "once, and share it.";
    default:
        return NULL;
    }
}

static const char *for_assemblies(const struct site_row *row)
{
    if (row->verdict.kind == FINDING_CHURN)
        return "Load or emit the assembly once, and reuse it until its contents change.";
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
    const char *remedy = remedy_of(row->origin.generator);
    if (!remedy)
        remedy = row->verdict.subject == SUBJECT_METHODS ? for_methods(row) : for_assemblies(row);
    buffer_append_text(out, remedy);
}
