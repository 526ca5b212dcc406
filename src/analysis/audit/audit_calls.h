// Finds out what a generated method calls. It reads the method's IL, because inlining hides calls
// from the machine code.
//
// The method and its body are borrowed for the call. The audit copies what it keeps.
#pragma once

#include "analysis/audit/audit.h"

struct audit_method {
    struct audit_group *group;
    struct span name;
    const struct record_body *body;
    bool is_emitted; // its tokens are those of an emitted module
    bool has_code;   // its compilation succeeded
};

// Adds a FACT_CALLS entry for each of the method's callees, or raises its count. Returns false if
// the method can make a call whose target is unknown; the same body is reported only the first
// time.
bool audit_calls_note(struct audit *audit, const struct audit_method *method);
