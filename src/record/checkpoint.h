// The parts of a checkpoint record that hold a ledger and the costs of start-up.
#pragma once

#include "base/reader.h"
#include "record/cost.h"
#include "record/ledger.h"

void checkpoint_store_ledger(const struct ledger *ledger, struct buffer *out);
// Replaces the ledger with the stored one, less any account that makes no sense. False when memory
// runs out; the ledger is then as it was.
bool checkpoint_load_ledger(struct ledger *ledger, struct span stored);
// Appends the stored ledger's creators, as ascending uint64_t ids: the order of their making.
void checkpoint_list_creators(struct span stored, struct buffer *creators);

// What the compilations that count as start-up cost in one image.
struct startup_share {
    uint64_t image;
    struct cost cost;
    struct extreme slowest; // by blocking time
};

void startup_share_append(struct buffer *shares, struct startup_share share);
bool startup_share_next(struct reader *shares, struct startup_share *share);
