#include "analysis/audit/audit_calls.h"

#include "analysis/audit/audit_names.h"
#include "analysis/audit/audit_rules.h"
#include "base/hash.h"
#include "cil/decode.h"
#include "metadata/token.h"
#include "record/body_parts.h"

enum {
    // A program may make any number of distinct bodies, so the cache is emptied when it has this
    // many.
    MOST_BODIES_REMEMBERED = 1 << 15,
};

// The state while one body is read.
struct reading {
    struct audit *audit;
    const struct audit_method *method;
    struct buffer tokens;     // struct body_token
    struct map token_indexes; // into `tokens`, by token + 1
    struct map listed;        // a set of the entries that this body has added so far
    bool is_complete;         // every call that can run has a known target
};

static void index_tokens(struct reading *reading)
{
    struct reader reader = reader_of(reading->method->body->tokens);
    for (struct body_token token; reader_left(&reader) && body_token_next(&reader, &token);) {
        struct map_slot *slot = map_insert(&reading->token_indexes, (uint64_t)token.token + 1);
        if (slot)
            slot->number = reading->tokens.size / sizeof token;
        buffer_append(&reading->tokens, &token, sizeof token);
        reading->audit->out_of_memory |= !slot || reading->tokens.failed;
    }
}

static const struct body_token *find_token(const struct reading *reading, uint32_t token)
{
    const struct map_slot *slot = map_find(&reading->token_indexes, (uint64_t)token + 1);
    return slot ? (const struct body_token *)reading->tokens.data + slot->number : NULL;
}

static void add_call(struct reading *reading, struct span callee, struct span detail,
                     enum audit_rule rule)
{
    struct audit *audit = reading->audit;
    struct audit_entry wanted = {
        .fact = {.kind = FACT_CALLS, .subject = callee},
        .rule = rule,
        .method = reading->method->name,
        .detail = detail,
    };
    void *entry = audit_entry_add(audit, reading->method->group, &wanted);
    if (!entry || map_find(&reading->listed, (uintptr_t)entry))
        return;
    buffer_append(&audit->body_entries, (const void *)&entry, sizeof entry);
    audit->out_of_memory |= !map_put(&reading->listed, (uintptr_t)entry, entry);
}

static void add_callee(struct reading *reading, const struct body_token *token)
{
    // A dynamic method is audited by itself, at its own site. Its name may be any text, so it is
    // left out here.
    if (token->flags & TOKEN_DYNAMIC) {
        add_call(reading, span_of("(dynamic method)"), span_of("(dynamic method)"), RULE_NONE);
        return;
    }
    struct buffer callee = {0};
    bool is_emitted = reading->method->is_emitted && token_table(token->token) == TABLE_METHOD_DEF;
    audit_name_append_stable(&callee, token->text, is_emitted);
    enum audit_rule rule = audit_rule_for_callee(&callee, token->signature);
    add_call(reading, buffer_span(&callee), buffer_span(&callee), rule);
    reading->audit->out_of_memory |= callee.failed;
    buffer_free(&callee);
}

static void add_indirect_call(struct reading *reading, const struct body_token *signature,
                              unsigned previous_code)
{
    bool is_unmanaged = signature->flags & TOKEN_UNMANAGED;
    // A managed calli right after ldftn or ldvirtftn calls the method that was just named, and that
    // method is already listed as a callee.
    if (!is_unmanaged && (previous_code == OP_LDFTN || previous_code == OP_LDVIRTFTN))
        return;
    struct span name = span_of(is_unmanaged ? "(calli unmanaged)" : "(calli)");
    add_call(reading, name, name, RULE_RAW_POINTER);
}

static bool is_named(const struct body_token *token)
{
    return token->kind == TOKEN_METHOD &&
           (token->flags & TOKEN_DYNAMIC || (token->text.size && !span_is(token->text, "?")));
}

static void read_instructions(struct reading *reading)
{
    const struct record_body *body = reading->method->body;
    // The body lists the tokens that the JIT asked for, and the JIT asks for every token in code
    // that can run. So an unlisted token is in dead code, and does no harm. But no code is dead
    // before the first branch, so an unlisted token there means that evidence is missing.
    bool must_be_listed = true;
    unsigned previous_code = 0;
    struct reader il = reader_of(body->il);
    for (struct instruction at; instruction_next(&il, &at); previous_code = at.code) {
        unsigned operand = at.opcode->operand;
        if (at.opcode->flow > FLOW_PREFIX && at.code != OP_JMP && !(body->flags & BODY_IL_ONLY))
            must_be_listed = false;
        if (operand != OPERAND_METHOD && operand != OPERAND_MEMBER && operand != OPERAND_SIGNATURE)
            continue;
        const struct body_token *token = find_token(reading, (uint32_t)at.operand);
        if (!token)
            reading->is_complete &= !must_be_listed;
        else if (operand == OPERAND_SIGNATURE)
            add_indirect_call(reading, token, previous_code);
        else if (is_named(token))
            add_callee(reading, token);
        else if (operand == OPERAND_METHOD || token->kind == TOKEN_METHOD)
            reading->is_complete = false;
    }
    // Decoding stopped at bytes that are not IL. The JIT skips such bytes if no path reaches them,
    // so the code after them may still run, and its calls are unknown.
    if (il.failed)
        reading->is_complete = false;
}

static void read_inlinees(struct reading *reading)
{
    const struct body_token *tokens = (const struct body_token *)reading->tokens.data;
    for (size_t i = 0; i < reading->tokens.size / sizeof *tokens; i++) {
        if (!(tokens[i].flags & TOKEN_OF_INLINEE))
            continue;
        if (tokens[i].kind == TOKEN_SIGNATURE)
            add_indirect_call(reading, &tokens[i], 0);
        else if (is_named(&tokens[i]))
            add_callee(reading, &tokens[i]);
    }
}

static bool read_body(struct audit *audit, const struct audit_method *method)
{
    struct reading reading = {.audit = audit, .method = method, .is_complete = true};
    index_tokens(&reading);
    if (!audit->out_of_memory) {
        read_instructions(&reading);
        read_inlinees(&reading);
    }
    void *end = NULL;
    buffer_append(&audit->body_entries, (const void *)&end, sizeof end);
    audit->out_of_memory |= audit->body_entries.failed;
    buffer_free(&reading.tokens);
    map_free(&reading.token_indexes);
    map_free(&reading.listed);
    return reading.is_complete;
}

bool audit_calls_note(struct audit *audit, const struct audit_method *method)
{
    if (audit->bodies.count >= MOST_BODIES_REMEMBERED) {
        map_free(&audit->bodies);
        audit->bodies = (struct map){0};
        buffer_clear(&audit->body_entries);
    }
    uint64_t key = hash_pair(method->group->key + method->has_code, method->body->hash);
    struct map_slot *slot = map_find(&audit->bodies, key);
    bool is_complete = true;
    if (!slot) {
        size_t start = audit->body_entries.size / sizeof(void *);
        is_complete = read_body(audit, method);
        slot = map_insert(&audit->bodies, key);
        audit->out_of_memory |= !slot;
        if (!slot || audit->out_of_memory)
            return true;
        slot->number = start;
    }
    struct audit_entry **entry = (struct audit_entry **)audit->body_entries.data + slot->number;
    for (; *entry; entry++)
        (*entry)->count++;
    return is_complete || !method->has_code;
}
