#include "agent/heap/earlier_methods.h"

#include "agent/core/session_state.h"
#include "agent/jit/compilations.h"
#include "agent/jit/lifetimes.h"
#include "agent/journal/journal.h"
#include "record/body_parts.h"
#include "record/regex_names.h"

enum {
    MOST_BYTES = 6 * 1024 * 1024,
    ROWS_PER_FLUSH = 2048
};

// Copies of one method share this.
struct earlier_body {
    struct record_body record;
    module_id module;
    struct span signature; // a blob at first, and then its name
};

struct earlier_entry {
    struct earlier_entry *next;
    const struct earlier_body *body;
    function_id function;
    uintptr_t address;
    uint32_t code_bytes;
    char name[];
};

static uint64_t listed_session;

static void *allocate(struct earlier_methods *methods, size_t size)
{
    methods->bytes += size;
    void *room = methods->bytes <= MOST_BYTES ? arena_allocate(&methods->arena, size) : NULL;
    methods->is_cut_short |= !room;
    return room;
}

static const struct earlier_body *keep_body(struct earlier_methods *methods,
                                            const struct dynamic_function *described,
                                            struct record_body record)
{
    struct earlier_body *body = map_get(&methods->bodies, record.hash);
    if (body)
        return body;
    // A regex's pattern can be read from the numbers in its IL.
    if (record.il.size > BODY_LARGEST_PART ||
        (session_has(FEATURE_NO_STRINGS) && name_is_of_regex(buffer_span(&described->name))))
        record.il.size = 0;
    struct span blob = described->signature;
    body = allocate(methods, sizeof *body + record.il.size + blob.size);
    if (!body || !map_put(&methods->bodies, record.hash, body))
        return NULL;
    uint8_t *bytes = (uint8_t *)(body + 1);
    if (record.il.size)
        memcpy(bytes, record.il.data, record.il.size);
    if (blob.size)
        memcpy(bytes + record.il.size, blob.data, blob.size);
    record.il.data = bytes;
    record.flags = BODY_IL_ONLY;
    *body = (struct earlier_body){record, described->module, {bytes + record.il.size, blob.size}};
    return body;
}

void earlier_methods_add(struct earlier_methods *methods, function_id function,
                         const struct dynamic_function *described, struct clr_code_range code,
                         struct record_body body)
{
    if (methods->is_cut_short || !lifetimes_await_earlier())
        return;
    const struct earlier_body *kept = keep_body(methods, described, body);
    struct earlier_entry *entry =
        kept ? allocate(methods, sizeof *entry + described->name.size + 1) : NULL;
    if (!entry)
        return;
    *entry = (struct earlier_entry){NULL, kept, function, code.start, (uint32_t)code.size};
    memcpy(entry->name, described->name.data, described->name.size);
    entry->name[described->name.size] = '\0';
    *(methods->last ? &methods->last->next : &methods->first) = entry;
    methods->last = entry;
}

void earlier_methods_name(struct earlier_methods *methods)
{
    struct buffer name = {0};
    for (const struct map_slot *slot = NULL; (slot = map_next(&methods->bodies, slot));) {
        struct earlier_body *body = slot->pointer;
        const struct module *host = module_get(body->module);
        buffer_clear(&name);
        if (host)
            name_dynamic_signature(host, body->signature, &name);
        body->signature = arena_copy(&methods->arena, buffer_span(&name));
        body->signature.size = body->signature.data ? body->signature.size : 0;
    }
    buffer_free(&name);
}

void earlier_methods_record(const struct earlier_methods *methods, bool is_whole)
{
    if (is_whole && !methods->is_cut_short)
        listed_session = session_number();
    size_t count = 0;
    for (const struct earlier_entry *entry = methods->first; entry; entry = entry->next) {
        const struct earlier_body *body = entry->body;
        struct earlier_method method = {entry->function,   body->module,         entry->address,
                                        entry->code_bytes, span_of(entry->name), body->signature};
        struct record record = {.type = RECORD_BODY, .body = body->record};
        compilation_record_earlier_dynamic(&method, body->record.il.size ? &record : NULL);
        if (++count % ROWS_PER_FLUSH == 0)
            journal_flush();
    }
    if (methods->is_cut_short)
        journal_minor_notice("The heap has too many dynamic methods from before the attach to list "
                             "them all from there. The findings count them all.");
}

bool earlier_methods_are_listed(void)
{
    return listed_session == session_number();
}

void earlier_methods_free(struct earlier_methods *methods)
{
    map_free(&methods->bodies);
    arena_free(&methods->arena);
}
