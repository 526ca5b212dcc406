#include "analysis/source/generators.h"

#define CORE "System.Private.CoreLib"
#define EXPRESSIONS "System.Linq.Expressions"

// The first row that matches decides. A module also covers those whose names extend it: "Dapper"
// covers "Dapper.Contrib".
static const struct rule {
    const char *module;
    const char *name_prefix;
    enum generator generator;
} rules[] = {
    {CORE, "System.Reflection.Emit.", GENERATOR_EMIT},
    {CORE, "System.Runtime.Loader.", GENERATOR_LOADER},
    {CORE, "System.Reflection.Assembly.Load", GENERATOR_LOADER},
    {CORE, "System.Reflection.RuntimeAssembly.InternalLoad", GENERATOR_LOADER},
    {CORE, "System.Reflection.", GENERATOR_REFLECTION},
    {CORE, "System.RuntimeType", GENERATOR_REFLECTION},
    {CORE, "System.RuntimeMethodHandle.", GENERATOR_REFLECTION},
    {CORE, "System.Activator.", GENERATOR_REFLECTION},
    {CORE, "", GENERATOR_UNKNOWN},
    {EXPRESSIONS, "System.Runtime.CompilerServices.CallSite", GENERATOR_DYNAMIC},
    {EXPRESSIONS, "System.Dynamic.Utils.", GENERATOR_EXPRESSION},
    {EXPRESSIONS, "System.Dynamic.", GENERATOR_DYNAMIC},
    {EXPRESSIONS, "", GENERATOR_EXPRESSION},
    {"Microsoft.CSharp", "", GENERATOR_DYNAMIC},
    {"System.Text.RegularExpressions", "", GENERATOR_REGEX},
    {"System.Reflection.Emit", "", GENERATOR_EMIT},
    {"System.Linq.Queryable", "", GENERATOR_LIBRARY},
    {"System.Linq.Dynamic", "", GENERATOR_LIBRARY},
    {"System.Linq", "", GENERATOR_UNKNOWN},
    {"System.Collections", "", GENERATOR_UNKNOWN},
    {"System.Threading", "", GENERATOR_UNKNOWN},
    {"System.Text.Json", "", GENERATOR_JSON},
    {"System.Private.Xml", "System.Xml.Serialization.", GENERATOR_XML},
    {"Microsoft.EntityFrameworkCore", "", GENERATOR_EF_CORE},
    {"Dapper", "", GENERATOR_DAPPER},
    {"AutoMapper", "", GENERATOR_AUTOMAPPER},
    {"Castle", "", GENERATOR_CASTLE},
};

static const struct {
    const char *name;
    // This is 0 for all but the runtime's machinery. Each part of the machinery is built on, or
    // called through, parts of lower rank, so the highest rank in a stack is the technique that was
    // used.
    unsigned machinery_rank;
} generators[] = {
    [GENERATOR_UNKNOWN] = {"", 0},
    [GENERATOR_EMIT] = {"Reflection.Emit", 1},
    [GENERATOR_REFLECTION] = {"reflection", 2},
    [GENERATOR_LOADER] = {"assembly loading", 3},
    [GENERATOR_EXPRESSION] = {"expression trees", 4},
    [GENERATOR_DYNAMIC] = {"dynamic", 5},
    [GENERATOR_REGEX] = {"Regex", 6},
    [GENERATOR_EF_CORE] = {"EF Core", 0},
    [GENERATOR_DAPPER] = {"Dapper", 0},
    [GENERATOR_AUTOMAPPER] = {"AutoMapper", 0},
    [GENERATOR_JSON] = {"System.Text.Json", 0},
    [GENERATOR_XML] = {"XmlSerializer", 0},
    [GENERATOR_CASTLE] = {"Castle", 0},
    [GENERATOR_LIBRARY] = {"", 0},
};

static bool is_within(struct span module, const char *family)
{
    size_t size = strlen(family);
    return span_starts_with(module, family) && (module.size == size || module.data[size] == '.');
}

enum generator generator_of_method(struct span module, struct span name)
{
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (is_within(module, rules[i].module) && span_starts_with(name, rules[i].name_prefix))
            return rules[i].generator;
    return module.size ? GENERATOR_LIBRARY : GENERATOR_UNKNOWN;
}

static bool is_library(const struct frame_role *frame)
{
    return frame->generator != GENERATOR_UNKNOWN && !generators[frame->generator].machinery_rank;
}

// The site is the innermost frame of the best kind that the stack has. From best to worst, the
// kinds are: the application's own code, a library that is not a known generator, a known
// generator, and anything else that is not machinery.
static size_t find_site(const struct frame_role *frames, size_t count)
{
    size_t site = 0;
    unsigned best = 0;
    for (size_t i = 0; i < count; i++) {
        if (frames[i].is_mine)
            return i;
        unsigned merit = frames[i].generator == GENERATOR_LIBRARY ? 3
                         : is_library(&frames[i])                 ? 2
                                                                  : !frames[i].generator;
        if (merit > best && !frames[i].is_generated) {
            best = merit;
            site = i;
        }
    }
    return site;
}

// Returns the machinery of highest rank among the innermost frames. The search stops at a library
// or at generated code, because machinery further out only happened to call that code.
static enum generator find_technique(const struct frame_role *frames, size_t count)
{
    enum generator technique = GENERATOR_UNKNOWN;
    for (size_t i = 0; i < count && !is_library(&frames[i]) && !frames[i].is_generated; i++)
        if (generators[frames[i].generator].machinery_rank > generators[technique].machinery_rank)
            technique = frames[i].generator;
    return technique;
}

// Other libraries are built on these, as mocking libraries are on Castle.
static bool is_foundation(const struct frame_role *frame)
{
    return frame->generator == GENERATOR_JSON || frame->generator == GENERATOR_XML ||
           frame->generator == GENERATOR_CASTLE;
}

// Whether a foundation's work is blamed on its caller. The framework passes the application's
// options on to a serializer, so the application can act on the serializer's name. Any other
// library uses options of its own, which the application cannot change.
static bool hides_foundation(const struct frame_role *caller)
{
    return !is_within(caller->module, "System") &&
           !is_within(caller->module, "Microsoft.AspNetCore");
}

// Returns the outermost known generator, or else the library nearest to the machinery, or NULL.
static const struct frame_role *find_library(const struct frame_role *frames, size_t count)
{
    const struct frame_role *found = NULL;
    for (const struct frame_role *frame = frames; frame < frames + count; frame++) {
        // When generated code, such as a proxy or a compiled query, calls a library, the frames
        // further out have no say in what that library generates.
        if (found && frame->is_generated)
            break;
        // Outside another library, Castle only passes a proxy's call on to an interceptor.
        bool is_known =
            frame->generator != GENERATOR_LIBRARY && frame->generator != GENERATOR_CASTLE;
        if (is_library(frame) &&
            (!found || is_known || (is_foundation(found) && hides_foundation(frame))))
            found = frame;
    }
    return found;
}

// A proxy calls its library, where a serializer or a template is called by its library.
static size_t find_behind_proxy(const struct frame_role *frames, size_t site,
                                const struct frame_role *library)
{
    if (!library || !site || !frames[site].is_mine || !frames[site - 1].is_emitted)
        return 0;
    size_t outermost = site - 1;
    while (outermost && !span_equals(frames[outermost].module, library->module))
        outermost--;
    return outermost;
}

struct attribution generators_attribute(const struct frame_role *frames, size_t count)
{
    struct attribution result = {.site = find_site(frames, count)};
    const struct frame_role *site = &frames[result.site];
    bool is_all_machinery = !site->is_mine && generators[site->generator].machinery_rank;
    result.technique = find_technique(frames, is_all_machinery ? count : result.site);

    const struct frame_role *library = find_library(frames, result.site);
    result.call = result.site;
    for (size_t i = 0; library && i < result.site; i++)
        if (is_library(&frames[i]) && !frames[i].is_generated)
            result.call = i;
    result.behind_proxy = find_behind_proxy(frames, result.site, library);
    // If the site is itself in a library, that library is the generator when it is a known one, or
    // when it emits IL or loads assemblies directly.
    bool is_low_level = result.technique == GENERATOR_EMIT || result.technique == GENERATOR_LOADER;
    if (!library && !site->is_mine && is_library(site) &&
        (site->generator != GENERATOR_LIBRARY || is_low_level))
        library = site;
    result.generator = library ? library->generator : result.technique;
    result.generator_name = library && library->generator == GENERATOR_LIBRARY
                                ? library->module
                                : span_of(generators[result.generator].name);
    return result;
}
