// Counts the tokens in the bodies of a recording's generated methods, and lists those that lack a
// name, and the bodies whose types are found at fault. The last line holds the counts.
#include "cil/check_types.h"
#include "record/body_parts.h"
#include "record/cursor.h"
#include "record/recording.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct census {
    uint64_t bodies;
    uint64_t il_only; // dynamic methods whose tokens or whole body are missing
    uint64_t tokens;
    uint64_t unnamed;
    uint64_t invalid;
    uint64_t partly_named;
    uint64_t type_verdicts[IL_UNCHECKED + 1];
    uint64_t tolerated;
};

// "?" stands for an unknown type, unless it follows a type, as in "int?".
static bool holds_unknown(struct span name)
{
    for (size_t i = 0; i < name.size; i++) {
        if (name.data[i] == '?' && (i == 0 || strchr("<(, .", name.data[i - 1])))
            return true;
    }
    return false;
}

static uint64_t *fault_counter(struct census *census, const struct body_token *token)
{
    if (token->kind == TOKEN_INVALID)
        return &census->invalid;
    if (token->flags & TOKEN_UNNAMED)
        return &census->unnamed;
    if (token->kind == TOKEN_STRING)
        return NULL;
    if (token->text.size == 0 && token->kind != TOKEN_SIGNATURE)
        return &census->unnamed;
    if (holds_unknown(token->text) || holds_unknown(token->signature))
        return &census->partly_named;
    return NULL;
}

static void print_span(struct span text)
{
    printf(" %.*s", (int)text.size, text.data ? (const char *)text.data : "");
}

static void check_types(struct census *census, const struct record_compilation *compilation,
                        const struct record_body *body)
{
    struct il_fault fault;
    enum il_verdict verdict = il_check_types(body->il, body->clauses, body->descriptions, &fault);
    if (verdict == IL_BROKEN && fault.is_harmless) {
        census->tolerated++;
        return;
    }
    census->type_verdicts[verdict]++;
    if (verdict == IL_BROKEN) {
        printf("%s in", fault.message);
        print_span(compilation->name);
        printf("\n");
    }
}

static void count_body(struct census *census, const struct record_compilation *compilation,
                       const struct record_body *body)
{
    if (!body || (body->flags & BODY_IL_ONLY)) {
        census->il_only += compilation->kind == KIND_DYNAMIC;
        return;
    }
    census->bodies++;
    if (compilation->status == STATUS_OK)
        check_types(census, compilation, body);
    struct reader tokens = reader_of(body->tokens);
    for (struct body_token token; body_token_next(&tokens, &token);) {
        census->tokens++;
        uint64_t *counter = fault_counter(census, &token);
        if (!counter)
            continue;
        ++*counter;
        printf("%08" PRIx32 " in", token.token);
        print_span(compilation->name);
        print_span(token.text);
        print_span(token.signature);
        printf("\n");
    }
}

static bool count_process(struct census *census, const char *folder)
{
    struct cursor *cursor = cursor_open(folder, CURSOR_KEEP_BODIES);
    if (!cursor)
        return false;
    for (struct record record; cursor_next(cursor, &record);) {
        const struct record_compilation *compilation = &record.compilation;
        if (record.type == RECORD_COMPILATION && compilation->kind != KIND_STUB &&
            compilation->status != STATUS_UNFINISHED)
            count_body(census, compilation, cursor_body(cursor, compilation->body));
    }
    bool whole = !cursor_health(cursor).out_of_memory;
    cursor_close(cursor);
    return whole;
}

int main(int argc, char **argv)
{
    struct recording recording;
    struct error error;
    if (argc != 2 || !recording_open(&recording, argv[1], &error)) {
        (void)fputs("usage: token_census RECORDING\n", stderr);
        return 2;
    }
    struct census census = {0};
    bool whole = true;
    for (size_t i = 0; whole && i < recording.process_count; i++)
        whole = count_process(&census, recording.processes[i].folder);
    recording_close(&recording);
    printf("bodies=%" PRIu64 " il_only=%" PRIu64 " tokens=%" PRIu64 " unnamed=%" PRIu64
           " invalid=%" PRIu64 " partly_named=%" PRIu64,
           census.bodies, census.il_only, census.tokens, census.unnamed, census.invalid,
           census.partly_named);
    printf(" well_typed=%" PRIu64 " partly_checked=%" PRIu64 " unchecked=%" PRIu64
           " tolerated=%" PRIu64 "\n",
           census.type_verdicts[IL_SOUND], census.type_verdicts[IL_PARTLY_CHECKED],
           census.type_verdicts[IL_UNCHECKED], census.tolerated);
    return whole ? 0 : 2;
}
