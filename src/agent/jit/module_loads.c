#include "agent/jit/module_loads.h"

#include "agent/core/session_state.h"
#include "agent/jit/emitted_types.h"
#include "agent/jit/loaded_bytes.h"
#include "agent/journal/journal.h"
#include "agent/runtime/collections.h"
#include "agent/runtime/unload_guard.h"
#include "agent/stacks/stacks.h"

static void thread_ended(UNUSED struct thread *thread, void *context)
{
    buffer_free(&((struct load_context *)context)->name);
}

static struct thread_part part = {.size = sizeof(struct load_context), .end = thread_ended};

struct load_context *module_load_context(const struct thread *thread)
{
    return thread_part_of(thread, &part);
}

struct module *module_load_finished(module_id runtime_id, const struct native_frame *callback)
{
    struct module *known = module_find(runtime_id);
    if (known || !runtime_id)
        return known;

    struct module *module = module_describe(runtime_id);
    bool needs_creator = module && !module_is_plain_file(module) && session_is_open();
    struct thread *thread = needs_creator ? thread_current() : NULL;
    struct module_origin origin = {0};
    if (thread) {
        origin.creator = stack_capture(thread, callback, FROM_CALLBACK);
        origin.context = module_load_context(thread);
        if (module->flags & IMAGE_EMITTED)
            emitted_types_note_module(runtime_id, origin.creator);
        else if (!(module->flags & IMAGE_ON_DISK))
            loaded_bytes_record(module, thread, origin.creator);
    }
    return module_publish(runtime_id, module, &origin);
}

void module_context_unloading(uint64_t id)
{
    if (!session_is_open())
        return;
    struct record_context_unload unload = {session_now(), id, collections_epoch()};
    journal_write(&(struct record){.type = RECORD_CONTEXT_UNLOAD, .context_unload = unload}, NULL);
    collections_note_untested();
}

struct definition *module_type_defined(module_id runtime_id, uint32_t type,
                                       struct definition *creator)
{
    bool is_own = emitted_types_add(runtime_id, type, creator);
    // The type's builder keeps the module loaded.
    const struct module *module = module_find(runtime_id);
    if (module && !is_own)
        creator = module_creator(module, session_number());
    if (!module || !creator || module->flags & IMAGE_COLLECTIBLE)
        return creator;
    struct record_emitted_type emitted = {session_now(), creator->id, collections_epoch()};
    journal_write(&(struct record){.type = RECORD_EMITTED_TYPE, .emitted_type = emitted},
                  &(struct journal_needs){.definitions = {creator}});
    return creator;
}

static void init(void)
{
    thread_part_add(&part);
    loaded_bytes_init();
}

// The exception may leave InternalLoad without passing the hook at its end.
static void exception_thrown(struct thread *thread, UNUSED const struct native_frame *callback)
{
    loaded_bytes_note(thread, 0);
}

const struct feature modules_feature = {
    // An idle agent follows modules too, to keep its table true.
    .events_always.low = MONITOR_MODULE_LOADS | MONITOR_ASSEMBLY_LOADS | ENABLE_STACK_SNAPSHOT,
    .init = init,
    .assembly_unloading = unload_guard_wait,
    .module_unloading = module_unloading,
    .exception_thrown = exception_thrown,
};
