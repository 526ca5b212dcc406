#include "agent/stacks/named_frames.h"

#include "agent/core/lock.h"
#include "agent/runtime/code.h"
#include "agent/runtime/naming.h"
#include "agent/stacks/call_site.h"
#include "agent/stacks/code_mentions.h"
#include "base/map.h"
#include "metadata/framework.h"

#include <stdlib.h>

enum {
    MOST_KNOWN_FRAMES = 32768
};

// Only frames of code that is never freed.
static pthread_mutex_t frames_lock = PTHREAD_MUTEX_INITIALIZER;
static struct map frames_by_ip;

static const uint8_t *code_at(uintptr_t address)
{
    return (const uint8_t *)address; // NOLINT(performance-no-int-to-ptr)
}

static bool calls_indirectly(uintptr_t start, uintptr_t ip)
{
    // Nothing before the method's start is sure to be readable.
    uint8_t bytes[ARCH_CALL_BYTES] = {0};
    size_t size = ip - start < sizeof bytes ? ip - start : sizeof bytes;
    memcpy(bytes + sizeof bytes - size, code_at(ip - size), size);
    struct arch_target call = arch_call_before(bytes, ip);
    return call.may_dispatch || (!call.may_be_code && !call.may_be_cell);
}

static struct arch_frame_shape shape_at(uintptr_t start, uintptr_t ip)
{
    // The prologue comes before the call, and nothing past the call is sure to be readable.
    uint8_t prologue[ARCH_PROLOGUE_BYTES] = {0};
    memcpy(prologue, code_at(start), ip - start < sizeof prologue ? ip - start : sizeof prologue);
    return arch_frame_shape_of(prologue);
}

// Finds the frame's place in its IL, and notes what readers need to find the methods that were
// inlined there.
static void describe_call(const struct walked_frame *frame, const struct function_facts *facts,
                          function_id callee, struct named_frame *named,
                          struct record_function *record, struct code_mentions *mentions)
{
    struct code_place place;
    code_locate(frame->ip, &place);
    named->frame.il_offset = place.il_offset;
    named->frame.recompiled = place.is_later_tier;
    if (!place.start)
        return;
    named->shape = shape_at(place.start, frame->ip);

    const struct module *module = facts->module;
    bool is_precompiled =
        place.start - (uintptr_t)module->metadata.bytes.data < module->metadata.bytes.size;
    // Most frames are the framework's precompiled code, which holds none of the program's.
    bool is_telling =
        !is_precompiled || !assembly_is_of_framework(image_assembly_name(&module->metadata));
    for (size_t i = 0; is_telling && i < place.piece_count; i++)
        code_mentions_scan(mentions, place.pieces[i], frame->ip);
    // The callee's own frame is gone if it left by a tail call.
    function_id called = mentions->called ? mentions->called : callee;
    if (call_site_find(module, facts->token, &named->frame.il_offset, place.il_end, called))
        code_mentions_add(mentions, MENTION_NAMED, called);

    record->flags = FUNCTION_DESCRIBED | (is_precompiled ? FUNCTION_PRECOMPILED : 0U) |
                    (!mentions->is_direct && calls_indirectly(place.start, frame->ip)
                         ? FUNCTION_CALLS_INDIRECTLY
                         : 0U);
    if (place.il_offset != IL_OFFSET_UNKNOWN)
        record->statement_offset = place.il_offset;
    if (place.il_end != UINT32_MAX)
        record->statement_bytes = place.il_end - place.il_offset;
    record->mentions = buffer_span(&mentions->encoded);
}

static struct named_frame ask_runtime(const struct walked_frame *frame, function_id callee)
{
    uint8_t storage[256];
    struct buffer name = buffer_in(storage, sizeof storage);
    struct function_facts facts = name_function(frame->function, &name, NULL);
    struct definition *image = facts.module ? facts.module->image : NULL;
    struct record record = {
        .type = RECORD_FUNCTION,
        .function = {.image = definition_id(image),
                     .token = facts.token,
                     .name = buffer_span(&name)},
    };
    struct named_frame named = {.frame.il_offset = IL_OFFSET_UNKNOWN,
                                .can_be_freed = facts.collectible != NULL};
    struct code_mentions mentions = {0};
    if (facts.token && facts.module)
        describe_call(frame, &facts, callee, &named, &record.function, &mentions);
    if (!name.failed && !mentions.encoded.failed)
        named.function = definition_intern(&record, &image, 1);
    named.frame.function = definition_id(named.function);
    code_mentions_free(&mentions);
    buffer_free(&name);
    return named;
}

struct named_frame name_frame(const struct walked_frame *frame, function_id callee)
{
    struct named_frame named = {0};
    lock(&frames_lock);
    const struct named_frame *known = map_get(&frames_by_ip, frame->ip);
    if (known)
        named = *known;
    unlock(&frames_lock);
    if (known)
        return named;

    named = ask_runtime(frame, callee);
    bool lasts = named.function && frame->ip && !named.can_be_freed;
    struct named_frame *kept = lasts ? malloc(sizeof *kept) : NULL;
    if (!kept)
        return named;
    *kept = named;
    lock(&frames_lock);
    if (frames_by_ip.count >= MOST_KNOWN_FRAMES)
        map_free_with_values(&frames_by_ip);
    if (map_get(&frames_by_ip, frame->ip) || !map_put(&frames_by_ip, frame->ip, kept))
        free(kept);
    unlock(&frames_lock);
    return named;
}
