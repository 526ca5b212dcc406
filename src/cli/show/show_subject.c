#include "cli/show/show_subject.h"

#include "cli/show/disassembly.h"
#include "record/regex_names.h"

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
        subject->code_is_own &= record->compilation.body != match->body;
        return true;
    }
    subject->compiled = &subject->compilation.record.compilation;
    return keep(&subject->compilation, record);
}

static void note_freed(struct subject *subject, const struct match *match, uint64_t time_ns)
{
    if (!subject->row.is_freed)
        subject->row.freed_ns = recording_time(match->process, time_ns);
    subject->row.is_freed = true;
}

// False when memory runs out.
static bool note(struct subject *subject, const struct match *match, const struct record *record)
{
    switch (record->type) {
    case RECORD_PROCESS:
        subject->features = record->process.features;
        break;
    case RECORD_BODY:
        if (subject->compiled || record->body.hash != match->body)
            break;
        subject->row.body = &subject->body.record.body;
        subject->code_is_own = true;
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
        if (subject->compiled && !subject->row.is_freed &&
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
    if (compiled->body != match->body)
        subject->row.body = NULL;

    const struct record_body *body = subject->row.body;
    subject->event = (struct event){
        .process = match->process,
        .cursor = subject->cursor,
        .sites = sites_open(match->process, subject->cursor, selection),
        .record = &subject->compilation.record,
        .image = cursor_image(subject->cursor, compiled->image),
        .time_ns = recording_time(match->process, compiled->start_ns),
    };
    subject->row.event = &subject->event;
    subject->row.with_stack = true;
    subject->code_is_own &= body && body->code_address == compiled->address;
    return (subject->event.sites && subject_read_body(subject, SHOW_MOST_LINES)) ||
           error_out_of_memory(error);
}

bool subject_read_body(struct subject *subject, size_t most_lines)
{
    const struct record_body *body = subject->row.body;
    if (subject->compiled->status == STATUS_FAILED)
        subject->diagnosis =
            body ? diagnosis_of(body) : (struct diagnosis){.message = "Its IL was not recorded."};
    if (!body)
        return true;
    bool is_read = token_table_read(&subject->tokens, body);
    subject->listed = listed_body_of(body, &subject->tokens, most_lines);
    return is_read;
}

void subject_close(struct subject *subject)
{
    token_table_free(&subject->tokens);
    buffer_free(&subject->compilation.bytes);
    buffer_free(&subject->body.bytes);
    if (subject->event.sites)
        sites_close(subject->event.sites);
    cursor_close(subject->cursor);
}

const char *subject_creator_note(const struct subject *subject)
{
    if (subject->compiled->origin == ORIGIN_AGENT)
        return "jitledger itself had this method compiled, with a hook in it.";
    if (subject->compiled->flags & COMPILED_CREATOR_IS_FIRST_USE)
        return "Its creator is unknown, because the hooks did not see it being made. Its first use "
               "stands in for that.";
    return NULL;
}

const char *subject_il_note(const struct subject *subject)
{
    const struct record_compilation *compiled = subject->compiled;
    const struct record_body *body = subject->row.body;
    if (!body && compiled->body)
        return "Its IL and machine code are missing from the recording.";
    if (!body && compiled->origin == ORIGIN_EARLIER && compiled->kind != KIND_METHOD)
        return "Its IL and machine code are unknown, because it was compiled before the attach.";
    if (!body && compiled->kind == KIND_METHOD && !(subject->features & FEATURE_ALL_CODE) &&
        compiled->status == STATUS_OK && !compiled->creator)
        return "The IL and machine code of an ordinary method are recorded only with --code.";
    if (!body && compiled->il_bytes > BODY_LARGEST_PART)
        return "Its IL is over the limit of 4 MiB, so neither that nor its code was recorded.";
    if (!body)
        return "Its IL and machine code could not be recorded.";
    if (subject->features & FEATURE_NO_STRINGS && name_is_of_regex(compiled->name))
        return "Its strings were withheld by --no-strings. So may be the numbers in its IL, which "
               "spell the pattern: they then read as 0.";
    if (!(body->flags & BODY_IL_ONLY))
        return subject->features & FEATURE_NO_STRINGS && subject->tokens.has_withheld
                   ? "Its strings were withheld by --no-strings."
                   : NULL;
    if (compiled->status == STATUS_UNFINISHED)
        return "Its tokens, locals and clauses are unknown, because the JIT had not finished.";
    if (compiled->kind == KIND_STUB)
        return "The tokens, locals and clauses of an IL stub are unknown.";
    return compiled->flags & COMPILED_CREATOR_IS_FIRST_USE || !(subject->features & FEATURE_HOOKS)
               ? "Its tokens, locals and clauses are unknown, because it was compiled without the "
                 "hooks."
               : "Its tokens, locals and clauses could not be recorded.";
}

#define EARLIER_CODE_NOTE                                                               \
    "This machine code is from an earlier compilation of the same body. The addresses " \
    "in it, and those that it lay at, are that one's."

const char *subject_code_note(const struct subject *subject)
{
    const struct record_body *body = subject->row.body;
    if (!body || !subject->compiled->address)
        return NULL;
    if (!body->code.size && subject->compiled->code_bytes > BODY_LARGEST_PART)
        return "Its machine code is over the limit of 4 MiB, so it was not recorded.";
    if (!body->code.size)
        return subject->features & FEATURE_NO_STRINGS
                   ? "Its machine code was withheld by --no-strings, since it may hold a literal."
                   : "Its machine code could not be recorded.";
    if (!disassembly_can_decode())
        return subject->code_is_own ? DISASSEMBLY_MISSING_NOTE
                                    : DISASSEMBLY_MISSING_NOTE " " EARLIER_CODE_NOTE;
    return subject->code_is_own ? NULL : EARLIER_CODE_NOTE;
}
