#include "analysis/source/site_routes.h"

#include "base/hash.h"
#include "record/frames.h"

// Each route is filed under several keys, which identify its call more or less exactly.
enum precision {
    BY_OFFSET = 1,
    BY_LINE,
    BY_SITE_LINE, // only calls that are sites themselves
    BY_METHOD,
};

struct route {
    const struct origin *origin; // NULL if the call leads to several origins
    struct route_call call;
    const struct route *next; // links a BY_METHOD route to the method's BY_OFFSET routes
};

static uint64_t key_of(const struct route_call *call, enum generator generator,
                       enum precision precision)
{
    bool has_line = call->line && precision != BY_OFFSET;
    uint64_t place = has_line ? call->line << 32 : call->il_offset;
    return hash_pair(hash_pair(call->method, precision == BY_METHOD ? 0 : place),
                     (uint64_t)generator << 8 | precision);
}

void site_routes_free(struct site_routes *routes)
{
    map_free(&routes->routes);
    map_free(&routes->recompiled);
    arena_free(&routes->arena);
}

bool site_routes_note_recompiled(struct site_routes *routes, uint64_t method)
{
    return map_insert(&routes->recompiled, method) != NULL;
}

// Finds or adds the route under `key`. Returns NULL when memory runs out.
static struct route *add(struct site_routes *routes, uint64_t key, const struct route_call *call,
                         const struct origin *origin)
{
    struct route *route = map_get(&routes->routes, key);
    if (route) {
        if (route->origin && (route->origin->site_key != origin->site_key ||
                              !span_equals(route->origin->generator_name, origin->generator_name)))
            route->origin = NULL;
        return route;
    }
    route = arena_allocate(&routes->arena, sizeof *route);
    if (route)
        *route = (struct route){.origin = origin, .call = *call};
    return route && map_put(&routes->routes, key, route) ? route : NULL;
}

bool site_routes_add(struct site_routes *routes, const struct route_call *call, bool is_site,
                     enum generator generator, const struct origin *origin)
{
    uint64_t key = key_of(call, generator, BY_OFFSET);
    bool is_new = !map_find(&routes->routes, key);
    struct route *exact = add(routes, key, call, origin);
    struct route *method = add(routes, key_of(call, generator, BY_METHOD), call, origin);
    if (!exact || !method)
        return false;
    if (is_new) {
        exact->next = method->next;
        method->next = exact;
    }
    return add(routes, key_of(call, generator, is_site ? BY_SITE_LINE : BY_LINE), call, origin);
}

static const struct route *find(const struct site_routes *routes, const struct route_call *call,
                                enum generator generator, enum precision precision)
{
    return map_get(&routes->routes, key_of(call, generator, precision));
}

// When optimised code reports an inexact offset, it is that of an earlier statement. So an offset
// after the known call is a new site, one that first ran after the method was optimised. All code
// that follows a hot loop is like that.
static bool may_stand_for(const struct route_call *inexact, const struct route_call *exact)
{
    return inexact->il_offset == IL_OFFSET_UNKNOWN || inexact->il_offset <= exact->il_offset;
}

// Returns the origin of the method's first known call at or after the offset. First-tier code
// reports the offset of the call itself, but optimised code reports that of the call's statement.
static const struct origin *next_call_from(const struct route *method, uint32_t il_offset)
{
    const struct route *nearest = NULL;
    for (const struct route *route = method->next; route; route = route->next)
        if (route->call.il_offset >= il_offset &&
            (!nearest || route->call.il_offset < nearest->call.il_offset))
            nearest = route;
    return nearest ? nearest->origin : NULL;
}

const struct origin *site_routes_follow(const struct site_routes *routes,
                                        const struct route_call *call, enum generator generator)
{
    if (!call->recompiled) {
        // First-tier code inlines nothing, but its callee may have been optimised, and have left
        // the stack by a tail call.
        const struct route *route = find(routes, call, generator, BY_OFFSET);
        bool callee_left =
            route && route->call.callee != call->callee &&
            (routes->has_dropped_rows || map_find(&routes->recompiled, route->call.callee));
        return callee_left ? route->origin : NULL;
    }
    const struct route *route = find(routes, call, generator, BY_SITE_LINE);
    if (!route)
        route = find(routes, call, generator, BY_LINE);
    if (route)
        return route->origin;
    route = find(routes, call, generator, BY_METHOD);
    if (route && !call->line && call->il_offset != IL_OFFSET_UNKNOWN)
        return next_call_from(route, call->il_offset);
    return route && may_stand_for(call, &route->call) ? route->origin : NULL;
}
