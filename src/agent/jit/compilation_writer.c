#include "agent/jit/compilation_writer.h"

#include "agent/core/session_state.h"
#include "agent/jit/bodies.h"
#include "agent/journal/journal.h"

static struct record row_of(const struct active_jit *jit)
{
    struct record record = {.type = RECORD_COMPILATION, .compilation = jit->row};
    struct record_compilation *row = &record.compilation;
    row->name = buffer_span(&jit->name);
    row->signature = buffer_span(&jit->signature);
    row->instantiation = buffer_span(&jit->instantiation);
    row->image = definition_id(jit->image);
    row->jit_stack = definition_id(jit->jit_stack);
    row->creator = definition_id(jit->creator);
    if (jit->dynamic_info)
        row->pattern = buffer_span(&jit->dynamic_info->pattern);
    return record;
}

static struct journal_needs needs_of(const struct active_jit *jit)
{
    return (struct journal_needs){.definitions = {jit->image, jit->jit_stack, jit->creator}};
}

void compilation_write(const struct active_jit *jit)
{
    struct record record = row_of(jit);
    struct journal_needs needs = needs_of(jit);
    // This grows while the JIT runs, so another thread must not read it for an unfinished row.
    if (!jit->inlining.failed)
        record.compilation.inlining = buffer_span(&jit->inlining);
    if (!jit->is_generated && jit->row.status != STATUS_FAILED && !session_has(FEATURE_ALL_CODE)) {
        journal_write(&record, &needs);
        return;
    }
    struct body body;
    if (body_describe(&body, jit)) {
        record.compilation.body = body.record.body.hash;
        if (jit->is_generated && !(jit->row.flags & COMPILED_AGAIN))
            record.compilation.shape = body.shape;
        if (journal_write_if_body_known(&record, &needs)) {
            body_free(&body);
            return;
        }
        body_add_descriptions(&body, jit);
        body_add_code(&body, jit);
        needs.body = &body.record;
    }
    journal_write(&record, &needs);
    body_free(&body);
}

void compilation_write_unfinished_with(const struct active_jit *jit, uint64_t now,
                                       const struct body *body)
{
    struct record record = row_of(jit);
    struct journal_needs needs = needs_of(jit);
    record.compilation.status = STATUS_UNFINISHED;
    record.compilation.jit_ns = now - jit->row.start_ns;
    record.compilation.nested_ns = 0;
    if (body) {
        record.compilation.body = body->record.body.hash;
        needs.body = &body->record;
    }
    journal_write(&record, &needs);
}

void compilation_write_unfinished(const struct active_jit *jit, uint64_t now)
{
    struct body body;
    compilation_write_unfinished_with(jit, now, body_describe_il_only(&body, jit) ? &body : NULL);
    body_free(&body);
}
