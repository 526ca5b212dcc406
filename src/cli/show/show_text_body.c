// The body of a method in the text of `show`: locals, clauses, IL, callees and machine code.
#include "base/text.h"
#include "cli/show/show_forms.h"
#include "cli/show/show_section.h"
#include "view/methods/disassembly.h"
#include "view/methods/il_text.h"

#include <inttypes.h>

enum {
    OPCODE_WIDTH = 12,
    BYTES_WIDTH = 22,
    MOST_BAD_BYTES = 16
};

static void begin_line(struct screen *screen, bool is_marked, enum style style)
{
    if (is_marked)
        screen_style(screen, style);
    buffer_append_text(&screen->text, is_marked ? "  > " : "    ");
}

static void end_line(struct screen *screen, bool is_marked)
{
    if (is_marked)
        screen_style(screen, STYLE_PLAIN);
    buffer_append_u8(&screen->text, '\n');
}

static void append_literal(struct buffer *text, struct span literal)
{
    struct buffer quoted = {0};
    for (size_t i = 0; i < literal.size; i++) {
        if (literal.data[i] == '"' || literal.data[i] == '\\')
            buffer_append_u8(&quoted, '\\');
        buffer_append_u8(&quoted, literal.data[i]);
    }
    buffer_append_u8(text, '"');
    text_append_safe(text, buffer_span(&quoted));
    buffer_append_u8(text, '"');
    text->failed |= quoted.failed;
    buffer_free(&quoted);
}

static void append_named(struct buffer *text, const struct body_token *token)
{
    if (token->kind == TOKEN_STRING) {
        append_literal(text, token->text);
        return;
    }
    text_append_safe(text, token->text);
    text_append_safe(text, token->signature);
    if (token->flags & TOKEN_DYNAMIC)
        buffer_append_text(text, "  [dynamic]");
}

static void append_token(struct buffer *text, const struct token_table *tokens, uint32_t token)
{
    const struct body_token *named = token_table_find(tokens, token);
    if (named) {
        append_named(text, named);
        return;
    }
    buffer_append_u8(text, '(');
    token_table_describe(tokens, token, text);
    buffer_append_u8(text, ')');
}

static void append_operand(struct buffer *text, const struct token_table *tokens,
                           const struct instruction *instruction)
{
    enum operand_kind kind = instruction->opcode->operand;
    if (opcode_takes_token(instruction->opcode)) {
        append_token(text, tokens, (uint32_t)instruction->operand);
    } else if (kind >= OPERAND_SHORT_BRANCH) {
        for (size_t i = 0; i < instruction_target_count(instruction); i++) {
            buffer_append_text(text, i ? ", " : "");
            il_append_label(text, instruction_target(instruction, i));
        }
    } else if (kind >= OPERAND_FLOAT32) {
        il_append_real(text, instruction);
    } else {
        buffer_printf(text, "%" PRId64, instruction->operand);
    }
}

static size_t append_hex(struct buffer *text, struct span bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        buffer_printf(text, "%02x", bytes.data[i]);
    return 2 * bytes.size;
}

static void append_undecodable(const struct listing *listing, uint32_t offset,
                               struct screen *screen)
{
    struct span il = listing->row->body->il;
    size_t left = il.size - offset;
    bool is_marked = listing->diagnosis.found && listing->diagnosis.offset >= offset;
    begin_line(screen, is_marked, STYLE_ALARM);
    il_append_label(&screen->text, offset);
    buffer_printf(&screen->text, "  %-*s ", OPCODE_WIDTH, "(bad)");
    (void)append_hex(&screen->text, (struct span){il.data + offset,
                                                  left < MOST_BAD_BYTES ? left : MOST_BAD_BYTES});
    buffer_append_text(&screen->text, left > MOST_BAD_BYTES ? "…" : "");
    end_line(screen, is_marked);
}

static void mark_cut(struct span listed, struct span whole, struct screen *screen)
{
    show_note(screen, listed.size < whole.size ? LISTED_CUT_NOTE : NULL);
}

static void print_il(const struct listing *listing, struct screen *screen)
{
    const struct diagnosis *diagnosis = &listing->diagnosis;
    struct buffer *text = &screen->text;
    struct reader reader = reader_of(listing->listed.il);
    struct instruction next = {0};
    while (instruction_next(&reader, &next)) {
        bool is_marked =
            diagnosis->found && diagnosis->offset >= next.offset && diagnosis->offset < next.end;
        begin_line(screen, is_marked, STYLE_ALARM);
        il_append_label(text, next.offset);
        if (next.opcode->operand == OPERAND_NONE) {
            buffer_printf(text, "  %s", next.opcode->name);
        } else {
            buffer_printf(text, "  %-*s ", OPCODE_WIDTH, next.opcode->name);
            append_operand(text, &listing->tokens, &next);
        }
        if (is_marked)
            buffer_printf(text, "    <-- %s", diagnosis->rule);
        end_line(screen, is_marked);
    }
    if (reader.failed)
        append_undecodable(listing, next.offset, screen);
}

static void print_locals(struct span locals, struct screen *screen)
{
    if (locals.size)
        show_heading(screen, "Locals");
    struct reader reader = reader_of(locals);
    for (size_t i = 0; reader_left(&reader); i++) {
        buffer_printf(&screen->text, "    %zu  ", i);
        text_append_safe(&screen->text, reader_counted(&reader));
        buffer_append_u8(&screen->text, '\n');
    }
}

static void append_range(struct buffer *text, uint32_t offset, uint32_t size)
{
    il_append_label(text, offset);
    buffer_append_text(text, " to ");
    il_append_label(text, (int64_t)offset + size);
}

static void print_clauses(const struct listing *listing, struct screen *screen)
{
    struct buffer *text = &screen->text;
    struct reader reader = reader_of(listing->listed.clauses);
    if (reader_left(&reader))
        show_heading(screen, "Exception clauses");
    for (struct il_clause clause; il_clause_next(&reader, &clause);) {
        buffer_append_text(text, "    try ");
        append_range(text, clause.try_offset, clause.try_size);
        buffer_printf(text, "  %-7s ", il_clause_word(&clause));
        append_range(text, clause.handler_offset, clause.handler_size);
        if (clause.kind == CLAUSE_CATCH) {
            buffer_append_text(text, "  ");
            append_token(text, &listing->tokens, clause.token_or_filter);
        } else if (clause.kind == CLAUSE_FILTER) {
            buffer_append_text(text, "  decided at ");
            il_append_label(text, clause.token_or_filter);
        }
        buffer_append_u8(text, '\n');
    }
}

static void print_callees(const struct listing *listing, struct screen *screen)
{
    struct buffer used = {0};
    token_table_list(&listing->tokens, listing->row->body->il, TOKEN_METHOD, true, &used);
    if (used.size)
        show_heading(screen, "Calls");
    const struct body_token *const *items = (const struct body_token *const *)used.data;
    for (size_t i = 0; i < used.size / sizeof(const struct body_token *); i++) {
        begin_line(screen, false, STYLE_PLAIN);
        append_named(&screen->text, items[i]);
        end_line(screen, false);
    }
    screen->text.failed |= used.failed;
    buffer_free(&used);
}

static void print_instruction(const struct machine_instruction *instruction, bool is_marked,
                              struct screen *screen)
{
    struct buffer *text = &screen->text;
    if (instruction->label)
        buffer_printf(text, "  L%u:\n", instruction->label);
    begin_line(screen, is_marked, STYLE_STRONG);
    buffer_printf(text, "0x%" PRIx64 "  ", instruction->address);
    size_t width = append_hex(text, instruction->bytes);
    text_append_spaces(text, width < BYTES_WIDTH ? BYTES_WIDTH - width : 1);
    buffer_append_text(text, instruction->labelled_text);
    if (instruction->target.size) {
        buffer_append_text(text, "  ; ");
        text_append_safe(text, instruction->target);
    }
    end_line(screen, is_marked);
}

static void print_machine_code(const struct showing *showing, struct screen *screen)
{
    const struct listing *listing = &showing->subject->listing;
    const struct record_body *body = listing->row->body;
    if (!listing->row->compiled->address)
        return;
    show_heading(screen, "Machine code");
    struct buffer note = {0};
    show_note(screen, listing_code_note(listing, &note));
    screen->text.failed |= note.failed;
    buffer_free(&note);
    // The listed code may be that of an earlier compilation. The address that was asked for is
    // marked in it only if both are of one size, and so probably laid out alike.
    bool can_mark = showing->address && body->code.size == listing->row->compiled->code_bytes;
    uint64_t marked = showing->address - listing->row->compiled->address + body->code_address;
    struct disassembly *disassembly = disassembly_open(body, listing->machine);
    screen->text.failed |= !disassembly;
    size_t room = SHOW_MOST_LINES;
    for (struct machine_instruction next; disassembly && disassembly_next(disassembly, &next);) {
        if (!listed_take(&room, next.target.size)) {
            show_note(screen, LISTED_CUT_NOTE);
            break;
        }
        print_instruction(&next, can_mark && marked - next.address < next.bytes.size, screen);
    }
    disassembly_close(disassembly);
}

void show_body(const struct showing *showing, struct screen *screen)
{
    const struct listing *listing = &showing->subject->listing;
    const struct record_body *body = listing->row->body;
    if (body) {
        print_locals(listing->listed.locals, screen);
        mark_cut(listing->listed.locals, body->locals, screen);
        print_clauses(listing, screen);
        mark_cut(listing->listed.clauses, body->clauses, screen);
    }
    show_heading(screen, "IL");
    show_note(screen, listing_il_note(listing));
    if (!body)
        return;
    print_il(listing, screen);
    mark_cut(listing->listed.il, body->il, screen);
    print_callees(listing, screen);
    print_machine_code(showing, screen);
}
