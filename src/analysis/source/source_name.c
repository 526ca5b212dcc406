#include "analysis/source/source_name.h"

enum {
    DEEPEST_NESTING = 8
};

// The compiler's names have the form <owner>suffix. The owner is the method in the source, and the
// suffix tells what was generated: "d__" a state machine, "b__" a lambda, "g__" a local function,
// "c" a closure, and "F" a file-local type.
struct generated_name {
    struct span owner;
    struct span suffix;
};

static struct span before(struct span text, char stop)
{
    const uint8_t *found = text.size ? memchr(text.data, stop, text.size) : NULL;
    return found ? (struct span){text.data, (size_t)(found - text.data)} : text;
}

static struct span after(struct span text, size_t count)
{
    return count < text.size ? (struct span){text.data + count, text.size - count}
                             : (struct span){0};
}

// Returns the offset of the first `wanted` after which no angle bracket is open, or the text's
// size.
static size_t find_outside_brackets(struct span text, char wanted)
{
    size_t depth = 0;
    for (size_t i = 0; i < text.size; i++) {
        depth += text.data[i] == '<';
        depth -= depth && text.data[i] == '>';
        if (!depth && text.data[i] == (uint8_t)wanted)
            return i;
    }
    return text.size;
}

static bool split_generated_name(struct span part, struct generated_name *generated)
{
    size_t end = find_outside_brackets(part, '>');
    if (!span_starts_with(part, "<") || end == part.size)
        return false;
    generated->owner = (struct span){part.data + 1, end - 1};
    generated->suffix = before(after(part, end + 1), '<');
    return true;
}

static bool is_state_machine(const struct generated_name *generated)
{
    return span_is(generated->suffix, "d") || span_starts_with(generated->suffix, "d__");
}

static bool is_closure(const struct generated_name *generated)
{
    return !generated->owner.size && span_starts_with(generated->suffix, "c");
}

// Appends an owner's name without its type arguments. When the compiler puts the name of a
// constructor or an explicit interface method into a type's name, it turns the dots into hyphens,
// so they are turned back.
static void append_plain(struct buffer *out, struct span text)
{
    size_t depth = 0;
    for (size_t i = 0; i < text.size; i++) {
        depth += text.data[i] == '<';
        if (!depth)
            buffer_append_u8(out, text.data[i] == '-' ? '.' : text.data[i]);
        depth -= depth && text.data[i] == '>';
    }
}

static void append_part(struct buffer *out, struct span part, unsigned depth)
{
    struct generated_name generated;
    if (!split_generated_name(part, &generated)) {
        if (depth)
            append_plain(out, part);
        else
            buffer_append_span(out, span_starts_with(part, "<") ? part : before(part, '<'));
        return;
    }
    bool is_lambda = span_starts_with(generated.suffix, "b__");
    bool is_local = span_starts_with(generated.suffix, "g__");
    bool is_main = span_is(generated.suffix, "$") ||
                   (!generated.suffix.size && span_is(generated.owner, "Main"));
    const uint8_t *file_local = span_starts_with(generated.suffix, "F")
                                    ? memmem(generated.suffix.data, generated.suffix.size, "__", 2)
                                    : NULL;
    if (file_local) {
        buffer_append_span(
            out, after(generated.suffix, (size_t)(file_local - generated.suffix.data) + 2));
    } else if (depth < DEEPEST_NESTING && generated.owner.size &&
               (is_lambda || is_local || is_main || is_state_machine(&generated))) {
        append_part(out, generated.owner, depth + 1);
        buffer_append_text(out, is_lambda ? " (lambda)" : is_local ? "." : "");
        if (is_local)
            buffer_append_span(out, before(after(generated.suffix, strlen("g__")), '|'));
    } else {
        buffer_append(out, part.data, generated.owner.size + strlen("<>") + generated.suffix.size);
    }
}

void source_name_append(struct buffer *out, struct span name)
{
    for (bool is_first = true; name.size;) {
        struct span part = {name.data, find_outside_brackets(name, '.')};
        name = after(name, part.size + 1);
        struct generated_name generated = {0};
        bool is_generated = split_generated_name(part, &generated);
        // Leave a closure's type out if the member's own name tells its owner. A closure's
        // constructor belongs to no one method, so it keeps the closure's name.
        if (is_generated && is_closure(&generated) && span_starts_with(name, "<"))
            continue;
        buffer_append_text(out, is_first ? "" : ".");
        is_first = false;
        append_part(out, part, 0);
        if (is_generated && is_state_machine(&generated))
            return;
    }
}
