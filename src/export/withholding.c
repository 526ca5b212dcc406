#include "export/withholding.h"

#include "record/body_parts.h"
#include "record/regex_names.h"

struct record_compilation shared_compilation(const struct event *event, bool with_strings)
{
    struct record_compilation compiled = event->record->compilation;
    if (!with_strings) {
        compiled.name = text_before_pattern(compiled.name);
        compiled.pattern = (struct span){0};
    }
    return compiled;
}

struct site_row shared_site_row(const struct site_row *row, bool with_strings)
{
    static const char stand_in[] = "(left out)";
    struct site_row shared = *row;
    if (with_strings)
        return shared;
    if (shared.stats.pattern[0])
        memcpy(shared.stats.pattern, stand_in, sizeof stand_in);
    shared.failed_name = text_before_pattern(shared.failed_name);
    return shared;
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

bool shared_body_open(struct shared_body *shared, const struct event *event, bool with_strings)
{
    const struct record_body *body = cursor_body(event->cursor, event->record->compilation.body);
    *shared = (struct shared_body){.body = body};
    if (!body || with_strings)
        return true;
    shared->copy = *body;
    shared->body = &shared->copy;
    shared->spells_pattern = is_of_regex(event);
    shared->copy.tokens = withhold_from_tokens(body->tokens, &shared->tokens);
    if (body->flags & BODY_CODE_HAS_NO_LITERALS && !shared->spells_pattern) {
        shared->copy.call_targets =
            withhold_from_call_targets(body->call_targets, &shared->call_targets);
    } else {
        shared->hides_code = body->code.size > 0;
        shared->copy.code = shared->copy.call_targets = (struct span){0};
    }
    return !shared->tokens.failed && !shared->call_targets.failed;
}

void shared_body_close(struct shared_body *shared)
{
    buffer_free(&shared->tokens);
    buffer_free(&shared->call_targets);
}
