#include "agent/jit/emitted_types.h"

#include "agent/core/lock.h"
#include "agent/runtime/module_scope.h"
#include "base/hash.h"
#include "base/map.h"

#include <stdlib.h>

// Code that defines an assembly for the sake of its types is one cause, whose finding must not be
// split in two. So the first types stay with the assembly if its line has defined others before, or
// if the method that defined it is still running and nothing in it has been compiled.
enum {
    TYPES_OF_A_SHORT_LIFE = 64
};

struct emitted_module {
    bool is_one_of_many;
    bool has_code;
    const struct definition *founder; // the first function outside CoreLib in its creator
    struct map creators;              // by type
};

static pthread_mutex_t types_lock = PTHREAD_MUTEX_INITIALIZER;
static struct map modules;         // by the runtime's id
static struct map module_creators; // a set of the ids of stacks that have defined an assembly

// Called under the lock. NULL when memory runs out.
static struct emitted_module *open_module(module_id id)
{
    struct emitted_module *module = map_get(&modules, id);
    if (module)
        return module;
    module = calloc(1, sizeof *module);
    if (module && map_put(&modules, id, module))
        return module;
    free(module);
    return NULL;
}

static void free_module(struct emitted_module *module)
{
    if (module)
        map_free(&module->creators);
    free(module);
}

// A stack needs its functions, from the innermost, and each of those needs its image.
static const struct definition *first_outside_core(const struct definition *stack)
{
    const struct module *core = modules_core_library();
    for (size_t i = 0; core && i < stack->need_count; i++)
        if (stack->needs[i]->need_count && stack->needs[i]->needs[0] != core->image)
            return stack->needs[i];
    return NULL;
}

static uint64_t method_key(const struct definition *function)
{
    struct record record;
    struct span encoded = function->encoded;
    return record_take(&encoded, &record) ? hash_pair(record.function.image, record.function.token)
                                          : 0;
}

static bool is_running(const struct definition *function, const struct definition *stack)
{
    uint64_t key = function ? method_key(function) : 0;
    for (size_t i = 0; key && i < stack->need_count; i++)
        if (method_key(stack->needs[i]) == key)
            return true;
    return false;
}

void emitted_types_note_module(module_id id, const struct definition *creator)
{
    if (!creator)
        return;
    lock(&types_lock);
    struct emitted_module *module = open_module(id);
    if (module) {
        module->is_one_of_many = map_find(&module_creators, creator->id) != NULL;
        module->founder = first_outside_core(creator);
    }
    (void)map_insert(&module_creators, creator->id);
    unlock(&types_lock);
}

static bool stays_with(const struct emitted_module *module, uint32_t type,
                       const struct definition *creator)
{
    return token_row(type) <= TYPES_OF_A_SHORT_LIFE &&
           (module->is_one_of_many || (!module->has_code && is_running(module->founder, creator)));
}

bool emitted_types_add(module_id id, uint32_t type, struct definition *creator)
{
    if (!creator || token_table(type) != TABLE_TYPE_DEF)
        return false;
    lock(&types_lock);
    struct emitted_module *module = open_module(id);
    bool is_own =
        module && !stays_with(module, type, creator) && map_put(&module->creators, type, creator);
    unlock(&types_lock);
    return is_own;
}

static struct definition *find(module_id id, uint32_t type, bool *has_types)
{
    lock(&types_lock);
    struct emitted_module *module = map_get(&modules, id);
    if (module)
        module->has_code = true;
    *has_types = module && module->creators.count;
    struct definition *creator = module ? map_get(&module->creators, type) : NULL;
    unlock(&types_lock);
    return creator;
}

struct definition *emitted_type_creator(const struct module *module, uint32_t method)
{
    bool has_types = false;
    if (module->flags & IMAGE_EMITTED)
        (void)find(module->runtime_id, 0, &has_types);
    if (!has_types)
        return NULL;
    struct module_scope scope;
    struct buffer name = {0};
    struct span signature = {0};
    uint32_t type = 0;
    const struct metadata_scope *metadata = module_scope_open(&scope, module, method);
    bool is_found = metadata && metadata->calls->member(metadata, method, &name, &type, &signature);
    module_scope_close(&scope);
    buffer_free(&name);
    return is_found ? find(module->runtime_id, type, &has_types) : NULL;
}

void emitted_types_forget_module(module_id id)
{
    lock(&types_lock);
    struct emitted_module *module = map_remove(&modules, id);
    unlock(&types_lock);
    free_module(module);
}

void emitted_types_forget(void)
{
    lock(&types_lock);
    for (struct map_slot *slot = NULL; (slot = map_next(&modules, slot));)
        free_module(slot->pointer);
    map_free(&modules);
    map_free(&module_creators);
    unlock(&types_lock);
}
