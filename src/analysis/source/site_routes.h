// Keeps one source line one site across tiers.
//
// Optimised code leaves methods out of a stack, by inlining or by a tail call, and tells its IL
// offset less exactly. The stacks from before it was optimised show where each call leads.
#pragma once

#include "analysis/source/origin.h"
#include "base/arena.h"
#include "base/map.h"

// A call in a stack. Methods are keys that all their instantiations share.
struct route_call {
    uint64_t method;
    uint64_t callee; // the method of the next frame inward, or 0
    uint64_t line;   // 0 if unknown
    uint32_t il_offset;
    bool recompiled;
};

// Zeroed memory knows no route.
struct site_routes {
    struct map routes;
    struct map recompiled;
    bool has_gap; // rows were dropped, so any method may have been recompiled
    struct arena arena;
};

void site_routes_free(struct site_routes *routes);

// These two are false when memory runs out.
bool site_routes_note_recompiled(struct site_routes *routes, uint64_t method);
// The call is the origin's site, or leads to it. `generator` is what a later stack may show.
bool site_routes_add(struct site_routes *routes, const struct route_call *call, bool is_site,
                     enum generator generator, const struct origin *origin);

// The origin that a stack whose site seems to be `call` really has; NULL if it is as it seems.
const struct origin *site_routes_follow(const struct site_routes *routes,
                                        const struct route_call *call, enum generator generator);
