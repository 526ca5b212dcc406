#include "export/html/choice.h"

#include "base/hash.h"

#include <stdlib.h>

enum {
    ROWS_OF_SITE = 20,
    ROW_OVERHEAD = 48,         // a row's deflated bytes, apart from its names
    BODY_OVERHEAD = 60,        // the same for a listing, apart from its IL and code
    LISTING_FACTOR = 3,        // deflated bytes of a listing for each byte of IL or code
    MOST_LISTED_BYTES = 30000, // a longer listing is cut
    LARGE_BODY_BYTES = 4000,
    // The choice works from estimated sizes, so it plans for only four fifths of what the packs
    // allow.
    PLANNED_ROW_BYTES = HTML_ROW_BYTES / 5 * 4,
    PLANNED_BODY_BYTES = HTML_BODY_BYTES / 5 * 4,
    SAMPLING_STEP = 16,
    MOST_SAMPLED_BYTES = 2000000,
};

// No one merit may take all the room. `percent` is how full the page may be once that merit's
// candidates are in.
static const struct {
    size_t most_rows;
    uint64_t percent;
} limits[MERIT_COUNT] = {
    [MERIT_EXAMPLE] = {2000, 100}, [MERIT_FAILED] = {5000, 30}, [MERIT_OF_SITE] = {8000, 55},
    [MERIT_SLOW] = {2000, 70},     [MERIT_LARGE] = {2000, 85},  [MERIT_SAMPLE] = {30000, 100},
};

struct group_counts {
    uint64_t all, failed;
};

struct candidate {
    uint64_t rank; // the lowest is best
    uint64_t id;
    uint64_t body;
    uint64_t name_bytes, body_bytes;
};

struct room {
    uint64_t row_bytes, body_bytes; // already planned for
    uint64_t names_percent;
    struct map bodies;
};

bool choice_open(struct choice *choice, const struct page *page)
{
    *choice = (struct choice){
        .page = page,
        .seen = calloc(page->site_count + GROUPS_BESIDE_SITES, sizeof *choice->seen),
    };
    for (size_t merit = 0; merit < MERIT_COUNT; merit++)
        choice->lists[merit].worst_rank = UINT64_MAX;
    return choice->seen != NULL;
}

void choice_close(struct choice *choice)
{
    for (size_t merit = 0; merit < MERIT_COUNT; merit++)
        buffer_free(&choice->lists[merit].candidates);
    free(choice->seen);
    buffer_free(&choice->names);
    map_free(&choice->chosen);
}

static int best_first(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

// Sorts the list, cuts it, and returns its length.
static size_t prune(struct shortlist *list, size_t most)
{
    struct candidate *candidates = (void *)list->candidates.data;
    size_t count = list->candidates.size / sizeof *candidates;
    if (count)
        qsort(candidates, count, sizeof *candidates, best_first);
    if (count <= most)
        return count;
    list->worst_rank = candidates[most].rank;
    buffer_truncate(&list->candidates, most * sizeof *candidates);
    return most;
}

static void offer(struct choice *choice, enum merit merit, uint64_t rank, struct candidate one)
{
    struct shortlist *list = &choice->lists[merit];
    if (rank > list->worst_rank)
        return;
    one.rank = rank;
    buffer_append(&list->candidates, &one, sizeof one);
    if (list->candidates.size >= 2 * limits[merit].most_rows * sizeof one)
        (void)prune(list, limits[merit].most_rows);
}

// Returns the size of the row's names, and keeps some to learn how well they deflate.
static uint64_t weigh_names(struct choice *choice, const struct event *event)
{
    const struct record_compilation *compiled = &event->record->compilation;
    const struct span names[] = {compiled->name, compiled->signature, compiled->pattern,
                                 event->image ? event->image->name : (struct span){0}};
    bool is_sampled = choice->names.size < MOST_SAMPLED_BYTES && compiled->id % SAMPLING_STEP == 0;
    uint64_t bytes = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        size_t size = names[i].size < HTML_NAME_BYTES ? names[i].size : HTML_NAME_BYTES;
        if (is_sampled && size)
            buffer_append(&choice->names, names[i].data, size);
        bytes += size;
    }
    return bytes;
}

static enum reduction take(void *state, const struct event *event)
{
    struct choice *choice = state;
    const struct record_compilation *compiled = &event->record->compilation;
    uint64_t listed = compiled->il_bytes + compiled->code_bytes;
    const struct candidate one = {
        .id = recording_id(event->process, compiled->id),
        .body = compiled->body,
        .name_bytes = weigh_names(choice, event),
        .body_bytes = BODY_OVERHEAD +
                      LISTING_FACTOR * (listed < MOST_LISTED_BYTES ? listed : MOST_LISTED_BYTES),
    };
    struct group_counts *seen = &choice->seen[page_group(choice->page, event)];
    if (map_find(&choice->page->examples, one.id))
        offer(choice, MERIT_EXAMPLE, 0, one);
    // A candidate's rank is its number within its site, so every site gets its first row before any
    // gets a second.
    if (compiled->status != STATUS_OK)
        offer(choice, MERIT_FAILED, seen->failed++, one);
    if (seen->all < ROWS_OF_SITE)
        offer(choice, MERIT_OF_SITE, seen->all++, one);
    offer(choice, MERIT_SLOW, UINT64_MAX - cost_of(compiled).jit_ns, one);
    offer(choice, MERIT_LARGE, UINT64_MAX - compiled->code_bytes, one);
    offer(choice, MERIT_SAMPLE, hash_pair(one.id, 0), one);
    return REDUCE_MORE;
}

struct reducer choice_reducer(struct choice *choice)
{
    return (struct reducer){choice, RECORDS_OF(RECORD_COMPILATION), take, NULL};
}

// The deflated size of the names, as a percentage of their plain size.
static uint64_t deflated_percent(const struct buffer *names)
{
    uLongf size = compressBound(names->size);
    uint8_t *deflated = malloc(size);
    bool is_known =
        names->size && deflated && compress(deflated, &size, names->data, names->size) == Z_OK;
    free(deflated);
    return is_known ? size * 100 / names->size + 1 : 100;
}

static bool admit_row(struct choice *choice, struct room *room, enum merit merit,
                      const struct candidate *one)
{
    uint64_t bytes = ROW_OVERHEAD + one->name_bytes * room->names_percent / 100;
    if (!one->id || map_find(&choice->chosen, one->id) ||
        room->row_bytes + bytes > PLANNED_ROW_BYTES / 100 * limits[merit].percent)
        return true;
    struct map_slot *slot = map_insert(&choice->chosen, one->id);
    if (slot)
        slot->number = merit == MERIT_EXAMPLE ? CHOSEN_EXAMPLE : CHOSEN_ROW;
    room->row_bytes += bytes;
    return slot != NULL;
}

static bool admit_body(struct choice *choice, struct room *room, uint64_t percent,
                       const struct candidate *one)
{
    struct map_slot *slot = map_find(&choice->chosen, one->id);
    if (!slot || !one->body)
        return true;
    if (!map_find(&room->bodies, one->body)) {
        if (room->body_bytes + one->body_bytes > PLANNED_BODY_BYTES / 100 * percent)
            return true;
        room->body_bytes += one->body_bytes;
    }
    if (slot->number == CHOSEN_ROW)
        slot->number = CHOSEN_WITH_BODY;
    return map_insert(&room->bodies, one->body) != NULL;
}

// Large bodies wait for the second round, so that a few cannot crowd out thousands.
static bool admit_list(struct choice *choice, struct room *room, enum merit merit,
                       bool is_second_round)
{
    struct shortlist *list = &choice->lists[merit];
    size_t count = prune(list, limits[merit].most_rows);
    const struct candidate *candidates = (const void *)list->candidates.data;
    bool done = !list->candidates.failed;
    for (size_t i = 0; done && i < count; i++) {
        const struct candidate *one = &candidates[i];
        done = admit_row(choice, room, merit, one);
        if (done &&
            (is_second_round || merit <= MERIT_FAILED || one->body_bytes < LARGE_BODY_BYTES))
            done = admit_body(choice, room, is_second_round ? 100 : limits[merit].percent, one);
    }
    return done;
}

bool choice_conclude(struct choice *choice)
{
    struct room room = {.names_percent = deflated_percent(&choice->names)};
    bool done = true;
    for (int round = 0; round < 2; round++)
        for (enum merit merit = 0; done && merit < MERIT_COUNT; merit++)
            done = admit_list(choice, &room, merit, round);
    map_free(&room.bodies);
    return done;
}

enum chosen choice_of(const struct choice *choice, const struct event *event)
{
    const struct map_slot *slot =
        map_find(&choice->chosen, recording_id(event->process, event->record->compilation.id));
    return slot ? (enum chosen)slot->number : CHOSEN_NOT;
}
