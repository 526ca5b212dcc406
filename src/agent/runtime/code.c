#include "agent/runtime/code.h"

#include "agent/core/lock.h"
#include "agent/core/profiler.h"
#include "agent/core/session_state.h"
#include "agent/runtime/modules.h"
#include "base/hash.h"
#include "base/map.h"

#include <stdlib.h>

static pthread_mutex_t claims_lock = PTHREAD_MUTEX_INITIALIZER;
static struct map claim_times;       // by function and address
static struct map lasting_functions; // by address

void code_list_versions(function_id function, rejit_id version, struct code_versions *versions)
{
    uint32_t capacity = COUNT_OF(versions->storage);
    versions->starts = versions->storage;
    for (;;) {
        // If they do not fit, the runtime gives their number and nothing else.
        hresult status = clr_get_native_code_start_addresses(
            profiler_info(), function, version, capacity, &versions->count, versions->starts);
        if (status >= 0 && versions->count <= capacity)
            return;
        bool needs_room = status == E_INSUFFICIENT_BUFFER && versions->count > capacity;
        capacity = versions->count * 2;
        code_versions_free(versions);
        if (!needs_room || !(versions->starts = calloc(capacity, sizeof(uintptr_t))))
            return;
    }
}

void code_versions_free(struct code_versions *versions)
{
    if (versions->starts != versions->storage)
        free(versions->starts);
    versions->starts = NULL;
    versions->count = 0;
}

uint32_t code_count_versions(function_id function, rejit_id version)
{
    uint32_t count = 0;
    hresult status =
        clr_get_native_code_start_addresses(profiler_info(), function, version, 0, &count, NULL);
    return status < 0 ? 0 : count;
}

uint64_t code_size_at(uintptr_t start)
{
    struct clr_code_range ranges[2] = {0}; // hot and cold
    uint32_t count = 0;
    if (clr_get_code_info4(profiler_info(), start, COUNT_OF(ranges), &count, ranges) < 0)
        return 0;
    return ranges[0].size + ranges[1].size;
}

// The first version listed is the original one. Beside others it is old, or ReadyToRun code that
// nobody claimed, so it is tried last. Returns 0 if every version has been claimed.
static uintptr_t find_unclaimed(function_id function, const struct code_versions *versions,
                                uint64_t start_ns)
{
    for (uint32_t i = 1; i < versions->count; i++)
        if (!map_find(&claim_times, hash_pair(function, versions->starts[i])))
            return versions->starts[i];

    // If there is just one version, and it was claimed before this compilation began, that claim
    // was made for code that has since been unloaded.
    const struct map_slot *claim = map_find(&claim_times, hash_pair(function, versions->starts[0]));
    bool is_stale = claim && versions->count == 1 && claim->number < start_ns;
    return !claim || is_stale ? versions->starts[0] : 0;
}

// A dynamic method has one version, which a single call finds. It gets no claim, because the claim
// would outlive the method.
static void find_dynamic(function_id function, struct record_compilation *row)
{
    struct clr_code_range ranges[2] = {0};
    uint32_t count = 0;
    if (clr_get_code_info2(profiler_info(), function, COUNT_OF(ranges), &count, ranges) < 0)
        return;
    row->code_bytes = ranges[0].size + ranges[1].size;
    row->address = row->code_bytes ? ranges[0].start : 0;
}

static void claim_among(const struct code_versions *versions, function_id function,
                        rejit_id version, bool is_listing_earlier, struct record_compilation *row)
{
    uintptr_t start = versions->starts[0];
    // Collectible code has one version too. Only while the earlier methods are being listed does it
    // need a claim, to keep it out of that list.
    if (!row->collectible_module || is_listing_earlier) {
        lock(&claims_lock);
        start = find_unclaimed(function, versions, row->start_ns);
        struct map_slot *claim =
            start ? map_insert(&claim_times, hash_pair(function, start)) : NULL;
        if (claim)
            claim->number = session_now();
        bool lasts = row->kind == KIND_METHOD && !row->collectible_module;
        struct map_slot *owner = lasts ? map_insert(&lasting_functions, start) : NULL;
        if (owner)
            owner->number = function;
        unlock(&claims_lock);
    }
    if (!start) {
        row->flags |= COMPILED_IN_VAIN;
        return;
    }
    if (versions->count > 1 && (version || start != versions->starts[0]))
        row->flags |= COMPILED_AGAIN;
    row->code_bytes = code_size_at(start);
    row->address = row->code_bytes ? start : 0;
}

void code_claim(function_id function, rejit_id version, bool is_listing_earlier,
                struct record_compilation *row)
{
    if (row->kind == KIND_DYNAMIC) {
        find_dynamic(function, row);
        return;
    }
    struct code_versions versions;
    code_list_versions(function, version, &versions);
    if (versions.count)
        claim_among(&versions, function, version, is_listing_earlier, row);
    code_versions_free(&versions);
}

void code_claim_earlier(function_id function, uint64_t compiled, struct code_versions *versions)
{
    bool is_precompiled = versions->count && modules_contain(versions->starts[0]);
    uint64_t unclaimed = 0;
    lock(&claims_lock);
    for (uint32_t i = 0; i < versions->count; i++) {
        uint64_t key = hash_pair(function, versions->starts[i]);
        struct map_slot *claim = map_find(&claim_times, key) ? NULL : map_insert(&claim_times, key);
        if (claim)
            claim->number = session_now();
        else
            versions->starts[i] = 0;
        unclaimed += claim != NULL;
    }
    unlock(&claims_lock);
    // Precompiled code from a composite image lies in no module. It shows as one version more than
    // the JIT has made.
    if (is_precompiled || unclaimed > compiled)
        versions->starts[0] = 0;
}

void code_forget_claim(function_id function, uintptr_t start)
{
    lock(&claims_lock);
    (void)map_remove(&claim_times, hash_pair(function, start));
    unlock(&claims_lock);
}

void code_forget_claims(void)
{
    lock(&claims_lock);
    map_free(&claim_times);
    unlock(&claims_lock);
}

function_id code_function_at(uintptr_t start)
{
    lock(&claims_lock);
    const struct map_slot *owner = map_find(&lasting_functions, start);
    function_id function = owner ? (function_id)owner->number : 0;
    unlock(&claims_lock);
    return function;
}

static uintptr_t start_of_code_at(uintptr_t ip, bool *is_later_tier)
{
    function_id function = 0;
    rejit_id version = 0;
    if (clr_get_function_from_ip3(profiler_info(), ip, &function, &version) != S_OK)
        return 0;
    struct code_versions versions;
    code_list_versions(function, version, &versions);
    uintptr_t start = 0;
    for (uint32_t i = 0; !start && i < versions.count; i++) {
        if (ip >= versions.starts[i] &&
            ip - versions.starts[i] < code_size_at(versions.starts[i])) {
            *is_later_tier = i > 0 || (version && versions.count > 1);
            start = versions.starts[i];
        }
    }
    code_versions_free(&versions);
    return start;
}

// Reads the code's map from IL to native offsets into `storage`, and returns its length.
static uint32_t read_mappings(uintptr_t start, struct buffer *storage)
{
    uint32_t count = 0;
    if (clr_get_il_to_native_mapping3(profiler_info(), start, 0, &count, NULL) < 0)
        return 0;
    struct clr_il_mapping *mappings = buffer_extend(storage, count * sizeof *mappings);
    uint32_t capacity = count;
    if (!mappings ||
        clr_get_il_to_native_mapping3(profiler_info(), start, capacity, &count, mappings) < 0)
        return 0;
    return count < capacity ? count : capacity;
}

// A piece runs until the next mapped statement, so it includes code that is mapped to none.
static struct clr_code_range piece_at(const struct clr_il_mapping *mappings, uint32_t count,
                                      uintptr_t start, uint32_t from, uint64_t code_bytes)
{
    uint64_t end = code_bytes;
    for (uint32_t i = 0; i < count; i++)
        if (mappings[i].il_offset < CLR_FIRST_SPECIAL_IL_OFFSET &&
            mappings[i].native_start > from && mappings[i].native_start < end)
            end = mappings[i].native_start;
    return (struct clr_code_range){start + from, end > from ? end - from : 0};
}

// Keeps the pieces in the order of their addresses, and joins those that touch.
static void add_piece(struct code_place *place, struct clr_code_range piece)
{
    struct clr_code_range *pieces = place->pieces;
    size_t at = 0;
    while (at < place->piece_count && pieces[at].start + pieces[at].size < piece.start)
        at++;
    if (at < place->piece_count && pieces[at].start <= piece.start + piece.size) {
        uintptr_t end = pieces[at].start + pieces[at].size;
        uintptr_t limit = at + 1 < place->piece_count ? pieces[at + 1].start : UINTPTR_MAX;
        end = piece.start + piece.size > end ? piece.start + piece.size : end;
        pieces[at].start = piece.start < pieces[at].start ? piece.start : pieces[at].start;
        pieces[at].size = (end < limit ? end : limit) - pieces[at].start;
    } else if (place->piece_count < COUNT_OF(place->pieces)) {
        memmove(pieces + at + 1, pieces + at, (place->piece_count++ - at) * sizeof piece);
        pieces[at] = piece;
    }
}

void code_locate(uintptr_t ip, struct code_place *place)
{
    uintptr_t call = ip - 1;
    *place = (struct code_place){.il_offset = IL_OFFSET_UNKNOWN, .il_end = UINT32_MAX};
    uintptr_t start = place->start = start_of_code_at(call, &place->is_later_tier);
    if (!start)
        return;

    struct buffer storage = {0};
    uint32_t count = read_mappings(start, &storage);
    const struct clr_il_mapping *mappings = (const struct clr_il_mapping *)storage.data;
    const struct clr_il_mapping *nearest = NULL;
    for (uint32_t i = 0; i < count; i++)
        if (mappings[i].il_offset < CLR_FIRST_SPECIAL_IL_OFFSET &&
            mappings[i].native_start <= call - start &&
            (!nearest || mappings[i].native_start >= nearest->native_start))
            nearest = &mappings[i];
    uint64_t code_bytes = code_size_at(start);
    if (nearest)
        place->il_offset = nearest->il_offset;
    add_piece(place,
              piece_at(mappings, count, start, nearest ? nearest->native_start : 0, code_bytes));
    for (uint32_t i = 0; nearest && i < count; i++) {
        uint32_t il_offset = mappings[i].il_offset;
        if (il_offset == place->il_offset)
            add_piece(place,
                      piece_at(mappings, count, start, mappings[i].native_start, code_bytes));
        else if (il_offset > place->il_offset && il_offset < place->il_end &&
                 il_offset < CLR_FIRST_SPECIAL_IL_OFFSET)
            place->il_end = il_offset;
    }
    buffer_free(&storage);
}
