// Divides a site among its callers where those behave differently. All of a program's compiling may
// go through one helper, and in their sum one caller's churn hides another's leak. It keeps no
// state.
#pragma once

#include "analysis/findings/site_sum.h"

struct caller_share {
    struct site_members members;
    const struct source_frame *caller; // NULL for the callers that made too little to be judged
};

// Reorders the members, and appends a struct caller_share for each caller. It appends nothing if
// the site is to be judged as a whole.
void callers_divide(struct site_members members, const struct circumstances *around,
                    struct buffer *shares);
