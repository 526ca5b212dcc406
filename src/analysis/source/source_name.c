#include "analysis/source/source_name.h"

enum {
    DEEPEST_NESTING = 8
};

// The compiler's names have the form <owner>suffix, where the suffix tells what was made.
struct made_name {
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

// The position of the first `wanted` that leaves no angle bracket open, or the size.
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

static bool split_made_name(struct span part, struct made_name *made)
{
    size_t end = find_outside_brackets(part, '>');
    if (!span_starts_with(part, "<") || end == part.size)
        return false;
    made->owner = (struct span){part.data + 1, end - 1};
    made->suffix = before(after(part, end + 1), '<');
    return true;
}

static bool is_state_machine(const struct made_name *made)
{
    return span_is(made->suffix, "d") || span_starts_with(made->suffix, "d__");
}

static bool is_closure(const struct made_name *made)
{
    return !made->owner.size && span_starts_with(made->suffix, "c");
}

// In a type's name, the dots of an explicit interface method or a constructor become hyphens.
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
    struct made_name made;
    if (!split_made_name(part, &made)) {
        if (depth)
            append_plain(out, part);
        else
            buffer_append_span(out, span_starts_with(part, "<") ? part : before(part, '<'));
        return;
    }
    bool is_lambda = span_starts_with(made.suffix, "b__");
    bool is_local = span_starts_with(made.suffix, "g__");
    bool is_main = span_is(made.suffix, "$") || (!made.suffix.size && span_is(made.owner, "Main"));
    const uint8_t *file_local = span_starts_with(made.suffix, "F")
                                    ? memmem(made.suffix.data, made.suffix.size, "__", 2)
                                    : NULL;
    if (file_local) {
        buffer_append_span(out, after(made.suffix, (size_t)(file_local - made.suffix.data) + 2));
    } else if (depth < DEEPEST_NESTING && made.owner.size &&
               (is_lambda || is_local || is_main || is_state_machine(&made))) {
        append_part(out, made.owner, depth + 1);
        buffer_append_text(out, is_lambda ? " (lambda)" : is_local ? "." : "");
        if (is_local)
            buffer_append_span(out, before(after(made.suffix, strlen("g__")), '|'));
    } else {
        buffer_append(out, part.data, made.owner.size + strlen("<>") + made.suffix.size);
    }
}

void source_name_append(struct buffer *out, struct span name)
{
    for (bool is_first = true; name.size;) {
        struct span part = {name.data, find_outside_brackets(name, '.')};
        name = after(name, part.size + 1);
        struct made_name made = {0};
        bool is_made = split_made_name(part, &made);
        // A closure's constructor belongs to no one method, so it keeps the closure's name.
        if (is_made && is_closure(&made) && span_starts_with(name, "<"))
            continue;
        buffer_append_text(out, is_first ? "" : ".");
        is_first = false;
        append_part(out, part, 0);
        if (is_made && is_state_machine(&made))
            return;
    }
}
