#include "view/methods/listing_limits.h"

#include "cil/body.h"
#include "cil/decode.h"

enum {
    LINE_BYTES = 256,
    CASE_BYTES = 64 // what one of a switch's targets costs as JSON
};

bool listed_take(size_t *room, size_t text_bytes)
{
    size_t lines = 1 + text_bytes / LINE_BYTES;
    bool fits = lines <= *room;
    *room = fits ? *room - lines : 0;
    return fits;
}

static size_t text_bytes_of(const struct token_table *tokens, uint32_t token)
{
    const struct body_token *named = token_table_find(tokens, token);
    return named ? named->text.size + named->signature.size : 0;
}

// Reads one item of a list, and gives the size of its text. False at the end of the list.
typedef bool item_reader(struct reader *list, const struct token_table *tokens, size_t *bytes);

static bool next_instruction(struct reader *il, const struct token_table *tokens, size_t *bytes)
{
    struct instruction instruction;
    if (!instruction_next(il, &instruction))
        return false;
    *bytes = opcode_takes_token(instruction.opcode)
                 ? text_bytes_of(tokens, (uint32_t)instruction.operand)
                 : instruction_target_count(&instruction) * CASE_BYTES;
    return true;
}

static bool next_local(struct reader *locals, UNUSED const struct token_table *tokens,
                       size_t *bytes)
{
    *bytes = reader_counted(locals).size;
    return !locals->failed;
}

static bool next_clause(struct reader *clauses, const struct token_table *tokens, size_t *bytes)
{
    struct il_clause clause;
    if (!il_clause_next(clauses, &clause))
        return false;
    *bytes = text_bytes_of(tokens, clause.token_or_filter);
    return true;
}

static struct span start_of(struct span list, item_reader *next, const struct token_table *tokens,
                            size_t room, size_t *left_out)
{
    struct reader reader = reader_of(list);
    for (size_t bytes = 0, offset = 0; next(&reader, tokens, &bytes); offset = reader.offset) {
        if (listed_take(&room, bytes))
            continue;
        list.size = offset < list.size ? offset : list.size;
        ++*left_out;
    }
    return list;
}

struct listed_body listed_body_of(const struct record_body *body, const struct token_table *tokens,
                                  size_t most_lines)
{
    struct listed_body listed = {0};
    listed.il = start_of(body->il, next_instruction, tokens, most_lines, &listed.left_out);
    listed.locals = start_of(body->locals, next_local, tokens, most_lines, &listed.left_out);
    listed.clauses = start_of(body->clauses, next_clause, tokens, most_lines, &listed.left_out);
    return listed;
}
