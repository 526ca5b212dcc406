#include "agent/jit/native_targets.h"

#include "agent/core/degradation.h"
#include "agent/core/once.h"
#include "agent/core/profiler.h"
#include "agent/core/session_state.h"
#include "agent/core/worker.h"
#include "agent/jit/native_imports.h"
#include "agent/journal/journal.h"
#include "agent/runtime/modules.h"
#include "agent/stacks/call_targets.h"
#include "base/hash.h"
#include "os/own_libraries.h"

#include <stdlib.h>

enum {
    LOOKUP_WAIT_MS = 500
};

struct lookup {
    atomic_int users; // the asker and the worker; the last frees it
    void *address;
    struct native_symbol symbol;
};

static void write_target(struct record_native_target target, struct definition *stack)
{
    target.time_ns = session_now();
    target.stack = definition_id(stack);
    journal_write(&(struct record){.type = RECORD_NATIVE_TARGET, .native_target = target},
                  &(struct journal_needs){.definitions = {stack}});
}

static void lookup_release(struct lookup *lookup)
{
    if (lookup && --lookup->users == 0)
        free(lookup);
}

static void look_up(void *argument)
{
    struct lookup *lookup = argument;
    if (!own_libraries_name(lookup->address, &lookup->symbol))
        degradation_note(DEGRADATION_NATIVE_NAMES);
    lookup_release(lookup);
}

void native_target_from_pointer(uintptr_t address, struct definition *stack)
{
    static struct once written = ONCE_INITIALIZER;
    if (!once_is_first(&written, hash_pair(definition_id(stack), address)))
        return;
    struct record_native_target target = {.address = address, .is_from_pointer = 1};
    struct lookup *lookup = calloc(1, sizeof *lookup);
    if (lookup) {
        lookup->users = 2;
        lookup->address = (void *)address; // NOLINT(performance-no-int-to-ptr)
        // The look-up takes the loader's lock, whose holder may be waiting for this thread.
        enum job_outcome outcome = worker_call_on_spare(look_up, lookup, LOOKUP_WAIT_MS);
        if (outcome == JOB_DONE) {
            target.library = span_of(lookup->symbol.library);
            target.symbol = span_of(lookup->symbol.name);
        } else {
            degradation_note(DEGRADATION_NATIVE_NAMES);
        }
        if (outcome == JOB_REFUSED)
            lookup->users--;
    }
    write_target(target, stack);
    lookup_release(lookup); // NOLINT(clang-analyzer-unix.Malloc): the last user frees it
}

static hresult take_top_ip(function_id function, uintptr_t ip, UNUSED uintptr_t frame_info,
                           UNUSED uint32_t context_size, UNUSED const uint8_t *context,
                           void *client)
{
    if (!function)
        return S_OK;
    *(uintptr_t *)client = ip;
    return S_FALSE;
}

static void write_imports(struct span imports, struct definition *stack, bool only_if_new)
{
    static struct once written = ONCE_INITIALIZER;
    for (struct reader reader = reader_of(imports); reader_left(&reader);) {
        struct record_native_target target = {.library = reader_counted(&reader)};
        target.symbol = reader_counted(&reader);
        if (reader.failed)
            return;
        uint64_t key = hash_key(target.symbol, hash_key(target.library, 0));
        if ((once_is_first(&written, key) || !only_if_new) &&
            once_is_first(&written, hash_pair(key, definition_id(stack))))
            write_target(target, stack);
    }
}

void native_targets_from_imports(struct span imports, struct definition *stack)
{
    write_imports(imports, stack, false);
}

void native_targets_from_first_call(struct span imports, struct definition *stack)
{
    write_imports(imports, stack, true);
}

// The caller puts the P/Invoke's id into a register just before it calls the stub.
static function_id find_called_import(void)
{
    uintptr_t ip = 0;
    (void)clr_do_stack_snapshot(profiler_info(), 0, take_top_ip, 0, &ip, NULL, 0);
    return ip ? call_context_before(ip) : 0;
}

void native_target_from_stub(module_id stub_module, struct definition *stack)
{
    const struct module *module = module_find(stub_module);
    struct buffer imports = {0};
    function_id called = module && module->has_metadata ? find_called_import() : 0;
    if (called)
        native_imports_of_function(module, called, &imports);
    native_targets_from_first_call(buffer_span(&imports), stack);
    buffer_free(&imports);
}
