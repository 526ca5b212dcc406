// Reads every method body of the given assemblies.
//   il_dump decode FILE...  prints digests in the same form as tests/programs/IlOracle.cs
//   il_dump check FILE...   checks each body as it is and rewritten; prints faults, then counts
#include "cil/check_scope.h"
#include "cil/decode.h"
#include "cil/rewrite.h"
#include "metadata/image.h"

#include <inttypes.h>
#include <stdio.h>

struct method {
    const char *path;
    const struct image *image;
    uint32_t token;
    struct method_body body;
};

static size_t as_stored, with_prologue, with_epilogue;

static void add(uint64_t *digest, int64_t value)
{
    *digest = (*digest ^ (uint64_t)value) * 0x100000001B3 + (*digest >> 32);
}

static void print_digest(const struct method *method)
{
    uint64_t digest = 1;
    add(&digest, method->body.max_stack);
    add(&digest, method->body.locals_token);
    add(&digest, method->body.zeroes_locals);
    struct reader reader = reader_of(method->body.code);
    for (struct instruction instruction; instruction_next(&reader, &instruction);) {
        add(&digest, instruction.offset);
        add(&digest, instruction.code);
        add(&digest, instruction.operand);
        for (size_t i = 0; i < instruction_target_count(&instruction); i++)
            add(&digest, instruction_target(&instruction, i));
    }
    struct buffer clauses = {0};
    bool is_whole = !reader.failed && method_body_clauses(method->body.sections, &clauses);
    reader = reader_of(buffer_span(&clauses));
    for (struct il_clause clause; il_clause_next(&reader, &clause);) {
        add(&digest, clause.kind);
        add(&digest, clause.try_offset);
        add(&digest, clause.try_size);
        add(&digest, clause.handler_offset);
        add(&digest, clause.handler_size);
        if (clause.kind == CLAUSE_CATCH || clause.kind == CLAUSE_FILTER)
            add(&digest, clause.token_or_filter);
    }
    buffer_free(&clauses);
    printf("%08x %016" PRIx64 "%s\n", method->token, digest, is_whole ? "" : " unreadable");
}

static void print_opcodes(void)
{
    for (unsigned code = 0; code < 0x200; code++) {
        const struct opcode *opcode = opcode_find(code);
        if (opcode)
            printf("opcode %03x %s operand %zu pops %u pushes %u\n", code, opcode->name,
                   opcode_operand_size(opcode), opcode->pops, opcode->pushes);
    }
}

static bool is_sound(const struct method *method, const struct method_body *body, const char *form)
{
    struct il_fault fault;
    enum il_verdict verdict = il_check_in_scope(&method->image->scope, method->token, body, &fault);
    if (verdict != IL_SOUND)
        printf("%s %08x %s: verdict %d %s\n", method->path, method->token, form, verdict,
               fault.message);
    return verdict == IL_SOUND;
}

static bool has_tail_call(struct span code)
{
    struct reader il = reader_of(code);
    for (struct instruction instruction; instruction_next(&il, &instruction);)
        if (instruction.code == OP_TAIL || instruction.code == OP_JMP)
            return true;
    return false;
}

static bool is_sound_rewritten(const struct method *method, bool has_epilogue)
{
    static const uint8_t ADDED[] = {OP_LDNULL, OP_POP};
    struct span added = {ADDED, sizeof ADDED};
    struct il_additions additions = {
        .prologue = added, .epilogue = has_epilogue ? added : (struct span){0}, .extra_stack = 1};
    struct buffer bytes = {0};
    struct method_body body;
    bool is_rewritten = il_rewrite(&method->body, &additions, &bytes, NULL) &&
                        method_body_read(buffer_span(&bytes), &body);
    if (!is_rewritten)
        printf("%s %08x: not rewritten\n", method->path, method->token);
    bool result = is_rewritten && is_sound(method, &body, "rewritten");
    buffer_free(&bytes);
    return result;
}

static void check_every_form(const struct method *method)
{
    as_stored += is_sound(method, &method->body, "as stored");
    with_prologue += is_sound_rewritten(method, false);
    if (!has_tail_call(method->body.code))
        with_epilogue += is_sound_rewritten(method, true);
}

static bool read_file(const char *path, struct buffer *bytes)
{
    static uint8_t block[64 * 1024];
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    while (!feof(file) && !ferror(file))
        buffer_append(bytes, block, fread(block, 1, sizeof block, file));
    return fclose(file) == 0 && !bytes->failed;
}

static bool visit_bodies(const char *path, void (*visit)(const struct method *))
{
    struct buffer bytes = {0};
    struct image image;
    bool is_read =
        read_file(path, &bytes) && image_open(&image, bytes.data, bytes.size, IMAGE_FLAT);
    uint32_t count = is_read ? tables_row_count(&image.tables, TABLE_METHOD_DEF) : 0;
    for (uint32_t row = 1; is_read && row <= count; row++) {
        struct method method = {
            .path = path, .image = &image, .token = token_of(TABLE_METHOD_DEF, row)};
        uint32_t rva = tables_cell(&image.tables, method.token, COLUMN_METHOD_DEF_RVA);
        if (rva && (is_read = method_body_read(image_at(&image, rva), &method.body)))
            visit(&method);
    }
    buffer_free(&bytes);
    return is_read;
}

int main(int argc, char **argv)
{
    bool decodes = argc > 1 && strcmp(argv[1], "decode") == 0;
    if (decodes)
        print_opcodes();
    for (int i = 2; i < argc; i++) {
        if (decodes)
            printf("file %s\n", argv[i]);
        if (!visit_bodies(argv[i], decodes ? print_digest : check_every_form)) {
            (void)fprintf(stderr, "%s cannot be read\n", argv[i]);
            return 1;
        }
    }
    if (!decodes)
        printf("%zu %zu %zu\n", as_stored, with_prologue, with_epilogue);
    return 0;
}
