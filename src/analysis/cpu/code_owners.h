// Which code lies at each sampled address, as compilations come and go. It knows only those
// addresses, so its memory does not grow with the compilations.
#pragma once

#include "record/sample_file.h"

// Zeroed memory is safe to free.
struct code_owners {
    struct code_owner *items; // by address
    size_t count;
};

// False when memory runs out.
bool code_owners_open(struct code_owners *owners, const struct sample_file *file);
void code_owners_free(struct code_owners *owners);

// Whether a sampled address lies in the range.
bool code_owners_care_for(const struct code_owners *owners, uint64_t start, uint64_t size);
// `code` is the caller's number for it, from 1.
void code_owners_claim(struct code_owners *owners, uint64_t start, uint64_t size,
                       uint64_t compilation, uint32_t code);
// Spares what a later compilation has claimed.
void code_owners_release(struct code_owners *owners, uint64_t start, uint64_t size,
                         uint64_t compilation);
// 0 if nothing lies there.
uint32_t code_owners_find(const struct code_owners *owners, uint64_t address);
