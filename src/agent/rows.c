#include "agent/rows.h"

#include "agent/agent.h"
#include "agent/bodies.h"
#include "agent/journal.h"

static struct record row_of(const struct flight *flight)
{
    struct record record = {.type = RECORD_COMPILATION, .compilation = flight->row};
    struct record_compilation *row = &record.compilation;
    row->name = buffer_span(&flight->name);
    row->signature = buffer_span(&flight->signature);
    row->image = definition_id(flight->image);
    row->jit_stack = definition_id(flight->jit_stack);
    row->creator = definition_id(flight->creator);
    if (flight->source)
        row->pattern = buffer_span(&flight->source->pattern);
    return record;
}

static struct journal_needs needs_of(const struct flight *flight)
{
    return (struct journal_needs){
        .definitions = {flight->image, flight->jit_stack, flight->creator}};
}

void row_write(const struct flight *flight)
{
    struct record record = row_of(flight);
    struct journal_needs needs = needs_of(flight);
    if (!flight->is_generated && flight->row.status != STATUS_FAILED &&
        !(agent.features & FEATURE_ALL_CODE)) {
        journal_write(&record, &needs);
        return;
    }
    struct body body;
    if (body_describe(&body, flight)) {
        record.compilation.body = body.record.body.hash;
        if (flight->is_generated && !(flight->row.flags & COMPILED_AGAIN))
            record.compilation.shape = body.shape;
        if (journal_write_if_body_known(&record, &needs)) {
            body_free(&body);
            return;
        }
        body_add_code(&body, flight);
        needs.body = &body.record;
    }
    journal_write(&record, &needs);
    body_free(&body);
}

void row_write_unfinished(const struct flight *flight, uint64_t now)
{
    struct record record = row_of(flight);
    struct journal_needs needs = needs_of(flight);
    record.compilation.status = STATUS_UNFINISHED;
    record.compilation.jit_ns = now - flight->row.start_ns;
    record.compilation.nested_ns = 0;
    struct body body;
    if (body_describe_il_only(&body, flight)) {
        record.compilation.body = body.record.body.hash;
        needs.body = &body.record;
    }
    journal_write(&record, &needs);
    body_free(&body);
}
