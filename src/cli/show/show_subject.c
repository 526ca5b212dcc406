#include "cli/show/show_subject.h"

static bool keep(struct kept_record *kept, const struct record *record)
{
    size_t size = 0;
    buffer_clear(&kept->bytes);
    record_encode(record, &kept->bytes);
    return !kept->bytes.failed &&
           record_decode(buffer_span(&kept->bytes), &kept->record, &size) == DECODED;
}

static bool note_compilation(struct subject *subject, const struct match *match,
                             const struct record *record)
{
    if (subject->compiled)
        return true;
    if (record->compilation.id != match->id) {
        subject->listing.code_is_own &= record->compilation.body != match->body;
        return true;
    }
    subject->compiled = &subject->compilation.record.compilation;
    return keep(&subject->compilation, record);
}

static void note_freed(struct subject *subject, const struct match *match, uint64_t time_ns)
{
    if (!subject->is_freed)
        subject->freed_ns = recording_time(match->process, time_ns);
    subject->is_freed = true;
}

// Keeps what the record says about the match. False when memory runs out.
static bool note(struct subject *subject, const struct match *match, const struct record *record)
{
    switch (record->type) {
    case RECORD_PROCESS:
        subject->listing.features = record->process.features;
        subject->listing.machine = record->process.machine;
        subject->runtime_major = runtime_major_of(record->process.runtime);
        break;
    case RECORD_BODY:
        if (subject->compiled || record->body.hash != match->body)
            break;
        subject->has_body = true;
        subject->listing.code_is_own = true;
        return keep(&subject->body, record);
    case RECORD_COMPILATION:
        return note_compilation(subject, match, record);
    case RECORD_FREE:
        if (record->free.compilation == match->id)
            note_freed(subject, match, record->free.time_ns);
        break;
    case RECORD_MODULE_UNLOAD:
        if (match->collectible_module && record->module_unload.id == match->collectible_module)
            note_freed(subject, match, record->module_unload.time_ns);
        break;
    case RECORD_COLLECTED:
        if (subject->compiled && !subject->is_freed &&
            record->collected.epoch > subject->compiled->epoch)
            subject->collections = record->collected.epoch - subject->compiled->epoch;
        break;
    default:
        break;
    }
    return true;
}

static bool read_process(struct subject *subject, const struct match *match)
{
    for (struct record record; cursor_next(subject->cursor, &record);)
        if (!note(subject, match, &record))
            return false;
    return !cursor_health(subject->cursor).out_of_memory;
}

bool subject_open(struct subject *subject, const struct match *match,
                  const struct selection *selection, struct error *error)
{
    *subject = (struct subject){.cursor = cursor_open(match->process->folder, CURSOR_SKIP_BODIES)};
    if (!subject->cursor || !read_process(subject, match))
        return error_out_of_memory(error);
    const struct record_compilation *compiled = subject->compiled;
    if (!compiled)
        return error_set(error,
                         "the compilation was removed from the recording while it was read.");
    // An unfinished compilation may have ended since the search, with another body.
    bool has_body = subject->has_body && compiled->body == match->body;
    const struct record_body *body = has_body ? &subject->body.record.body : NULL;

    subject->sites = sites_open(match->process, subject->cursor, selection);
    const struct event event = {
        .process = match->process,
        .cursor = subject->cursor,
        .sites = subject->sites,
        .record = &subject->compilation.record,
        .image = cursor_image(subject->cursor, compiled->image),
        .time_ns = recording_time(match->process, compiled->start_ns),
    };
    if (!subject->sites || !method_row_open(&subject->row, &event, body, AUDIENCE_OWNER))
        return error_out_of_memory(error);
    subject->row.is_freed = subject->is_freed;
    subject->row.freed_ns = subject->freed_ns;
    subject->listing.row = &subject->row;
    subject->listing.code_is_own &= body && body->code_address == compiled->address;
    return listing_read(&subject->listing, SHOW_MOST_LINES) || error_out_of_memory(error);
}

void subject_close(struct subject *subject)
{
    listing_free(&subject->listing);
    method_row_close(&subject->row);
    buffer_free(&subject->compilation.bytes);
    buffer_free(&subject->body.bytes);
    if (subject->sites)
        sites_close(subject->sites);
    cursor_close(subject->cursor);
}
