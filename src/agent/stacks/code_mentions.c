#include "agent/stacks/code_mentions.h"

#include "agent/core/profiler.h"
#include "agent/stacks/call_targets.h"
#include "metadata/signature.h"

#include <stdlib.h>

// Of longer code, only this much around the frame's call is read.
enum {
    LONGEST_SCAN = 16 * 1024
};

void code_mentions_free(struct code_mentions *mentions)
{
    buffer_free(&mentions->encoded);
    memory_reader_close(&mentions->memory);
}

bool mention_of(const struct module *module, uint32_t token, enum mention_kind kind,
                struct mention *mention)
{
    if (!module || !module->has_metadata || !tables_has(&module->metadata.tables, token))
        return false;
    struct span assembly = image_assembly_name(&module->metadata);
    *mention = (struct mention){kind, mention_assembly(assembly), token};
    return true;
}

// The last places are kept for the two mentions that say which call the frame is in.
static void add(struct code_mentions *mentions, const struct module *module, uint32_t token,
                enum mention_kind kind)
{
    bool is_needed = kind == MENTION_THIS_CALL || kind == MENTION_NAMED;
    size_t room = is_needed ? MOST_MENTIONS : MOST_MENTIONS - 2;
    struct mention mention;
    if (mentions->encoded.size / MENTION_BYTES >= room ||
        !mention_of(module, token, kind, &mention))
        return;
    // Readers count only calls, and no more than a few to one method.
    size_t most = kind == MENTION_CALL ? MOST_REPEATED_CALLS : 1;
    if (mentions_count(buffer_span(&mentions->encoded), mention) < most)
        mention_append(&mentions->encoded, mention);
}

void code_mentions_add(struct code_mentions *mentions, enum mention_kind kind, function_id function)
{
    module_id module = 0;
    uint32_t token = 0;
    if (clr_get_function_info(profiler_info(), function, NULL, &module, &token) == S_OK)
        add(mentions, module_find(module), token, kind);
}

// The address may be anything, so a module that can unload is not trusted to be the type's.
static void add_if_type(struct code_mentions *mentions, uint64_t address)
{
    const struct method_table_layout *layout = profiler_runtime()->method_table;
    uint8_t start[64];
    if (!layout || address % sizeof(uintptr_t) ||
        memory_reader_copy(&mentions->memory, address, start, sizeof start) != sizeof start)
        return;
    module_id module = 0;
    uint32_t row_and_flags = 0;
    memcpy(&module, start + layout->module_offset, sizeof module);
    memcpy(&row_and_flags, start + layout->row_offset, sizeof row_and_flags);
    add(mentions, module_find_lasting(module),
        token_of(TABLE_TYPE_DEF, row_and_flags >> layout->row_shift), MENTION_TYPE);
}

static void add_reference(struct code_mentions *mentions, struct arch_reference reference,
                          bool is_this_call)
{
    function_id function = call_target_function(&mentions->memory, reference.target);
    mentions->is_direct |= is_this_call && (function || !reference.target.may_dispatch);
    if (!function && !reference.is_call)
        add_if_type(mentions, reference.target.address);
    if (!function)
        return;
    if (is_this_call)
        mentions->called = function;
    enum mention_kind call = is_this_call ? MENTION_THIS_CALL : MENTION_CALL;
    code_mentions_add(mentions, reference.is_call ? call : MENTION_ADDRESS, function);
}

void code_mentions_scan(struct code_mentions *mentions, struct clr_code_range code, uintptr_t ip)
{
    uintptr_t end = code.start + code.size;
    bool holds_call = ip > code.start && ip <= end;
    if (holds_call && code.size > LONGEST_SCAN && ip - code.start > LONGEST_SCAN / 2)
        code.start = ip - LONGEST_SCAN / 2;
    size_t size = end - code.start < LONGEST_SCAN ? end - code.start : LONGEST_SCAN;
    // A dynamic method may be freed meanwhile, so the code is read through the kernel too.
    uint8_t *copy = size ? malloc(size) : NULL;
    ssize_t copied = copy ? memory_reader_copy(&mentions->memory, code.start, copy, size) : 0;
    for (size_t offset = 0; copied > 0 && offset < (size_t)copied; offset++) {
        struct arch_reference reference =
            arch_reference_at((struct span){copy, (size_t)copied}, offset, code.start);
        if (reference.size && reference.target.address - code.start >= code.size)
            add_reference(mentions, reference,
                          reference.is_call && code.start + offset + reference.size == ip);
    }
    free(copy);
}

void code_mentions_scan_signature(struct code_mentions *mentions, struct span signature)
{
    for (struct reader reader = reader_of(signature); reader_left(&reader);)
        if (reader_u8(&reader) == ELEMENT_INTERNAL)
            add_if_type(mentions, signature_read_handle(&reader));
}
