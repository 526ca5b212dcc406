#include "agent/probes/call_index.h"

#include "agent/calls/inlinability.h"
#include "base/hash.h"
#include "cil/decode.h"
#include "metadata/lookup.h"

enum {
    MOST_USES = 200000, // about 10 MB, for a moment
    MOST_LOOPS = 16,
    LONGEST_NAME = 80,
    // How far before a loop's closing branch its condition may ask a collection for its end.
    CONDITION_BYTES = 2,
};

// The loops of one method. The last takes in all that do not fit.
struct loops {
    struct {
        uint32_t start, end;
        bool is_open;
    } ranges[MOST_LOOPS];
    size_t count;
};

static bool asks_for_end(const struct instruction *instruction, struct span called)
{
    // An enumerator that is called through its interface may be an endless queue's.
    return instruction->code == OP_LDLEN || span_is(called, "get_Count") ||
           span_is(called, "get_Length") ||
           (instruction->code == OP_CALL && span_is(called, "MoveNext"));
}

static void add_loop(struct loops *loops, uint32_t start, uint32_t end, bool is_open)
{
    if (loops->count == MOST_LOOPS) {
        uint32_t earlier = loops->ranges[--loops->count].start;
        start = earlier < start ? earlier : start;
        is_open = true;
    }
    loops->ranges[loops->count].is_open = is_open;
    loops->ranges[loops->count].start = start;
    loops->ranges[loops->count++].end = end;
}

// A state machine leaves its loop at each await, and comes back in the newest code.
static void find_loops(const struct image *image, struct span code, struct loops *loops)
{
    struct reader il = reader_of(code);
    int64_t last_await = -1, last_asking = -CONDITION_BYTES - 1;
    loops->count = 0;
    for (struct instruction each; instruction_next(&il, &each);) {
        struct span called = each.opcode->operand == OPERAND_METHOD
                                 ? lookup_member_name(image, (uint32_t)each.operand)
                                 : (struct span){0};
        if (asks_for_end(&each, called))
            last_asking = each.end;
        if (span_is(called, "AwaitUnsafeOnCompleted") || span_is(called, "AwaitOnCompleted"))
            last_await = each.offset;
        int64_t target = instruction_target_count(&each) ? instruction_target(&each, 0) : -1;
        if (target > last_await && target <= each.offset)
            add_loop(loops, (uint32_t)target, each.end,
                     each.offset - last_asking > CONDITION_BYTES);
    }
}

static enum use_kind kind_of_call(const struct loops *loops, uint32_t offset)
{
    enum use_kind kind = USE_CALL;
    for (size_t i = 0; i < loops->count && kind != USE_CALL_IN_OPEN_LOOP; i++)
        if (offset >= loops->ranges[i].start && offset < loops->ranges[i].end)
            kind = loops->ranges[i].is_open ? USE_CALL_IN_OPEN_LOOP : USE_CALL_IN_CLOSED_LOOP;
    return kind;
}

static void add_use(struct call_index *index, uint64_t key, struct method_use use)
{
    size_t count = index->uses.size / sizeof use;
    struct map_slot *slot = count < MOST_USES ? map_insert(&index->last_use, key) : NULL;
    if (slot) {
        use.next = (uint32_t)slot->number;
        buffer_append(&index->uses, &use, sizeof use);
    }
    if (slot && !index->uses.failed)
        slot->number = count + 1;
    else
        index->is_partial = true;
}

static uint64_t key_of_name(struct span name)
{
    return hash_key(name, UINT64_MAX);
}

// 0 unless the literal could be a method's name.
static uint64_t key_of_literal(struct span utf16)
{
    uint8_t name[LONGEST_NAME];
    size_t size = utf16.size / 2;
    if (!size || size > sizeof name)
        return 0;
    for (size_t i = 0; i < size; i++) {
        name[i] = utf16.data[2 * i];
        if (name[i] <= ' ' || utf16.data[2 * i + 1])
            return 0;
    }
    return key_of_name((struct span){name, size});
}

// A string is taken for a method's name only beside a call that looks a method up.
static bool looks_up_method(const struct callee *callee)
{
    return span_is(callee->name, "GetMethod") ||
           (span_is(callee->name, "Call") && span_is(callee->type_name, "Expression"));
}

static enum use_kind kind_of(const struct module *module, const struct instruction *instruction,
                             const struct loops *loops)
{
    if (module->flags & IMAGE_COLLECTIBLE || instruction->opcode->operand == OPERAND_MEMBER)
        return USE_IN_GENERATED_CODE;
    if (instruction->code == OP_LDFTN || instruction->code == OP_LDVIRTFTN)
        return USE_DELEGATE;
    return kind_of_call(loops, instruction->offset);
}

static void add_method(struct call_index *index, const struct module *module, uint32_t method,
                       struct span code)
{
    const struct image *image = &module->metadata;
    struct method_use use = {.module = module->flags & IMAGE_COLLECTIBLE ? NULL : module,
                             .method = method};
    struct loops loops;
    find_loops(image, code, &loops);
    uint32_t literal = 0; // the last so far
    struct reader il = reader_of(code);
    for (struct instruction each; instruction_next(&il, &each);) {
        enum operand_kind operand = each.opcode->operand;
        struct callee callee;
        if (operand == OPERAND_STRING)
            literal = (uint32_t)each.operand;
        if ((operand != OPERAND_METHOD && operand != OPERAND_MEMBER) ||
            !callee_describe(image, (uint32_t)each.operand, &callee))
            continue;
        use.kind = kind_of(module, &each, &loops);
        use.is_virtual = false;
        add_use(index, callee_key(&callee), use);
        use.is_virtual = each.code == OP_CALLVIRT || each.code == OP_LDVIRTFTN;
        if (use.is_virtual)
            add_use(index, callee_virtual_key(&callee), use);
        uint64_t named = literal && looks_up_method(&callee)
                             ? key_of_literal(tables_user_string(&image->tables, literal))
                             : 0;
        use.kind = USE_IN_GENERATED_CODE;
        if (named)
            add_use(index, named, use);
    }
}

void call_index_add(struct call_index *index, const struct module *module)
{
    const struct image *image = &module->metadata;
    struct method_body body;
    for (uint32_t method = token_of(TABLE_METHOD_DEF, 1);
         !index->is_partial && tables_has(&image->tables, method); method++)
        if (method_stored_body(image, method, &body))
            add_method(index, module, method, body.code);
}

void call_index_free(struct call_index *index)
{
    map_free(&index->last_use);
    buffer_free(&index->uses);
}

size_t call_index_visit(const struct call_index *index, const struct image *image, uint32_t method,
                        use_visitor *visit, void *context)
{
    struct callee callee;
    if (!callee_describe(image, method, &callee))
        return 0;
    const uint64_t keys[] = {callee_key(&callee), key_of_name(callee.name),
                             method_is_virtual(image, method) ? callee_virtual_key(&callee) : 0};
    const struct method_use *uses = (const struct method_use *)index->uses.data;
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const struct map_slot *slot = map_find(&index->last_use, keys[i]);
        for (uint64_t at = slot ? slot->number : 0; at; at = uses[at - 1].next, count++)
            visit(context, &uses[at - 1]);
    }
    return count;
}
