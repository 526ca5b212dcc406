// Reads every method body of the given assemblies.
//   il_dump decode FILE...  prints digests in the same form as tests/programs/IlOracle.cs
//   il_dump FORM FILE...    checks each body in one of FORM_NAMES; prints faults, then how many
//                           bodies are sound and how many were refused for a tail call
#include "cil/check_scope.h"
#include "cil/decode.h"
#include "cil/emit.h"
#include "cil/rewrite.h"
#include "metadata/image.h"
#include "metadata/method_result.h"
#include "metadata/signature.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct method {
    const char *path;
    const struct image *image;
    uint32_t token;
    struct method_body body;
};

enum form {
    FORM_STORED,
    FORM_COUNTED,  // a prologue
    FORM_TIMED,    // a prologue, a fault handler, an epilogue and a local for the result
    FORM_INSERTED, // a prologue, and code before and after each call, as in a MoveNext
    FORM_COMBINED, // all of these at once
    FORM_COUNT
};

// Stand for the signatures that the agent adds to a module.
enum {
    CALL_TOKEN = 0x11FFFFFE,
    LOCALS_TOKEN = 0x11FFFFFF,
    CALL_ARGUMENTS = 3,
};

static const char *const FORM_NAMES[] = {"stored", "counted", "timed", "inserted", "combined"};
static enum form form;
static size_t sound, refused_tail_calls;
static const struct metadata_scope_calls *image_calls;
static struct buffer new_locals;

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

static bool is_sound(const struct method *method, const struct method_body *body)
{
    struct il_fault fault;
    enum il_verdict verdict =
        il_check_in_scope(method->image, &method->image->scope, method->token, body, &fault);
    if (verdict != IL_SOUND)
        printf("%s %08x: verdict %d %s\n", method->path, method->token, verdict, fault.message);
    return verdict == IL_SOUND;
}

static bool blob_or_added(const struct metadata_scope *scope, uint32_t token, struct span *blob,
                          uint32_t *method)
{
    static const uint8_t CALL[] = {SIGNATURE_MANAGED, CALL_ARGUMENTS, ELEMENT_I8,
                                   ELEMENT_I8,        ELEMENT_I8,     ELEMENT_I8};
    if (token != CALL_TOKEN && token != LOCALS_TOKEN)
        return image_calls->blob(scope, token, blob, method);
    *blob = token == CALL_TOKEN ? (struct span){CALL, sizeof CALL} : buffer_span(&new_locals);
    return true;
}

static void admit_added_signatures(struct image *image)
{
    static struct metadata_scope_calls calls;
    image_calls = image->scope.calls;
    calls = *image_calls;
    calls.blob = blob_or_added;
    image->scope.calls = &calls;
}

// Returns the new local's index. The checker counts locals, and does not read their types.
static uint32_t add_local(const struct method *method)
{
    struct span blob = {0};
    uint32_t count = 0, unused = 0;
    if (image_calls->blob(&method->image->scope, method->body.locals_token, &blob, &unused)) {
        struct reader reader = reader_of(blob);
        (void)reader_u8(&reader);
        count = signature_read_unsigned(&reader);
    }
    buffer_clear(&new_locals);
    buffer_append_u8(&new_locals, SIGNATURE_LOCALS);
    signature_append_unsigned(&new_locals, count + 1);
    return count;
}

static struct span added_code(void)
{
    static struct buffer il;
    if (!il.size) {
        for (int i = 0; i < CALL_ARGUMENTS; i++)
            emit(&il, OP_LDC_I8, i);
        emit_native_call(&il, 1, CALL_TOKEN);
        emit(&il, OP_POP, 0);
    }
    return buffer_span(&il);
}

// Nothing may come between a prefix and its instruction, or between a tail call and its `ret`.
static void insert_around_calls(struct span code, struct buffer *insertions)
{
    static const uint8_t CODE[] = {OP_LDNULL, OP_POP};
    struct reader il = reader_of(code);
    bool is_prefixed = false, follows_call = false;
    for (struct instruction instruction; instruction_next(&il, &instruction);) {
        bool is_call = instruction.code == OP_CALL && !is_prefixed;
        if (is_call || follows_call)
            buffer_append(insertions,
                          &(struct il_insertion){instruction.offset, {CODE, sizeof CODE}},
                          sizeof(struct il_insertion));
        follows_call = is_call;
        is_prefixed = instruction.opcode->name[strlen(instruction.opcode->name) - 1] == '.';
    }
}

static int compare_moves(const void *offset, const void *move)
{
    int64_t difference = *(const int64_t *)offset - ((const struct il_move *)move)->old_offset;
    return (difference > 0) - (difference < 0);
}

static bool is_moved_to(const struct buffer *map, int64_t old_offset, int64_t new_offset)
{
    const struct il_move *move =
        bsearch(&old_offset, map->data, map->size / sizeof *move, sizeof *move, compare_moves);
    return move && move->new_offset == new_offset;
}

static bool does_the_same(const struct instruction *old, const struct instruction *new,
                          const struct buffer *map)
{
    size_t targets = instruction_target_count(old);
    if (!targets)
        return new->code == old->code &&new->operand == old->operand;
    bool is_same =
        new->code == opcode_widened(old->code) && instruction_target_count(new) == targets;
    for (size_t i = 0; is_same && i < targets; i++)
        is_same = is_moved_to(map, instruction_target(old, i), instruction_target(new, i));
    return is_same;
}

// Sound IL may still be another program: each old instruction must be where the map says.
static bool follows_map(const struct method *method, const struct il_additions *additions,
                        struct span new_code, const struct buffer *map)
{
    const struct il_move *moves = (const struct il_move *)map->data;
    size_t count = map->size / sizeof *moves, index = 0, inserted = 0;
    struct reader il = reader_of(method->body.code);
    for (struct instruction old, new; instruction_next(&il, &old); index++) {
        if (index == count || moves[index].old_offset != old.offset)
            return false;
        struct reader new_il = reader_of(new_code);
        (void)reader_take(&new_il, moves[index].new_offset);
        if (inserted < additions->insertion_count &&
            additions->insertions[inserted].offset == old.offset) {
            struct span code = additions->insertions[inserted++].code;
            if (!span_equals(reader_take(&new_il, code.size), code))
                return false;
        }
        bool is_replaced = old.code == OP_RET && additions->epilogue.size;
        if (!instruction_next(&new_il, &new) || !(is_replaced || does_the_same(&old, &new, map)))
            return false;
    }
    return index == count;
}

static struct il_additions plan(const struct method *method, struct buffer *insertions)
{
    struct il_additions additions = {.prologue = added_code(), .extra_stack = CALL_ARGUMENTS + 1};
    if (form == FORM_TIMED || form == FORM_COMBINED) {
        bool has_result = method_il_result(method->image, method->token).size > 0;
        additions.epilogue = additions.on_exception = added_code();
        additions.result_local = has_result ? add_local(method) : IL_NO_RESULT;
        additions.locals_token = has_result ? LOCALS_TOKEN : 0;
    }
    if (form == FORM_INSERTED || form == FORM_COMBINED) {
        insert_around_calls(method->body.code, insertions);
        additions.insertions = (const struct il_insertion *)insertions->data;
        additions.insertion_count = insertions->size / sizeof(struct il_insertion);
    }
    return additions;
}

static void check_rewritten(const struct method *method)
{
    struct buffer insertions = {0}, bytes = {0}, map = {0};
    struct il_additions additions = plan(method, &insertions);
    struct method_body body;
    const char *fault = NULL;
    if (!il_rewrite(&method->body, &additions, &bytes, &map)) {
        bool is_expected = additions.on_exception.size && il_has_tail_call(method->body.code);
        refused_tail_calls += is_expected;
        fault = is_expected ? NULL : "not rewritten";
    } else if (!method_body_read(buffer_span(&bytes), &body)) {
        fault = "unreadable";
    } else if (!follows_map(method, &additions, body.code, &map)) {
        fault = "differs from its map";
    } else {
        sound += is_sound(method, &body);
    }
    if (fault)
        printf("%s %08x: %s\n", method->path, method->token, fault);
    buffer_free(&insertions);
    buffer_free(&bytes);
    buffer_free(&map);
}

static void check(const struct method *method)
{
    if (form == FORM_STORED)
        sound += is_sound(method, &method->body);
    else
        check_rewritten(method);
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
    if (is_read)
        admit_added_signatures(&image);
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
    while (!decodes && argc > 1 && strcmp(argv[1], FORM_NAMES[form]) != 0)
        if (++form == FORM_COUNT)
            return 2;
    for (int i = 2; i < argc; i++) {
        if (decodes)
            printf("file %s\n", argv[i]);
        if (!visit_bodies(argv[i], decodes ? print_digest : check)) {
            (void)fprintf(stderr, "%s cannot be read\n", argv[i]);
            return 1;
        }
    }
    if (!decodes)
        printf("%zu %zu\n", sound, refused_tail_calls);
    return 0;
}
