// Reads what a generated method calls from its IL, where inlining hides nothing.
#pragma once

#include "analysis/audit/audit.h"

struct audit_method {
    struct audit_group *group;
    struct span name;
    const struct record_body *body;
    bool is_emitted; // its tokens are those of an emitted module
    bool has_code;   // it was compiled to the end
};

// Counts the method for each of its callees. False if one that can run is unknown.
bool audit_calls_note(struct audit *audit, const struct audit_method *method);
