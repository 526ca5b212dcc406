// A printer holds the state of one name while names.c writes it. It enforces the limits on length,
// depth and work, so that no metadata can make naming run away.
//
// It borrows the naming and the buffer, and lives on the stack of one call.
#pragma once

#include "metadata/naming.h"

struct printer {
    const struct naming *naming;
    struct buffer *out;
    size_t start; // of this name in `out`
    size_t work;
    unsigned depth;
    bool incomplete;
};

struct printer printer_begin(const struct naming *naming, struct buffer *out);
// Cuts a name that is too long. Returns whether it is complete.
bool printer_end(struct printer *printer);
// True once the name is too long, has cost too much, or memory has run out.
bool printer_is_spent(const struct printer *printer);
// Goes one level deeper, or writes "?" and returns false.
bool printer_enter(struct printer *printer);
void printer_leave(struct printer *printer);
void printer_text(struct printer *printer, const char *text);
void printer_unknown(struct printer *printer);
// What has been written since `out` had the size `start`; valid until the next write.
struct span printer_since(const struct printer *printer, size_t start);
