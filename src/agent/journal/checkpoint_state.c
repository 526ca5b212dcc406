#include "agent/journal/checkpoint_state.h"

#include "base/hash.h"

#include <stdlib.h>

enum {
    MOST_CREATORS = 8192,
    MOST_STARTUP_SHARES = 8192,
    MOST_UNFINISHED = 256,
    MOST_NOTICE_BYTES = 8192
};

static void forget_unfinished(struct buffer *encoded)
{
    if (encoded)
        buffer_free(encoded);
    free(encoded);
}

void checkpoint_state_clear(struct checkpoint_state *state)
{
    for (struct map_slot *slot = NULL; (slot = map_next(&state->definitions, slot));)
        definition_release(slot->pointer);
    for (struct map_slot *slot = NULL; (slot = map_next(&state->unfinished, slot));)
        forget_unfinished(slot->pointer);
    ledger_free(&state->ledger);
    map_free(&state->definitions);
    map_free_with_values(&state->startup);
    map_free(&state->unfinished);
    buffer_free(&state->notices);
    *state = (struct checkpoint_state){0};
}

static struct definition *find_need(const struct journal_needs *needs, uint64_t id)
{
    for (size_t i = 0; id && needs && i < COUNT_OF(needs->definitions); i++)
        if (definition_id(needs->definitions[i]) == id)
            return needs->definitions[i];
    return NULL;
}

static bool keep_definition(struct checkpoint_state *state, struct definition *definition)
{
    if (!definition)
        return true;
    struct map_slot *slot = map_insert(&state->definitions, definition->id);
    if (slot && !slot->pointer)
        slot->pointer = definition_retain(definition);
    return slot != NULL;
}

static const struct record_image *decode_image(const struct definition *image, struct record *into)
{
    size_t size = 0;
    bool is_sound = image && record_decode(image->encoded, into, &size) == DECODED;
    return is_sound && into->type == RECORD_IMAGE ? &into->image : NULL;
}

static bool apply_to_ledger(struct checkpoint_state *state, const struct record *record,
                            const struct record_image *image, struct definition *creator)
{
    state->ledger.most_creators = MOST_CREATORS;
    size_t creators = state->ledger.creators.count;
    bool is_applied = ledger_apply(&state->ledger, record, image);
    return (state->ledger.creators.count == creators || keep_definition(state, creator)) &&
           is_applied;
}

static bool charge_to_startup(struct checkpoint_state *state, const struct record_compilation *row,
                              const struct journal_needs *needs)
{
    uint64_t image = row->image;
    uint64_t class = 0;
    if (!start_class_of(&state->start, row, &class))
        return true;
    if (state->startup.count >= MOST_STARTUP_SHARES &&
        !map_find(&state->startup, hash_pair(image, class)))
        image = 0;
    struct startup_share *share = map_get(&state->startup, hash_pair(image, class));
    if (!share) {
        share = calloc(1, sizeof *share);
        if (!share || !keep_definition(state, find_need(needs, image)) ||
            !map_put(&state->startup, hash_pair(image, class), share)) {
            free(share);
            return false;
        }
    }
    startup_share_add(share, startup_share_of(row, class));
    share->image = image;
    return true;
}

// False if memory ran out. Compilations past the limit are left out on purpose.
static bool keep_unfinished(struct checkpoint_state *state, const struct record *record)
{
    struct buffer *encoded =
        state->unfinished.count < MOST_UNFINISHED ? calloc(1, sizeof *encoded) : NULL;
    if (encoded)
        record_encode(record, encoded);
    if (encoded && !encoded->failed && map_put(&state->unfinished, record->compilation.id, encoded))
        return true;
    forget_unfinished(encoded);
    return state->unfinished.count >= MOST_UNFINISHED;
}

static bool apply_compilation(struct checkpoint_state *state, const struct record *record,
                              const struct journal_needs *needs)
{
    const struct record_compilation *row = &record->compilation;
    forget_unfinished(map_remove(&state->unfinished, row->id));
    if (row->status == STATUS_UNFINISHED)
        return keep_unfinished(state, record);
    if (row->id > state->highest_id)
        state->highest_id = row->id;
    // The ledger needs the image only for a generated method, so no other is decoded.
    struct record decoded;
    bool needs_image = row->kind == KIND_METHOD && (row->shape || row->creator);
    const struct record_image *image =
        needs_image ? decode_image(find_need(needs, row->image), &decoded) : NULL;
    return apply_to_ledger(state, record, image, find_need(needs, row->creator)) &&
           (!compilation_is_plain(row) || charge_to_startup(state, row, needs));
}

static bool apply_load(struct checkpoint_state *state, const struct record *record,
                       const struct journal_needs *needs)
{
    struct record decoded;
    struct definition *definition = find_need(needs, record->module_load.image);
    const struct record_image *image = decode_image(definition, &decoded);
    // Readers look for inlined methods in the files that a process has loaded for good.
    bool is_needed =
        image && (image->flags & IMAGE_ENTRY ||
                  (image->flags & (IMAGE_ON_DISK | IMAGE_COLLECTIBLE)) == IMAGE_ON_DISK);
    return apply_to_ledger(state, record, image, find_need(needs, record->module_load.creator)) &&
           (!is_needed || keep_definition(state, definition));
}

static bool keep_notice(struct checkpoint_state *state, const struct record *record)
{
    size_t size = state->notices.size;
    if (size < MOST_NOTICE_BYTES)
        record_encode(record, &state->notices);
    if (!state->notices.failed)
        return true;
    state->notices.failed = false;
    buffer_truncate(&state->notices, size);
    return false;
}

static uint64_t type_creator(const struct record *record)
{
    if (record->type == RECORD_EMITTED_TYPE)
        return record->emitted_type.creator;
    return record->type == RECORD_CREATED_TYPE ? record->created_type.creator : 0;
}

void checkpoint_state_apply(struct checkpoint_state *state, const struct record *record,
                            const struct journal_needs *needs)
{
    uint64_t time_ns = 0;
    if (record_time(record, &time_ns) && time_ns >= state->after_ns)
        state->after_ns = time_ns + 1;
    running_totals_apply(&state->totals, record);
    start_clock_apply(&state->start, record);
    bool done = false;
    if (record->type == RECORD_COMPILATION)
        done = apply_compilation(state, record, needs);
    else if (record->type == RECORD_MODULE_LOAD)
        done = apply_load(state, record, needs);
    else if (record->type == RECORD_NOTICE)
        done = keep_notice(state, record);
    else
        done = apply_to_ledger(state, record, NULL, find_need(needs, type_creator(record)));
    if (!done)
        state->flags |= CHECKPOINT_INCOMPLETE;
}

void checkpoint_state_encode(const struct checkpoint_state *state, struct buffer *out)
{
    enum {
        TOTALS,
        LEDGER,
        STARTUP,
        START,
        UNFINISHED,
        PARTS
    };
    struct buffer parts[PARTS] = {0};
    struct running_totals totals = state->totals;
    running_totals_fields(&(struct codec){.out = &parts[TOTALS]}, &totals);
    checkpoint_store_ledger(&state->ledger, &parts[LEDGER]);
    struct start_clock start = state->start;
    start_clock_fields(&(struct codec){.out = &parts[START]}, &start);
    for (const struct map_slot *slot = NULL; (slot = map_next(&state->startup, slot));) {
        const struct startup_share *share = slot->pointer;
        startup_share_append(&parts[STARTUP], *share);
        buffer_append_varint(&parts[START], share->class);
    }
    for (const struct map_slot *slot = NULL; (slot = map_next(&state->unfinished, slot));)
        buffer_append_span(&parts[UNFINISHED], buffer_span(slot->pointer));

    struct record_checkpoint checkpoint = {
        .time_ns = state->after_ns,
        .flags = state->flags | (ledger_is_full(&state->ledger) ? CHECKPOINT_FOLDED : 0U),
        .highest_id = state->highest_id,
        .totals = buffer_span(&parts[TOTALS]),
        .ledger = buffer_span(&parts[LEDGER]),
        .startup = buffer_span(&parts[STARTUP]),
        .unfinished = buffer_span(&parts[UNFINISHED]),
        .notices = buffer_span(&state->notices),
        .start = buffer_span(&parts[START]),
    };
    record_encode(&(struct record){.type = RECORD_CHECKPOINT, .checkpoint = checkpoint}, out);
    for (size_t i = 0; i < PARTS; i++) {
        out->failed |= parts[i].failed;
        buffer_free(&parts[i]);
    }
}
