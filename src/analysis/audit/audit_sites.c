#include "analysis/audit/audit_sites.h"

#include "analysis/source/generators.h"
#include "record/frames.h"

#define UNKNOWN "(unknown)"
#define CORE "System.Private.CoreLib"

static struct span or_unknown(struct span text)
{
    return text.size ? text : span_of(UNKNOWN);
}

static bool is_machinery(enum generator generator)
{
    return generator == GENERATOR_UNKNOWN || generator == GENERATOR_EMIT ||
           generator == GENERATOR_EXPRESSION || generator == GENERATOR_REGEX ||
           generator == GENERATOR_DYNAMIC || generator == GENERATOR_REFLECTION ||
           generator == GENERATOR_LOADER;
}

// Fills in `roles` from the innermost frame up to and including the owner, and returns how many
// there are. The owner is the first frame that is neither the runtime's machinery nor generated
// code.
static size_t read_roles(const struct source_stack *stack, struct frame_role *roles)
{
    size_t count = 0;
    while (count < stack->count && count < STACK_MOST_FRAMES) {
        const struct source_frame *source = &stack->frames[count];
        struct frame_role *role = &roles[count++];
        *role = (struct frame_role){.generator = source->generator,
                                    .module = source->module,
                                    .is_generated = source->is_generated,
                                    .is_mine = source->is_mine};
        if (role->is_mine || !is_machinery(role->generator))
            break;
    }
    return count;
}

// Libraries, `dynamic` and reflection cache what they generate, so its site is whichever caller
// came first, and that differs between runs. For such code, the stable site is "*" in the module
// that generated it.
static void make_stable(struct audit_fact *fact, const struct event *event, uint64_t id)
{
    const struct source_stack *stack = sites_stack(event->sites, id);
    struct frame_role roles[STACK_MOST_FRAMES];
    size_t count = stack ? read_roles(stack, roles) : 0;
    if (!count)
        return;
    const struct frame_role *owner = &roles[count - 1];
    struct attribution found = generators_attribute(roles, count);
    bool is_reflection = found.technique == GENERATOR_REFLECTION;
    if (owner->is_mine && !is_reflection && found.technique != GENERATOR_DYNAMIC)
        return;
    bool has_owner = owner->is_mine || !is_machinery(owner->generator);
    fact->site = span_of("*");
    fact->module = has_owner && !is_reflection ? or_unknown(owner->module) : span_of(CORE);
    fact->generator = is_reflection ? span_of("reflection") : or_unknown(found.generator_name);
}

void audit_site_describe(struct audit_group *group, const struct event *event, uint64_t stack)
{
    const struct origin *found = sites_origin(event->sites, stack);
    struct origin origin = found ? *found : (struct origin){0};
    *group = (struct audit_group){
        .fact =
            {
                .site = or_unknown(origin.site.method),
                .module = or_unknown(origin.site.module),
                .generator = or_unknown(origin.generator_name),
            },
        .place =
            {
                .method = origin.site.method,
                .file = origin.site.file,
                .line = origin.site.line,
                .is_inferred = origin.site.is_inferred,
                .alternatives = origin.site.alternatives,
            },
    };
    group->stable = group->fact;
    if (found)
        make_stable(&group->stable, event, stack);
}
