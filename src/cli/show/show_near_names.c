#include "cli/show/show_near_names.h"

#include "base/text.h"
#include "cli/common/spelling.h"

enum {
    MOST_NAMES = 4,
    LONGEST_NAME = 300
};

struct near_name {
    size_t distance;
    size_t size;
    uint8_t text[LONGEST_NAME];
};

struct near_names {
    struct span typed;
    size_t parts;                           // how many dot-separated parts were typed
    size_t limit;                           // a name must be nearer than this
    struct near_name names[MOST_NAMES + 1]; // nearest first; the last is spare
    size_t count;
};

static struct span last_parts(struct span name, size_t parts)
{
    for (size_t at = name.size; at > 0; at--)
        if (name.data[at - 1] == '.' && --parts == 0)
            return (struct span){name.data + at, name.size - at};
    return name;
}

static void add(struct near_names *near, struct span name, size_t distance)
{
    for (size_t i = 0; i < near->count; i++)
        if (span_equals(name, (struct span){near->names[i].text, near->names[i].size}))
            return;
    size_t at = near->count;
    for (; at > 0 && near->names[at - 1].distance > distance; at--)
        near->names[at] = near->names[at - 1];
    near->names[at] = (struct near_name){.distance = distance, .size = name.size};
    memcpy(near->names[at].text, name.data, name.size);
    near->count += near->count < MOST_NAMES;
    if (near->count == MOST_NAMES)
        near->limit = near->names[MOST_NAMES - 1].distance;
}

static enum reduction take(void *state, const struct event *event)
{
    struct near_names *near = state;
    struct span name = event->record->compilation.name;
    struct span end = last_parts(name, near->parts);
    if (!name.size || name.size > LONGEST_NAME || end.size >= near->typed.size + near->limit ||
        near->typed.size >= end.size + near->limit)
        return REDUCE_MORE;
    size_t distance = spelling_distance(near->typed, end);
    if (distance < near->limit)
        add(near, name, distance);
    return REDUCE_MORE;
}

void near_names_describe(const char *typed, const struct recording *recording,
                         const struct selection *selection, struct buffer *out)
{
    struct near_names near = {.typed = span_of(typed), .parts = 1, .limit = 2 + strlen(typed) / 4};
    for (const char *c = typed; *c; c++)
        near.parts += *c == '.';
    const struct reducer reducer = {
        .state = &near, .types = RECORDS_OF(RECORD_COMPILATION), .take = take};
    const struct pass pass = {
        .recording = recording, .selection = *selection, .reducers = &reducer, .reducer_count = 1};
    struct error error;
    out->failed |= !pass_run_again(&pass, &error);

    if (near.count)
        buffer_append_text(out, "Did you mean:\n");
    for (size_t i = 0; i < near.count; i++) {
        buffer_append_text(out, "  ");
        text_append_quoted(out, (struct span){near.names[i].text, near.names[i].size});
        buffer_append_u8(out, '\n');
    }
}
