#include "agent/runtime/finalizer.h"

#include "agent/core/profiler.h"
#include "agent/core/session_state.h"
#include "agent/journal/journal.h"
#include "agent/runtime/collections.h"
#include "agent/runtime/inventory.h"
#include "agent/runtime/naming.h"
#include "agent/runtime/unload_guard.h"
#include "clr/internals.h"
#include "os/own_threads.h"

// Only the outermost frames are kept, since the finalizer is one of them.
enum {
    FRAMES_KEPT = 8
};

struct snapshot {
    function_id frames[FRAMES_KEPT];
    size_t count;
};

static uintptr_t finalizer_thread; // it lasts as long as the process
static function_id seen_before;

static uintptr_t find_thread(void)
{
    struct clr_enumerator *enumerator = NULL;
    struct buffer threads = {0};
    uintptr_t found = 0;
    // No thread can end while the runtime is suspended, so the ids stay good.
    if (clr_enum_threads(profiler_info(), &enumerator) == S_OK)
        (void)inventory_read(enumerator, sizeof found, &threads);
    for (size_t i = 0; !found && i < threads.size / sizeof found; i++) {
        uintptr_t thread = ((const uintptr_t *)threads.data)[i];
        uint32_t id = 0;
        if (clr_get_thread_info(profiler_info(), thread, &id) == S_OK &&
            own_thread_is_named(id, CLR_FINALIZER_THREAD))
            found = thread;
    }
    buffer_free(&threads);
    return found;
}

static hresult take_frame(function_id function, UNUSED uintptr_t ip, UNUSED uintptr_t frame_info,
                          UNUSED uint32_t context_size, UNUSED const uint8_t *context, void *client)
{
    struct snapshot *snapshot = client;
    if (function)
        snapshot->frames[snapshot->count++ % FRAMES_KEPT] = function;
    return S_OK;
}

// Leaves its name in the buffer. Returns 0 if the thread is in none.
static function_id find_finalizer(const struct snapshot *snapshot, struct buffer *name)
{
    static const char ending[] = ".Finalize";
    for (size_t i = 1; i <= snapshot->count && i <= FRAMES_KEPT; i++) {
        function_id function = snapshot->frames[(snapshot->count - i) % FRAMES_KEPT];
        buffer_clear(name);
        (void)name_function(function, name, NULL);
        if (name->size >= strlen(ending) &&
            strcmp(buffer_text(name) + name->size - strlen(ending), ending) == 0)
            return function;
    }
    return 0;
}

void finalizer_forget(void)
{
    seen_before = 0;
}

void finalizer_look(void)
{
    struct snapshot snapshot = {0};
    unload_guard_enter(GUARD_HOUSEKEEPING);
    if (clr_suspend_runtime(profiler_info()) == S_OK) {
        finalizer_thread = finalizer_thread ? finalizer_thread : find_thread();
        if (finalizer_thread)
            (void)clr_do_stack_snapshot(profiler_info(), finalizer_thread, take_frame, 0, &snapshot,
                                        NULL, 0);
        (void)clr_resume_runtime(profiler_info());
    }
    struct buffer name = {0};
    function_id running = find_finalizer(&snapshot, &name);
    unload_guard_leave(GUARD_HOUSEKEEPING);
    struct record_finalizer stuck = {session_now(), collections_epoch(), buffer_span(&name)};
    if (running && running == seen_before)
        journal_write(&(struct record){.type = RECORD_FINALIZER, .finalizer = stuck}, NULL);
    seen_before = running;
    buffer_free(&name);
}
