// The ledger of one process: the stats of its generated code, by the stack that created that code.
// The agent and the readers keep it by the same rules, so that a reader can go on from a
// checkpoint.
//
// Its size follows the number of creators and of live collectible modules, not the number of
// records. Times are the process's own. The ledger owns its entries, keeps no pointer to a record,
// and is not thread-safe.
#pragma once

#include "base/map.h"
#include "record/creator_stats.h"

enum {
    LEDGER_COLLECTIONS = 4
};

// The runtime makes this empty assembly to host dynamic methods that have no owner. Its creator is
// whoever needed it first, so it is charged to nobody.
static inline bool image_is_anonymous_host(const struct record_image *image)
{
    return image->flags & IMAGE_EMITTED &&
           span_is(image->name, "Anonymously Hosted DynamicMethods Assembly");
}

struct ledger_clock {
    uint64_t now_ns;
    uint64_t ended_epoch;                  // full collections that have ended
    uint64_t ended_ns[LEDGER_COLLECTIONS]; // when the latest ones ended, newest first; 0 if unseen
    uint64_t finalized_epoch;              // the latest epoch whose finalizers were seen to finish
    uint64_t stuck_epoch; // the latest at which the finalizer thread was seen to be stuck, or 0
};

// A collectible module that is still loaded. Its methods are freed together with it, so they all
// count as made in the module's epoch. Each other creator that added types to it has one of these
// too, under a key that no module has.
struct live_module {
    uint64_t creator;
    uint64_t epoch;
    uint64_t code_bytes;
    uint32_t methods;
    bool is_counted; // the ledger has seen its load record
};

// Zeroed memory is an empty ledger.
struct ledger {
    struct ledger_clock clock;
    struct map creators;          // struct creator_stats, by the creator's id plus one
    struct map modules;           // struct live_module, by the module's id
    struct creator_stats *latest; // a cache: the next record probably has the same creator
    uint64_t latest_creator;
    uint64_t live_bytes;    // the sum of creator_stats_live_bytes
    uint64_t most_creators; // beyond this, new creators count as unknown; 0 for no limit
};

static inline bool ledger_is_full(const struct ledger *ledger)
{
    return ledger->most_creators && ledger->creators.count >= ledger->most_creators;
}

void ledger_free(struct ledger *ledger);

// Whether the compilation is charged to its creator.
bool ledger_counts(const struct record_compilation *compilation);
// Applies a record of any type. `image` is the compilation's or the module's, or NULL if it is
// unknown. Returns false when memory runs out; the record is then left out, and the ledger is still
// consistent.
bool ledger_apply(struct ledger *ledger, const struct record *record,
                  const struct record_image *image);
// Brings the clock and each creator's `oldest_live_module` up to date. Call it before drawing
// conclusions from the stats.
void ledger_settle(struct ledger *ledger, uint64_t now_ns);

struct ledger_entry {
    uint64_t creator; // a stack's id; 0 if unknown
    const struct creator_stats *stats;
    const struct map_slot *slot;
};

// Iterates in no particular order. Start with a zeroed entry.
bool ledger_next(const struct ledger *ledger, struct ledger_entry *entry);

// Gives the creator an entry, if it has none. False when memory runs out.
bool ledger_enter(struct ledger *ledger, uint64_t creator);
