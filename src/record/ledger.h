// The accounts of one process's generated code, by the stack that created it.
//
// Its size follows the number of creators and of live collectible modules, and not the number of
// records. Times are those of the process.
#pragma once

#include "base/map.h"
#include "record/creator_stats.h"

enum {
    LEDGER_COLLECTIONS = 4
};

struct ledger_clock {
    uint64_t now_ns;
    uint64_t ended_epoch;                  // full collections that have ended
    uint64_t ended_ns[LEDGER_COLLECTIONS]; // of the latest, newest first; 0 if not seen
    uint64_t finalized_epoch;              // the latest whose finalizers were seen to finish
};

// Its methods live and die with it, so they are all booked under its epoch.
struct live_module {
    uint64_t creator;
    uint64_t epoch;
    uint64_t code_bytes;
    uint32_t methods;
    bool is_counted; // its load was applied
};

// Zeroed memory is an empty ledger.
struct ledger {
    struct ledger_clock clock;
    struct map creators;          // by creator, plus one
    struct map modules;           // the collectible ones that live, by id
    struct creator_stats *latest; // the one last opened, which the next record is likely to need
    uint64_t latest_creator;
    uint64_t most_creators; // past it, new creators count as unknown; 0 for no limit
};

static inline bool ledger_is_full(const struct ledger *ledger)
{
    return ledger->most_creators && ledger->creators.count >= ledger->most_creators;
}

void ledger_free(struct ledger *ledger);

// Whether the compilation is charged to its creator.
bool ledger_counts(const struct record_compilation *compilation);
// Takes any record. `image` is that of a compilation or a module, or NULL if it is unknown. False
// when memory runs out: the record is then left out, and the ledger is still sound.
bool ledger_apply(struct ledger *ledger, const struct record *record,
                  const struct record_image *image);
// Brings the clock, and each account's `oldest_live_module`, up to date. Call it before judging.
void ledger_settle(struct ledger *ledger, uint64_t now_ns);

struct ledger_entry {
    uint64_t creator; // a stack's id; 0 if unknown
    const struct creator_stats *stats;
    const struct map_slot *slot;
};

// Iterates in no particular order, from a zeroed entry.
bool ledger_next(const struct ledger *ledger, struct ledger_entry *entry);
