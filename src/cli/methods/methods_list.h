// Prints the compilations that a request of `methods` chooses, on standard output. A request
// borrows its texts.
#pragma once

#include "analysis/common/selection.h"
#include "base/error.h"

enum methods_order {
    BY_TIME,
    BY_BYTES,
    BY_START,
    AS_RECORDED
};

struct methods_request {
    const char *recording;
    struct selection selection;
    unsigned kinds;    // a bit for each one wanted; 0 means all
    unsigned statuses; // the same for statuses
    const char *name;  // this and the next two are patterns, or NULL
    const char *module;
    const char *site;
    uint64_t site_line; // if not 0, `site` is a pattern for the file alone
    enum methods_order order;
    uint64_t limit; // at least 1
    bool stacks;
    bool json;
};

bool methods_list(const struct methods_request *request, struct error *error);
