#include "metadata/probe_pattern.h"

#include "base/glob.h"
#include "metadata/keywords.h"

_Static_assert((int)PATTERN_MAX_BYTES <= (int)GLOB_MAX_BYTES, "a pattern must fit a glob");

static struct span slice(struct span text, size_t start, size_t end)
{
    return (struct span){text.data + start, end - start};
}

static struct span trim(struct span text)
{
    while (text.size && glob_is_blank(text.data[0]))
        text = slice(text, 1, text.size);
    while (text.size && glob_is_blank(text.data[text.size - 1]))
        text.size--;
    return text;
}

// Returns the offset of the first such byte, or the size of the text if there is none.
static size_t find(struct span text, uint8_t byte)
{
    const uint8_t *found = text.size ? memchr(text.data, byte, text.size) : NULL;
    return found ? (size_t)(found - text.data) : text.size;
}

// Returns the offset of the bracket that closes the one at `opening`, or the size of the text.
static size_t find_closing(struct span text, size_t opening, uint8_t closer)
{
    size_t depth = 0;
    for (size_t at = opening; at < text.size; at++) {
        depth += text.data[at] == text.data[opening];
        if (text.data[at] == closer && --depth == 0)
            return at;
    }
    return text.size;
}

static bool parse_token(struct span text, uint32_t *token)
{
    static const char DIGITS[] = "0123456789abcdef";
    for (size_t at = 2; at < text.size; at++) {
        size_t digit = find(span_of(DIGITS), glob_fold(text.data[at]));
        if (digit >= 16 || *token >> 28)
            return false;
        *token = *token << 4 | (uint32_t)digit;
    }
    return *token != 0;
}

// Splits the text into the parts of the pattern. Returns what is wrong with the text, or NULL.
static const char *split(struct span text, struct probe_pattern *pattern)
{
    size_t opening = find(text, '(');
    if (opening < text.size) {
        size_t closing = find_closing(text, opening, ')');
        if (closing == text.size)
            return "its parameter list has no ')'";
        // A return type may follow, so that a signature can be pasted as jitledger prints it.
        struct span rest = trim(slice(text, closing + 1, text.size));
        if (rest.size && rest.data[0] != ':')
            return "something follows its parameter list";
        pattern->has_parameters = true;
        pattern->parameters = trim(slice(text, opening + 1, closing));
        text.size = opening;
    }
    size_t mark = find(text, '!');
    if (mark < text.size) {
        pattern->assembly = trim(slice(text, 0, mark));
        if (!pattern->assembly.size)
            return "no assembly stands before its '!'";
        text = slice(text, mark + 1, text.size);
    }
    pattern->name = text = trim(text);
    if (!text.size)
        return "it names no method";
    if (find(text, '!') < text.size)
        return "it has more than one '!'";
    if (find(text, ')') < text.size)
        return "its parameter list has no '('";
    if (!span_starts_with(text, "0x") && !span_starts_with(text, "0X"))
        return NULL;
    if (!parse_token(text, &pattern->token))
        return "a token has up to 8 hexadecimal digits, and is not 0";
    if (!pattern->assembly.size || pattern->has_parameters)
        return "a token takes an assembly and no parameters, as in Shop!0x06000123";
    return NULL;
}

bool probe_pattern_parse(struct span text, struct probe_pattern *pattern, struct error *error)
{
    *pattern = (struct probe_pattern){0};
    if (text.size > PATTERN_MAX_BYTES)
        return error_set(error, "a pattern is longer than %d bytes. Shorten it with '*'.",
                         PATTERN_MAX_BYTES);
    text = trim(text);
    for (size_t at = 0; at < text.size; at++)
        if (text.data[at] < ' ' && !glob_is_blank(text.data[at]))
            return error_set(error, "a pattern holds a line break or another control character. "
                                    "Give each pattern as an argument of its own.");
    const char *fault = split(text, pattern);
    return !fault ||
           error_set(error,
                     "'%.*s' is not a pattern: %s.\nWrite Namespace.Type.Method, 'Shop.*' "
                     "or 'Assembly!Type.Method(int, string)'.",
                     (int)text.size, text.size ? (const char *)text.data : "", fault);
}

bool probe_pattern_matches_assembly(const struct probe_pattern *pattern, struct span assembly)
{
    struct span glob = pattern->assembly;
    if (!glob.size || glob_matches(glob, assembly, GLOB_DOTNET_NAME))
        return true;
    // The user may have typed the file's name. Adding ".dll" to the assembly's name instead would
    // make `*l` match every assembly.
    size_t suffix = strlen(".dll");
    return glob.size > suffix &&
           glob_matches(span_of(".dll"), slice(glob, glob.size - suffix, glob.size),
                        GLOB_DOTNET_NAME) &&
           glob_matches(slice(glob, 0, glob.size - suffix), assembly, GLOB_DOTNET_NAME);
}

// Whether `at` is the start of the name, or follows a dot.
static bool starts_part(struct span name, size_t at)
{
    while (at && glob_is_blank(name.data[at - 1]))
        at--;
    return at == 0 || glob_fold(name.data[at - 1]) == '.';
}

bool name_is_generated(struct span name)
{
    for (size_t at = 0; at < name.size; at++)
        if (name.data[at] == '<' && starts_part(name, at))
            return true;
    return false;
}

// Feeds a name so that the pattern may leave out each list of generic arguments.
static void feed_name(struct glob *glob, struct span name)
{
    for (size_t at = 0; at < name.size && glob_is_alive(glob);) {
        size_t opening = at + find(slice(name, at, name.size), '<');
        glob_feed(glob, slice(name, at, opening));
        size_t closing = find_closing(name, opening, '>');
        at = closing < name.size ? closing + 1 : name.size;
        struct glob without = *glob;
        glob_feed(glob, slice(name, opening, at));
        if (!starts_part(name, opening))
            glob_join(glob, &without);
    }
}

// Lambdas and other compiler-made methods match only a pattern that asks for such names.
static bool is_hidden(const struct probe_pattern *pattern, struct span name)
{
    return name_is_generated(name) && !name_is_generated(pattern->name);
}

bool probe_pattern_may_match_type(const struct probe_pattern *pattern, struct span type)
{
    struct glob glob = glob_begin(pattern->name);
    feed_name(&glob, type);
    glob_feed(&glob, span_of("."));
    return glob_is_alive(&glob) && !is_hidden(pattern, type);
}

// Feeds a type's name so that the pattern may leave out any of its leading parts.
static void feed_dotted(struct glob *glob, struct span type)
{
    const struct glob before = *glob;
    for (size_t dot; (dot = find(type, '.')) < type.size; type = slice(type, dot + 1, type.size)) {
        glob_feed(glob, slice(type, 0, dot + 1));
        glob_join(glob, &before);
    }
    glob_feed(glob, type);
}

static const char *full_name_of_keyword(struct span word)
{
    for (enum element_type element = ELEMENT_VOID; element <= ELEMENT_OBJECT; element++) {
        const char *keyword = keyword_of_element(element);
        if (keyword && span_is(word, keyword))
            return full_name_of_element(element);
    }
    return span_is(word, "decimal") ? "System.Decimal" : NULL;
}

// Feeds a parameter's type. For a keyword such as `int`, the pattern may also say `System.Int32`.
static void feed_type(struct glob *glob, struct span type)
{
    struct glob spelled_out = *glob;
    feed_dotted(glob, type);
    const char *full_name = full_name_of_keyword(type);
    if (full_name) {
        feed_dotted(&spelled_out, span_of(full_name));
        glob_join(glob, &spelled_out);
    }
}

static bool matches_parameters(struct span wanted, struct span signature)
{
    size_t opening = find(signature, '(');
    if (opening == signature.size)
        return false;
    struct span list = slice(signature, opening + 1, find_closing(signature, opening, ')'));
    struct glob glob = glob_begin(wanted);
    size_t start = 0;
    for (size_t at = 0; at < list.size; at++) {
        if (!strchr(" ,<>[]()*&?", list.data[at]))
            continue;
        feed_type(&glob, slice(list, start, at));
        glob_feed(&glob, slice(list, at, at + 1));
        start = at + 1;
    }
    feed_type(&glob, slice(list, start, list.size));
    return glob_has_matched(&glob);
}

bool probe_pattern_matches(const struct probe_pattern *pattern, struct span name,
                           struct span signature)
{
    struct glob glob = glob_begin(pattern->name);
    feed_name(&glob, name);
    return !pattern->token && glob_has_matched(&glob) && !is_hidden(pattern, name) &&
           (!pattern->has_parameters || matches_parameters(pattern->parameters, signature));
}
