// Writes and reads two parts of a checkpoint record: the ledger, and the costs of start-up. A
// checkpoint opens a segment and sums up all that came before, so that older segments can be
// dropped.
//
// Stored bytes are untrusted and only borrowed. The caller must keep other threads off the ledger.
#pragma once

#include "base/reader.h"
#include "record/cost.h"
#include "record/ledger.h"

void checkpoint_store_ledger(const struct ledger *ledger, struct buffer *out);
// Replaces the ledger with the stored one, leaving out any entry that is damaged. Returns false
// when memory runs out, and the ledger is then unchanged.
bool checkpoint_load_ledger(struct ledger *ledger, struct span stored);
// Appends the uint64_t ids of the stored ledger's creators in ascending order, which is the order
// in which the agent first saw them.
void checkpoint_list_creators(struct span stored, struct buffer *creators);

// What the compilations that may belong to the start cost, for one image and class (start.h).
struct startup_share {
    uint64_t class; // the checkpoint stores this apart, in its `start`
    uint64_t image;
    struct cost cost;
    struct extreme slowest; // by blocking time
};

struct startup_share startup_share_of(const struct record_compilation *compilation, uint64_t class);
// The sum takes the part's image and class.
void startup_share_add(struct startup_share *sum, struct startup_share part);
void startup_share_append(struct buffer *shares, struct startup_share share);
bool startup_share_next(struct reader *shares, struct startup_share *share);
