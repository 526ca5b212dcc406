#include "analysis/common/selection.h"

#include "analysis/common/cost_table.h"
#include "base/glob.h"
#include "record/cursor.h"

#include <stdlib.h>

enum {
    MOST_NAMES_LISTED = 10
};

// Appends nothing if the process recorded no entry assembly.
static void append_entry_name(const struct recorded_process *process, struct buffer *name)
{
    struct cursor *cursor = cursor_open(process->folder, CURSOR_SKIP_BODIES);
    for (struct record record; cursor && !name->size && cursor_poll(cursor, &record);)
        if (record.type == RECORD_IMAGE && (record.image.flags & IMAGE_ENTRY))
            buffer_append_span(name, record.image.name);
    name->failed |= !cursor || cursor_health(cursor).out_of_memory;
    cursor_close(cursor);
}

static bool matches(const struct selection *selection, struct span name)
{
    for (size_t i = 0; i < selection->process_count; i++)
        if (glob_matches(span_of(selection->processes[i]), name, GLOB_SHELL_SETS))
            return true;
    return false;
}

static bool explain_no_match(const struct recording *recording, const struct cost_table *seen,
                             struct error *error)
{
    struct buffer list = {0};
    for (size_t i = 0; i < cost_table_count(seen) && i < MOST_NAMES_LISTED; i++) {
        buffer_append_text(&list, i ? ", " : "");
        buffer_append_span(&list, cost_table_at(seen, i)->name);
    }
    (void)error_set(error, "no process in '%s' matches --process.\nIts processes are: %s%s.",
                    recording->path, list.size ? buffer_text(&list) : "all without a name",
                    cost_table_count(seen) > MOST_NAMES_LISTED ? " and more" : "");
    buffer_free(&list);
    return false;
}

bool selection_narrow(const struct selection *selection, struct recording *recording,
                      struct error *error)
{
    if (!selection->process_count || !recording->process_count)
        return true;
    struct cost_table seen = {0};
    size_t kept = 0;
    bool has_match = false;
    bool has_memory = true;
    for (size_t i = 0; i < recording->process_count; i++) {
        struct buffer name = {0};
        append_entry_name(&recording->processes[i], &name);
        bool is_match = name.size && matches(selection, buffer_span(&name));
        has_match |= is_match;
        has_memory &= !name.failed && (!name.size || cost_table_insert(&seen, buffer_span(&name)));
        // A process without an entry assembly may be a wanted one that has lost its records. It is
        // kept, so that the pass warns of the loss.
        if (is_match || !name.size)
            recording->processes[kept++] = recording->processes[i];
        else
            free(recording->processes[i].folder);
        buffer_free(&name);
    }
    recording->process_count = kept;
    bool done = has_memory ? has_match || explain_no_match(recording, &seen, error)
                           : error_out_of_memory(error);
    cost_table_free(&seen);
    return done;
}
