#include "cli/report/report_wording.h"
#include "view/units.h"

// What stops a generator from repeating itself, whether its output is kept or freed.
static const char *remedy_of(enum generator generator)
{
    switch (generator) {
    case GENERATOR_REGEX:
        return "Keep one Regex in a static field, or use [GeneratedRegex]. For a pattern that is "
               "used only briefly, drop RegexOptions.Compiled.";
    case GENERATOR_EF_CORE:
        return "EF Core compiles a query again for each new constant in it. Pass values as "
               "captured "
               "variables or with EF.Parameter, not Expression.Constant.";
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

static const char *for_verdict(const struct site_row *row)
{
    const char *remedy = remedy_of(row->origin.generator);
    if (row->verdict.subject == SUBJECT_STRAGGLER)
        return "Something outside that copy still refers to it: an event handler, a static cache, "
               "a timer or a thread. Release it before Unload().";
    if (remedy)
        return remedy;
    return row->verdict.subject == SUBJECT_METHODS ? for_methods(row) : for_assemblies(row);
}

static const char *for_failure(const struct site_row *row)
{
    enum generator generator = row->origin.generator;
    if (!row->stats.first_failed)
        return "To see why, read the exception that the call threw, or record again with a larger "
               "--max-size.";
    if (!row->diagnosis.found)
        return "Read the exception that the call threw: a type, member or assembly that fails to "
               "load also fails a compilation.";
    if (generator == GENERATOR_EMIT)
        return "Mend the code that emits this IL. Calling the method throws "
               "InvalidProgramException.";
    return "Update the library, compiler or IL weaver that wrote this IL, or send its authors the "
           "listing.";
}

static void append_for_slow_start(const struct slow_start *slow, struct buffer *out)
{
    if (slow->precompilable_ns * 4 >= slow->cost.blocking_ns)
        buffer_printf(out,
                      "Publish with -p:PublishReadyToRun=true: %s of that is in assemblies without "
                      "ReadyToRun code.",
                      units_duration(slow->precompilable_ns).text);
    else
        buffer_append_text(out, "Most of it is in assemblies that have ReadyToRun code, which "
                                "leaves out many generic instantiations. Publish self-contained "
                                "with -p:PublishReadyToRunComposite=true, or warm up early.");
}

void report_advice(const struct site_row *row, struct buffer *out)
{
    if (row->kind == FINDING_SLOW_START)
        append_for_slow_start(&row->slow_start, out);
    else if (row->kind == FINDING_FAILED)
        buffer_append_text(out, for_failure(row));
    else if (row->kind == FINDING_PINNED)
        buffer_append_text(out, "Compile the long-lived methods together, such as at start-up, or "
                                "stop making the short-lived ones between them.");
    else if (row->kind == FINDING_GROWTH)
        buffer_append_text(
            out,
            "Record for at least 3 s with --gc, which forces full "
            "collections, to learn which it is. A large heap takes longer: 40 times its pause.");
    else
        buffer_append_text(out, for_verdict(row));
}
