#include "analysis/audit/policy_spellings.h"

#include "analysis/audit/audit_names.h"
#include "analysis/common/text_file.h"
#include "analysis/source/program_files.h"

#include <ctype.h>

#define TEXT_OF(span) (int)(span).size, (const char *)(span).data

static const struct {
    const char *generator;
    const char *spellings[6];
} generator_spellings[] = {
    {"Reflection.Emit", {"System.Reflection.Emit", "Emit", "DynamicMethod", "ILGenerator"}},
    {"expression trees",
     {"System.Linq.Expressions", "expression tree", "expression-trees", "Expression",
      "Expressions"}},
    {"Regex", {"System.Text.RegularExpressions", "System.Text.RegularExpressions.Regex"}},
    {"EF Core",
     {"Microsoft.EntityFrameworkCore", "EntityFrameworkCore", "Entity Framework Core",
      "Entity Framework", "EF"}},
    {"XmlSerializer", {"System.Xml.Serialization", "System.Xml.Serialization.XmlSerializer"}},
    {"Castle", {"Castle.Core", "Castle.DynamicProxy"}},
    {"dynamic", {"Microsoft.CSharp", "System.Dynamic"}},
    {"assembly loading", {"System.Runtime.Loader", "AssemblyLoadContext", "Assembly.Load"}},
};

static bool has_any(struct span text, const char *bytes)
{
    for (; *bytes; bytes++)
        if (text.size && memchr(text.data, *bytes, text.size))
            return true;
    return false;
}

static struct span after(struct span text, size_t count)
{
    return (struct span){text.data + count, text.size - count};
}

static struct span without_suffix(struct span text, const char *suffix)
{
    size_t size = strlen(suffix);
    if (text.size > size && text_is_word(after(text, text.size - size), suffix))
        text.size -= size;
    return text;
}

// Removes the backticks or curly quotes that Markdown and word processors put around a name.
static struct span unwrapped(struct span text)
{
    static const char *const marks[][2] = {{"`", "`"}, {"\xE2\x80\x98", "\xE2\x80\x99"}};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        struct span inside = without_suffix(text, marks[i][1]);
        size_t opening = strlen(marks[i][0]);
        if (inside.size < text.size && inside.size > opening &&
            span_starts_with(inside, marks[i][0]))
            return after(inside, opening);
    }
    return text;
}

// Takes the next of the alternatives that `|` separates. The compiler's name for a local function
// ("g__") holds a `|` of its own, so such a value is not split.
static struct span take_alternative(struct span *rest)
{
    bool is_one_name = memmem(rest->data, rest->size, "g__", strlen("g__")) != NULL;
    return unwrapped(span_take_until(rest, is_one_name ? '\0' : '|'));
}

// Appends one pattern and its zero byte.
__attribute__((format(printf, 2, 3))) static void add(struct buffer *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(out, format, arguments);
    va_end(arguments);
    buffer_append_u8(out, '\0');
}

static void add_generator(struct span name, struct buffer *out)
{
    name = without_suffix(without_suffix(name, "*"), ".");
    for (size_t i = 0; i < COUNT_OF(generator_spellings); i++)
        for (const char *const *spelling = generator_spellings[i].spellings; *spelling; spelling++)
            if (text_is_word(name, *spelling))
                add(out, "%s", generator_spellings[i].generator);
}

// A native target is LIBRARY!SYMBOL. The library is named "libc" if a P/Invoke declared it so, but
// "libc.so.6" if it was found from a pointer, so both forms are added.
static void add_native(struct span name, struct buffer *out)
{
    struct span symbol = name;
    struct span library = span_take_until(&symbol, '!');
    if (!symbol.data && !has_any(name, ".") && (isalpha(name.data[0]) || name.data[0] == '_'))
        add(out, "*!%.*s", TEXT_OF(name));
    if (!symbol.size)
        symbol = span_of("*");
    library = path_base_name(library);
    if (!library.size || has_any(library, "*?"))
        return;
    const uint8_t *suffix = memmem(library.data, library.size, ".so", strlen(".so"));
    library.size = suffix ? (size_t)(suffix - library.data) : library.size;
    add(out, "%.*s!%.*s", TEXT_OF(library), TEXT_OF(symbol));
    add(out, "%.*s.so*!%.*s", TEXT_OF(library), TEXT_OF(symbol));
}

// Removes what debuggers, IL and documentation comments put before a name, such as its assembly. A
// callee's assembly is not recorded, so the name matches in any assembly.
static struct span without_qualifier(struct span name)
{
    static const char *const prefixes[] = {"global::", "M:", "T:", "N:", "P:"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (span_starts_with(name, prefixes[i]) && name.size > strlen(prefixes[i]) &&
            isalpha(name.data[strlen(prefixes[i])]))
            return after(name, strlen(prefixes[i]));
    struct span rest = name;
    (void)span_take_until(&rest, name.data[0] == '[' ? ']' : '!');
    return rest.size && isalpha(rest.data[0]) && has_any(rest, ".:") ? rest : name;
}

// Appends the name without type arguments, written as <T> or as `1, because facts have none.
static void append_without_generics(struct buffer *out, struct span name)
{
    size_t depth = 0;
    for (size_t i = 0; i < name.size; i++) {
        uint8_t byte = name.data[i];
        if (byte == '<' && (depth || (i && isalnum(name.data[i - 1]))))
            depth++;
        else if (depth)
            depth -= byte == '>';
        else if (byte == '`')
            while (i + 1 < name.size && isdigit(name.data[i + 1]))
                i++;
        else if (byte != ':' || !i || name.data[i - 1] != ':')
            buffer_append_u8(out, byte == ':' ? '.' : byte);
    }
}

// A deny may leave out the namespace. An allow may not, because anyone can name a type `Math`.
static void add_in_any_namespace(struct span name, const char *suffix, struct buffer *out)
{
    add(out, "%.*s%s", TEXT_OF(name), suffix);
    add(out, "*.%.*s%s", TEXT_OF(name), suffix);
}

static void add_member(struct span name, struct buffer *out)
{
    add_in_any_namespace(name, "", out);
    // A dotted name may also be that of a type, a namespace or a property. A single word is taken
    // only as a method's name.
    const uint8_t *dot = memrchr(name.data, '.', name.size);
    if (!dot || has_any(name, "*?!"))
        return;
    add_in_any_namespace(name, ".*", out);
    struct span type = {name.data, (size_t)(dot - name.data)};
    struct span member = after(name, type.size + 1);
    for (size_t i = 0; i < 2; i++) {
        add(out, "%.*s.%s_%.*s", TEXT_OF(type), i ? "set" : "get", TEXT_OF(member));
        add(out, "*.%.*s.%s_%.*s", TEXT_OF(type), i ? "set" : "get", TEXT_OF(member));
    }
}

static void add_method(enum policy_key key, struct span name, struct buffer *out)
{
    // "(calli)", "pointer" and the like are the audit's own words, and have no other spellings.
    if (name.data[0] == '(' || (key == KEY_CALLEE && text_is_word(name, "pointer")))
        return;
    if (key == KEY_CALLEE)
        add_native(name, out);
    struct buffer plain = {0};
    struct buffer stable = {0};
    append_without_generics(&plain, without_qualifier(name));
    if (plain.size)
        add_member(buffer_span(&plain), out);
    // In a fact, the counters in a callee's name have been replaced with #.
    if (key == KEY_CALLEE && plain.size && !has_any(buffer_span(&plain), "<"))
        audit_name_append_stable(&stable, buffer_span(&plain), false);
    if (has_any(buffer_span(&stable), "#"))
        add_member(buffer_span(&stable), out);
    out->failed |= plain.failed || stable.failed;
    buffer_free(&plain);
    buffer_free(&stable);
}

void policy_spellings_list(enum policy_key key, struct span value, struct buffer *out)
{
    bool is_method = key == KEY_SITE || key == KEY_CALLEE;
    if (is_method)
        add_in_any_namespace(value, "", out);
    else
        add(out, "%.*s", TEXT_OF(key == KEY_MODULE ? policy_module_name(value) : value));
    for (struct span rest = unwrapped(value); rest.size;) {
        struct span name = text_trim(take_alternative(&rest));
        if (!name.size)
            continue;
        if (is_method)
            add_method(key, name, out);
        else if (key == KEY_MODULE && policy_module_name(name).size < name.size)
            add(out, "%.*s", TEXT_OF(policy_module_name(path_base_name(name))));
        else
            add(out, "%.*s", TEXT_OF(name));
        if (key == KEY_GENERATOR)
            add_generator(name, out);
    }
}

// Whether the name is a source line, such as Cart.cs:22, or the Cart.cs:line22 of a stack trace.
static bool is_source_line(struct span name)
{
    size_t size = name.size;
    while (name.size && (isdigit(name.data[name.size - 1]) || name.data[name.size - 1] == '*'))
        name.size--;
    if (name.size == size)
        return false;
    name = without_suffix(name, "line");
    return without_suffix(name, ".cs:").size < name.size ||
           without_suffix(name, ".fs:").size < name.size ||
           without_suffix(name, ".vb:").size < name.size;
}

const char *policy_spelling_fault(struct span value)
{
    const char *fault = NULL;
    for (struct span rest = unwrapped(value); rest.size;) {
        struct span name = take_alternative(&rest);
        if (!name.size)
            continue;
        if (is_source_line(name))
            fault = "is a source line, and rules match names. Write the method that 'jitledger "
                    "audit' shows before that line, as site = Type.Method";
        else if (name.data[0] == '^')
            fault = "is a regular expression. Write a name, with * and ? as its only wildcards";
        else
            return NULL;
    }
    return fault ? fault : "names nothing. Give it a pattern, or remove the line";
}
