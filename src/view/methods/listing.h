// A method in full, as `show` and the page list it: its IL, its machine code, why it failed, and
// notes on whatever is missing.
#pragma once

#include "view/methods/listing_limits.h"
#include "view/methods/method_row.h"

// It borrows the row. Set the first four and zero the rest.
struct listing {
    const struct method_row *row;
    uint64_t features; // this and the next are as in the record of the row's process
    uint64_t machine;
    bool code_is_own; // false if the code is that of an earlier compilation of the same body

    struct token_table tokens;
    struct listed_body listed;
    struct diagnosis diagnosis; // its message is empty for a sound method
};

// Fills in the rest, with at most `most_lines` in each list. False when memory runs out. The
// listing must be freed in either case.
bool listing_read(struct listing *listing, size_t most_lines);
void listing_free(struct listing *listing);

// These give a sentence on what is missing or is not as it seems, or NULL if there is nothing to
// say.
const char *listing_creator_note(const struct listing *listing);
const char *listing_il_note(const struct listing *listing);
// Says why the IL is hidden from this audience.
const char *listing_hidden_il_note(const struct listing *listing);
// The sentence is put together in `storage`, which the caller frees.
const char *listing_code_note(const struct listing *listing, struct buffer *storage);
