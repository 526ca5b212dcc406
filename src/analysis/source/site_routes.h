// Keeps a source line's site the same after the JIT has optimised the code around it, where the IL
// cannot tell: for a program whose files are gone, and for recordings of 0.1.0.
//
// Optimised code leaves methods out of a stack, by inlining or by a tail call, and reports its IL
// offsets less exactly. The stacks from before the optimisation show which origin each call leads
// to. Such a pair of a call and an origin is a route, and later stacks are looked up among the
// routes.
//
// The routes borrow their origins, which must outlive them.
#pragma once

#include "analysis/source/origin.h"
#include "base/arena.h"
#include "base/map.h"

// A call in a stack. Methods are given by source_method_key, which all instantiations share.
struct route_call {
    uint64_t method;
    uint64_t callee; // the method of the next frame inward, or 0
    uint64_t line;   // 0 if unknown
    uint32_t il_offset;
    bool recompiled; // the frame runs code from a later compilation than the method's first
};

// A zeroed struct has no routes.
struct site_routes {
    struct map routes;
    struct map recompiled; // a set of the methods that were compiled more than once
    bool has_dropped_rows; // if so, any method may have been recompiled
    struct arena arena;
};

void site_routes_free(struct site_routes *routes);

// Returns false when memory runs out.
bool site_routes_note_recompiled(struct site_routes *routes, uint64_t method);
// Notes that the call leads to `origin`, or with `is_site`, that it is the origin's site. The route
// applies to later stacks that show `generator`. Returns false when memory runs out.
bool site_routes_add(struct site_routes *routes, const struct route_call *call, bool is_site,
                     enum generator generator, const struct origin *origin);

// Returns the true origin of a stack whose site seems to be `call`, or NULL if the routes give no
// reason to correct it.
const struct origin *site_routes_follow(const struct site_routes *routes,
                                        const struct route_call *call, enum generator generator);
