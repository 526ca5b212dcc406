#include "view/withholding.h"

#include "record/body_parts.h"
#include "record/regex_names.h"

record_mask visible_records(enum audience audience)
{
    if (audience == AUDIENCE_OWNER)
        return ~(record_mask)0;
    // A checkpoint's ledger holds patterns. They reach an output only in a finding, where
    // withhold_from_site_row takes them out.
    return RECORDS_OF(RECORD_COMPILATION) | RECORDS_OF(RECORD_FREE) |
           RECORDS_OF(RECORD_MODULE_LOAD) | RECORDS_OF(RECORD_MODULE_UNLOAD) |
           RECORDS_OF(RECORD_COLLECTION) | RECORDS_OF(RECORD_COLLECTED) |
           RECORDS_OF(RECORD_MEMORY) | RECORDS_OF(RECORD_CHECKPOINT) |
           RECORDS_OF(RECORD_EMITTED_TYPE) | RECORDS_OF(RECORD_CONTEXT_UNLOAD) |
           RECORDS_OF(RECORD_EARLIER_FREE) | RECORDS_OF(RECORD_FINALIZER) |
           RECORDS_OF(RECORD_CREATED_TYPE) | RECORDS_OF(RECORD_READY);
}

struct span visible_name(struct span name, enum audience audience)
{
    return audience == AUDIENCE_OWNER ? name : text_before_pattern(name);
}

struct span visible_string(struct span string, enum audience audience)
{
    return audience == AUDIENCE_OWNER ? string : (struct span){0};
}

struct span visible_command(struct span command, enum audience audience)
{
    const uint8_t *end = command.size ? memchr(command.data, 0, command.size) : NULL;
    if (audience != AUDIENCE_OWNER && end)
        command.size = (size_t)(end + 1 - command.data);
    return command;
}

void withhold_from_compilation(struct record_compilation *compiled, enum audience audience)
{
    compiled->name = visible_name(compiled->name, audience);
    compiled->pattern = visible_string(compiled->pattern, audience);
}

void withhold_from_site_row(struct site_row *row, enum audience audience)
{
    static const char stand_in[] = "(left out)";
    if (audience != AUDIENCE_OWNER && row->stats.pattern[0])
        (void)strncpy(row->stats.pattern, stand_in, sizeof row->stats.pattern);
    row->failed_name = visible_name(row->failed_name, audience);
    row->ill_typed.name = visible_name(row->ill_typed.name, audience);
    row->slow.name = visible_name(row->slow.name, audience);
    row->unoptimized.name = visible_name(row->unoptimized.name, audience);
}

static bool is_of_regex(const struct event *event)
{
    const struct record_compilation *compiled = &event->record->compilation;
    const struct origin *origin = sites_origin(event->sites, compiled->creator);
    return compiled->pattern.size || name_is_of_regex(compiled->name) ||
           (origin && origin->generator == GENERATOR_REGEX);
}

static struct span withhold_from_tokens(struct span tokens, struct buffer *out)
{
    struct reader reader = reader_of(tokens);
    for (struct body_token token; body_token_next(&reader, &token);) {
        if (token.kind == TOKEN_STRING) {
            token.flags |= TOKEN_WITHHELD;
            token.text = (struct span){0};
        }
        token.text = text_before_pattern(token.text);
        body_token_append(out, &token);
    }
    return buffer_span(out);
}

static struct span withhold_from_call_targets(struct span targets, struct buffer *out)
{
    struct reader reader = reader_of(targets);
    for (struct call_target target; call_target_next(&reader, &target);) {
        target.name = text_before_pattern(target.name);
        call_target_append(out, &target);
    }
    return buffer_span(out);
}

bool visible_body_open(struct visible_body *visible, const struct event *recorded,
                       const struct record_body *body, enum audience audience)
{
    *visible = (struct visible_body){.body = body};
    if (!body || audience == AUDIENCE_OWNER)
        return true;
    struct record_body *copy = &visible->copy;
    *copy = *body;
    visible->body = copy;
    copy->tokens = withhold_from_tokens(body->tokens, &visible->tokens);
    visible->hides_il = is_of_regex(recorded);
    if (visible->hides_il)
        copy->il = (struct span){0};
    if (body->flags & BODY_CODE_HAS_NO_LITERALS && !visible->hides_il) {
        copy->call_targets = withhold_from_call_targets(body->call_targets, &visible->call_targets);
    } else {
        visible->hides_code = body->code.size > 0;
        copy->code = copy->call_targets = (struct span){0};
    }
    return !visible->tokens.failed && !visible->call_targets.failed;
}

void visible_body_close(struct visible_body *visible)
{
    buffer_free(&visible->tokens);
    buffer_free(&visible->call_targets);
}
