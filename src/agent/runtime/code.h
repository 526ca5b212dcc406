// Finds where a function's machine code lies. A tiered method has several versions, and the runtime
// lists them without saying which is new. So each compilation claims one address, and the next
// takes the address that is still unclaimed.
//
// Any thread that the runtime answers may call these. The caller must keep the function loaded.
#pragma once

#include "clr/info.h"
#include "record/frames.h"
#include "record/records.h"

// A method can have an OSR version for each of its loops, so there is no telling how many.
struct code_versions {
    uintptr_t *starts;
    uint32_t count;
    uintptr_t storage[16];
};

// The list is empty if the runtime does not answer. Free it in either case.
void code_list_versions(function_id function, rejit_id version, struct code_versions *versions);
void code_versions_free(struct code_versions *versions);
uint32_t code_count_versions(function_id function, rejit_id version);
uint64_t code_size_at(uintptr_t start);

// For a function from before the attach. Claims its unclaimed versions, and sets the other starts
// to 0, as well as that of ReadyToRun code. `compiled` is how many versions the JIT had made when
// the function was listed.
void code_claim_earlier(function_id function, uint64_t compiled, struct code_versions *versions);
void code_forget_claims(void);
// For a stub that the runtime has freed.
void code_forget_claim(function_id function, uintptr_t start);

// Fills in the address and size of the compilation that has just finished. If every version is
// claimed, it lost a race and is marked as in vain. `is_listing_earlier` says that the methods from
// before the attach may still be listed.
void code_claim(function_id function, rejit_id version, bool is_listing_earlier,
                struct record_compilation *row);

// The function whose compiled code starts there and is never freed, or 0.
function_id code_function_at(uintptr_t start);

// Where a call lies. The runtime maps code only to the IL offsets at which statements start.
struct code_place {
    uintptr_t start; // of the method's code; 0 if unknown
    bool is_later_tier;
    uint32_t il_offset; // of the statement, or IL_OFFSET_UNKNOWN
    uint32_t il_end;    // where the next statement starts, or UINT32_MAX
    // The statement's machine code, which the JIT may have split. One piece holds the call.
    struct clr_code_range pieces[32];
    size_t piece_count;
};

// Locates the call that returns to `ip`, which must not lie in a dynamic method.
void code_locate(uintptr_t ip, struct code_place *place);
