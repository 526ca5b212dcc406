#include "agent/books.h"

#include <stdlib.h>

enum {
    MOST_CREATORS = 8192,
    MOST_STARTUP_IMAGES = 4096,
    MOST_UNFINISHED = 256,
    MOST_NOTICE_BYTES = 8192
};

static void forget_unfinished(struct buffer *encoded)
{
    if (encoded)
        buffer_free(encoded);
    free(encoded);
}

void books_clear(struct books *books)
{
    for (struct map_slot *slot = NULL; (slot = map_next(&books->definitions, slot));)
        definition_release(slot->pointer);
    for (struct map_slot *slot = NULL; (slot = map_next(&books->unfinished, slot));)
        forget_unfinished(slot->pointer);
    ledger_free(&books->ledger);
    map_free(&books->definitions);
    map_free_with_values(&books->startup);
    map_free(&books->unfinished);
    buffer_free(&books->notices);
    *books = (struct books){0};
}

static struct definition *find_need(const struct journal_needs *needs, uint64_t id)
{
    for (size_t i = 0; id && needs && i < COUNT_OF(needs->definitions); i++)
        if (definition_id(needs->definitions[i]) == id)
            return needs->definitions[i];
    return NULL;
}

static bool keep_definition(struct books *books, struct definition *definition)
{
    if (!definition)
        return true;
    struct map_slot *slot = map_insert(&books->definitions, definition->id);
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

static bool book(struct books *books, const struct record *record, const struct record_image *image,
                 struct definition *creator)
{
    books->ledger.most_accounts = MOST_CREATORS;
    size_t accounts = books->ledger.accounts.count;
    bool is_booked = ledger_apply(&books->ledger, record, image);
    return (books->ledger.accounts.count == accounts || keep_definition(books, creator)) &&
           is_booked;
}

static bool charge_to_startup(struct books *books, const struct record_compilation *row,
                              const struct journal_needs *needs)
{
    uint64_t image = row->image;
    if (books->startup.count >= MOST_STARTUP_IMAGES && !map_find(&books->startup, image + 1))
        image = 0;
    struct startup_share *share = map_get(&books->startup, image + 1);
    if (!share) {
        share = calloc(1, sizeof *share);
        if (!share || !keep_definition(books, find_need(needs, image)) ||
            !map_put(&books->startup, image + 1, share)) {
            free(share);
            return false;
        }
        share->image = image;
    }
    struct cost cost = cost_of(row);
    cost_add(&share->cost, cost);
    if (cost.blocking_ns > share->slowest.amount)
        share->slowest = (struct extreme){row->id, cost.blocking_ns};
    return true;
}

static bool keep_unfinished(struct books *books, const struct record *record)
{
    struct buffer *encoded =
        books->unfinished.count < MOST_UNFINISHED ? calloc(1, sizeof *encoded) : NULL;
    if (encoded)
        record_encode(record, encoded);
    if (encoded && !encoded->failed && map_put(&books->unfinished, record->compilation.id, encoded))
        return true;
    forget_unfinished(encoded);
    return books->unfinished.count >= MOST_UNFINISHED;
}

static bool apply_compilation(struct books *books, const struct record *record,
                              const struct journal_needs *needs)
{
    const struct record_compilation *row = &record->compilation;
    forget_unfinished(map_remove(&books->unfinished, row->id));
    if (row->status == STATUS_UNFINISHED)
        return keep_unfinished(books, record);
    if (row->id > books->highest_id)
        books->highest_id = row->id;
    // The ledger looks at the image of a generated method alone.
    struct record decoded;
    bool needs_image = row->kind == KIND_METHOD && (row->shape || row->creator);
    const struct record_image *image =
        needs_image ? decode_image(find_need(needs, row->image), &decoded) : NULL;
    return book(books, record, image, find_need(needs, row->creator)) &&
           (!compilation_is_startup(row) || charge_to_startup(books, row, needs));
}

static bool apply_load(struct books *books, const struct record *record,
                       const struct journal_needs *needs)
{
    struct record decoded;
    struct definition *definition = find_need(needs, record->module_load.image);
    const struct record_image *image = decode_image(definition, &decoded);
    return book(books, record, image, find_need(needs, record->module_load.creator)) &&
           (!image || !(image->flags & IMAGE_ENTRY) || keep_definition(books, definition));
}

static bool keep_notice(struct books *books, const struct record *record)
{
    size_t size = books->notices.size;
    if (size < MOST_NOTICE_BYTES)
        record_encode(record, &books->notices);
    if (!books->notices.failed)
        return true;
    books->notices.failed = false;
    buffer_truncate(&books->notices, size);
    return false;
}

void books_apply(struct books *books, const struct record *record,
                 const struct journal_needs *needs)
{
    running_totals_apply(&books->totals, record);
    bool done = false;
    if (record->type == RECORD_COMPILATION)
        done = apply_compilation(books, record, needs);
    else if (record->type == RECORD_MODULE_LOAD)
        done = apply_load(books, record, needs);
    else if (record->type == RECORD_NOTICE)
        done = keep_notice(books, record);
    else
        done = book(books, record, NULL, NULL);
    if (!done)
        books->flags |= CHECKPOINT_INCOMPLETE;
}

void books_encode_checkpoint(const struct books *books, uint64_t time_ns, struct buffer *out)
{
    enum {
        TOTALS,
        LEDGER,
        STARTUP,
        UNFINISHED,
        PARTS
    };
    struct buffer parts[PARTS] = {0};
    struct running_totals totals = books->totals;
    running_totals_fields(&(struct codec){.out = &parts[TOTALS]}, &totals);
    checkpoint_store_ledger(&books->ledger, &parts[LEDGER]);
    for (const struct map_slot *slot = NULL; (slot = map_next(&books->startup, slot));)
        startup_share_append(&parts[STARTUP], *(const struct startup_share *)slot->pointer);
    for (const struct map_slot *slot = NULL; (slot = map_next(&books->unfinished, slot));)
        buffer_append_span(&parts[UNFINISHED], buffer_span(slot->pointer));

    struct record_checkpoint checkpoint = {
        .time_ns = time_ns,
        .flags = books->flags | (ledger_is_full(&books->ledger) ? CHECKPOINT_FOLDED : 0U),
        .highest_id = books->highest_id,
        .totals = buffer_span(&parts[TOTALS]),
        .ledger = buffer_span(&parts[LEDGER]),
        .startup = buffer_span(&parts[STARTUP]),
        .unfinished = buffer_span(&parts[UNFINISHED]),
        .notices = buffer_span(&books->notices),
    };
    record_encode(&(struct record){.type = RECORD_CHECKPOINT, .checkpoint = checkpoint}, out);
    for (size_t i = 0; i < PARTS; i++) {
        out->failed |= parts[i].failed;
        buffer_free(&parts[i]);
    }
}
