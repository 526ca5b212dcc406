// Receives the datagrams in which agents report what they cannot write into the recording, and
// turns them into warnings for `run`. The struct is for one thread, and trouble_close frees all it
// holds.
#pragma once

#include "base/buffer.h"
#include "cli/common/warnings.h"
#include "control/launch.h"

struct trouble {
    int socket; // -1 if it could not be opened; the recording works without it
    char name[48];
    struct buffer messages; // the latest trouble_message of each process and kind
};

void trouble_listen(struct trouble *trouble);
// Takes in what has arrived, without waiting.
void trouble_drain(struct trouble *trouble);
void trouble_close(struct trouble *trouble);

// The first message of a kind, or NULL.
const struct trouble_message *trouble_find(const struct trouble *trouble, enum trouble_kind kind);
uint64_t trouble_lost_compilations(const struct trouble *trouble);
// Adds one warning, with its remedy, for each cause.
void trouble_describe(const struct trouble *trouble, struct warnings *warnings);
