#include "analysis/source/origins.h"

void origins_free(struct origins *origins)
{
    site_routes_free(&origins->routes);
    map_free(&origins->users);
    buffer_free(&origins->roles);
    arena_free(&origins->arena);
}

static struct route_call call_at(const struct whole_frame *frames, size_t index)
{
    return (struct route_call){
        .method = frames[index].method->key,
        .callee = index ? frames[index - 1].method->key : 0,
        .line = frames[index].source.line,
        .il_offset = frames[index].source.il_offset,
        .recompiled = frames[index].is_recompiled,
    };
}

// Notes that the site's call and the calls outside it lead to `origin`. Any of them may look like
// the site once the frames inside it are optimised away.
static void add_routes(struct origins *origins, const struct whole_stack *stack,
                       const struct attribution *found, const struct origin *origin)
{
    const struct whole_frame *frames = whole_stack_frames(stack);
    for (size_t i = found->site; i < whole_stack_count(stack); i++) {
        const struct frame_role *role = &frames[i].method->role;
        if (origin->site.is_mine ? !role->is_mine : role->is_generated)
            continue;
        struct route_call call = call_at(frames, i);
        bool is_site = i == found->site;
        // A library's frames can be optimised away too, which leaves only the machinery that it
        // used. So the route is filed under both.
        if (!site_routes_add(&origins->routes, &call, is_site, found->generator, origin) ||
            !site_routes_add(&origins->routes, &call, is_site, found->technique, origin))
            origins->out_of_memory = true;
    }
}

// Where the IL has not explained the site's call, an earlier stack may.
static const struct origin *follow_route(struct origins *origins, const struct whole_frame *frames,
                                         const struct attribution *found)
{
    const struct whole_frame *site = &frames[found->site];
    struct route_call call = call_at(frames, found->site);
    const struct origin *earlier =
        site->has_open_gap && !site->source.alternatives.size
            ? site_routes_follow(&origins->routes, &call, found->generator)
            : NULL;
    struct origin *origin = earlier ? arena_allocate(&origins->arena, sizeof *origin) : NULL;
    if (!origin)
        return earlier;
    *origin = *earlier;
    origin->site.is_inferred |= earlier->site_key != source_frame_key(&site->source);
    origin->caller_count = 0;
    return origin;
}

static uint64_t user_key(const struct whole_frame *frame, const struct attribution *found)
{
    return hash_key(found->generator_name, frame->method->key);
}

// Code that only calls a proxy cannot change what the proxy's library compiles. The site is then a
// method further out that has itself used that library, such as the test that set up a mock. If
// there is none, it is the library's own frame.
static size_t find_site_beyond_proxy(const struct origins *origins, const struct whole_stack *stack,
                                     const struct attribution *found)
{
    const struct whole_frame *frames = whole_stack_frames(stack);
    for (size_t i = found->site; i < whole_stack_count(stack); i++)
        if (frames[i].source.is_mine && map_find(&origins->users, user_key(&frames[i], found)))
            return i;
    return found->behind_proxy;
}

static bool add_callers(struct origins *origins, const struct whole_stack *stack, size_t site,
                        struct origin *origin)
{
    struct source_frame callers[ORIGIN_MOST_CALLERS];
    const struct whole_frame *frames = whole_stack_frames(stack);
    size_t count = 0;
    for (size_t i = site + 1; i < whole_stack_count(stack) && count < ORIGIN_MOST_CALLERS; i++) {
        const struct whole_frame *frame = &frames[i];
        if (!frame->source.is_mine)
            continue;
        if (frame->source.alternatives.size || (frame->has_open_gap && frame->is_recompiled))
            break;
        callers[count++] = frame->source;
    }
    struct span bytes = {(const uint8_t *)callers, count * sizeof *callers};
    origin->callers = count ? (const void *)arena_copy(&origins->arena, bytes).data : NULL;
    origin->caller_count = count;
    return origin->callers || !count;
}

static struct attribution attribute(struct origins *origins, const struct whole_stack *stack)
{
    size_t count = whole_stack_count(stack);
    buffer_clear(&origins->roles);
    for (size_t i = 0; i < count; i++)
        buffer_append(&origins->roles, &whole_stack_frames(stack)[i].method->role,
                      sizeof(struct frame_role));
    origins->out_of_memory |= origins->roles.failed;
    return origins->roles.failed
               ? (struct attribution){0}
               : generators_attribute((const struct frame_role *)origins->roles.data, count);
}

const struct origin *origins_find(struct origins *origins, struct whole_stack *stack,
                                  bool is_creator)
{
    const struct whole_frame *frames = whole_stack_frames(stack);
    struct attribution found = attribute(origins, stack);
    const struct origin *routed =
        is_creator && !found.behind_proxy ? follow_route(origins, frames, &found) : NULL;
    if (routed)
        return routed;

    size_t site = found.behind_proxy ? find_site_beyond_proxy(origins, stack, &found) : found.site;
    struct origin *origin = arena_allocate(&origins->arena, sizeof *origin);
    if (!origin)
        return NULL;
    *origin = (struct origin){
        .site = frames[site].source,
        .site_key = source_frame_key(&frames[site].source),
        .generator = found.generator,
        .generator_name = found.generator_name,
        .call = found.call < site ? frames[found.call].source.method : (struct span){0},
    };
    origin->site.is_inferred |= site > found.site;
    if (origin->site.is_mine && !add_callers(origins, stack, site, origin))
        return NULL;
    if (!is_creator || found.behind_proxy || origin->site.alternatives.size)
        return origin;
    origins->out_of_memory |= !map_insert(&origins->users, user_key(&frames[site], &found));
    if (origin->site.is_inferred)
        return origin;
    for (size_t i = site; i < whole_stack_count(stack); i++)
        if (frames[i].source.is_mine)
            origins->out_of_memory |= !map_insert(
                &stack->known_sites, hash_pair(origin->site_key, frames[i].method->key));
    if (!frames[site].is_recompiled)
        add_routes(origins, stack, &found, origin);
    return origin;
}
