#include "agent/jit/active_jit.h"

#include <stdlib.h>

#include "agent/core/session_state.h"

static atomic_uint_fast64_t last_id;

uint64_t compilation_new_id(void)
{
    return ++last_id;
}

struct active_jit *active_jit_new(const struct thread *thread, function_id function,
                                  rejit_id version)
{
    struct active_jit *jit = malloc(sizeof *jit);
    if (!jit)
        return NULL;
    memset(jit, 0, offsetof(struct active_jit, storage));
    jit->function = function;
    jit->version = version;
    jit->session = session_number();
    jit->row.id = jit->session ? compilation_new_id() : 0;
    jit->row.thread = thread->id;
    jit->row.start_ns = session_now();
    jit->row.flags = thread->compiles_in_background ? COMPILED_IN_BACKGROUND : 0;
    jit->name = buffer_in(jit->storage[0], sizeof jit->storage[0]);
    jit->signature = buffer_in(jit->storage[1], sizeof jit->storage[1]);
    jit->il = buffer_in(jit->storage[2], sizeof jit->storage[2]);
    return jit;
}

void active_jit_free(struct active_jit *jit)
{
    dynamic_info_free(jit->dynamic_info);
    definition_release(jit->image);
    buffer_free(&jit->name);
    buffer_free(&jit->signature);
    buffer_free(&jit->il);
    buffer_free(&jit->instantiation);
    buffer_free(&jit->inlining);
    buffer_free(&jit->inlinees);
    free(jit);
}

const struct module *active_jit_module(const struct active_jit *jit)
{
    const struct module *module = jit->is_freed ? NULL : module_find(jit->module);
    return module && module->id == jit->module_serial ? module : NULL;
}

bool active_jit_is_recorded(const struct active_jit *jit)
{
    return jit->session && jit->session == session_number();
}
