#include "agent/jit/native_targets.h"

#include "agent/core/degradation.h"
#include "agent/core/once.h"
#include "agent/core/profiler.h"
#include "agent/core/session_state.h"
#include "agent/core/worker.h"
#include "agent/journal/journal.h"
#include "agent/runtime/modules.h"
#include "agent/stacks/call_targets.h"
#include "base/hash.h"
#include "os/own_libraries.h"

#include <stdlib.h>

enum {
    LOOKUP_WAIT_MS = 500,
    // ECMA-335 II.22.22 and II.22.31
    IMPORT_METHOD_COLUMN = 1,
    IMPORT_NAME_COLUMN = 2,
    IMPORT_LIBRARY_COLUMN = 3,
    LIBRARY_NAME_COLUMN = 0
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

// The ImplMap row of the P/Invoke with this id, or 0.
static uint32_t find_import(const struct module *module, uintptr_t candidate)
{
    const struct tables *tables = &module->metadata.tables;
    for (uint32_t row = 1; row <= tables_row_count(tables, TABLE_IMPL_MAP); row++) {
        uint32_t import = token_of(TABLE_IMPL_MAP, row);
        uint32_t method = tables_reference(tables, import, IMPORT_METHOD_COLUMN);
        function_id function = 0;
        if (token_table(method) == TABLE_METHOD_DEF && tables_has(tables, method) &&
            clr_get_function_from_token(profiler_info(), module->runtime_id, method, &function) ==
                S_OK &&
            function == candidate)
            return import;
    }
    return 0;
}

void native_target_from_stub(module_id stub_module, struct definition *stack)
{
    const struct module *module = module_find(stub_module);
    uintptr_t ip = 0;
    if (!module || !module->has_metadata)
        return;
    (void)clr_do_stack_snapshot(profiler_info(), 0, take_top_ip, 0, &ip, NULL, 0);
    uintptr_t candidate = ip ? call_context_before(ip) : 0;
    uint32_t import = candidate ? find_import(module, candidate) : 0;
    const struct tables *tables = &module->metadata.tables;
    uint32_t library = tables_reference(tables, import, IMPORT_LIBRARY_COLUMN);
    struct record_native_target target = {
        .library = tables_string(tables, library, LIBRARY_NAME_COLUMN),
        .symbol = tables_string(tables, import, IMPORT_NAME_COLUMN),
    };
    // "QCall" is the runtime itself.
    if (import && !span_is(target.library, "QCall"))
        write_target(target, stack);
}
