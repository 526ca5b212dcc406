#include "agent/session/earlier.h"

#include "agent/core/profiler.h"
#include "agent/heap/earlier_methods.h"
#include "agent/jit/active_jit.h"
#include "agent/jit/active_jits.h"
#include "agent/jit/compilations.h"
#include "agent/jit/lifetimes.h"
#include "agent/journal/journal.h"
#include "agent/runtime/code.h"
#include "agent/runtime/code_heaps.h"
#include "agent/runtime/inventory.h"
#include "agent/runtime/rundown_guard.h"

#include <inttypes.h>
#include <stdio.h>

#define ALL_MISSING "Methods from before the attach are missing: "
#define DYNAMIC_MISSING "Dynamic methods from before the attach are missing: "
#define NEW_CODE_IS_WHOLE " All that is made from now on is recorded."

// A rundown holds up the program's first calls. This leaves room under LONGEST_HOLD_MS.
#define LONGEST_RUNDOWN_NS (200 * NS_PER_MS)
// On some runtimes the list of ordinary methods holds up first calls too, for far less time.
#define MOST_LISTED_BYTES (UINT64_C(64) * 1024 * 1024)

static bool define_image(UNUSED void *context, struct module *module)
{
    if (module_is_plain_file(module))
        journal_define(module->image);
    return true;
}

// A reader finds inlined methods in the assemblies that it knows of, so those come before any
// stack.
static void define_images(void)
{
    if (profiler_is_attached())
        (void)inventory_modules(define_image, NULL);
}

static bool announce_module(UNUSED void *context, struct module *module)
{
    module_announce_as_earlier(module);
    return true;
}

static void record_modules(void)
{
    if (profiler_is_attached() && !inventory_modules(announce_module, NULL))
        journal_notice(0, "Some assemblies from before the attach are missing: the process kept "
                          "unloading code while they were being listed.");
}

// False if it is being compiled just now, and must be looked at again.
static bool record_function(void *count, const struct jitted_function *function)
{
    struct code_versions versions;
    code_list_versions(function->id, function->version, &versions);
    bool is_at_rest = !active_jits_include(function->id);
    if (is_at_rest) {
        *(uint64_t *)count += function->bodies;
        code_claim_earlier(function->id, function->bodies, &versions);
    }
    for (uint32_t i = 0; is_at_rest && i < versions.count; i++)
        if (versions.starts[i])
            compilation_record_earlier((struct clr_function){function->id, function->version},
                                       versions.starts[i], i > 0);
    code_versions_free(&versions);
    return is_at_rest;
}

// Returns a sentence on what is left out, or NULL if the client is to take a rundown for the rest.
static const char *list_what_is_safe(enum earlier_scope scope)
{
    static char too_long[320];
    if (scope == EARLIER_NONE)
        return ALL_MISSING "they were not asked for.";
    if (code_heaps_unload_history() == UNLOADS_SOME)
        return ALL_MISSING "the process has unloaded assemblies, after which the runtime can "
                           "crash while it lists its methods." NEW_CODE_IS_WHOLE;
    uint64_t bytes = scope == EARLIER_ALL ? 0 : code_heaps_bytes();
    if (bytes > MOST_LISTED_BYTES)
        return ALL_MISSING "the process may have so much code that listing it would hold it up. "
                           "'--earlier all' lists them all the same." NEW_CODE_IS_WHOLE;

    uint64_t methods = 0;
    if (!inventory_functions(record_function, &methods))
        return "Some methods from before the attach are missing: the process unloaded or kept "
               "recompiling code while they were being listed." NEW_CODE_IS_WHOLE;
    uint64_t rundown_ns = code_heaps_rundown_ns(bytes, methods);
    if (scope != EARLIER_ALL && rundown_ns > LONGEST_RUNDOWN_NS) {
        (void)snprintf(too_long, sizeof too_long,
                       DYNAMIC_MISSING "listing them could hold up the program's first calls for "
                                       "%" PRIu64 " ms. '--earlier all' lists them all the "
                                       "same." NEW_CODE_IS_WHOLE,
                       (uint64_t)(rundown_ns / NS_PER_MS));
        return too_long;
    }
    if (!rundown_guard_begin())
        return DYNAMIC_MISSING "the process may have collectible assemblies, and the runtime can "
                               "crash if one unloads while it lists them." NEW_CODE_IS_WHOLE;
    return NULL;
}

static const char *without_dynamic_methods(const char *missing)
{
    static char text[400];
    (void)snprintf(text, sizeof text, "%s from before the attach are missing%s",
                   span_starts_with(span_of(missing), DYNAMIC_MISSING)
                       ? "IL stubs"
                       : "Ordinary methods and IL stubs",
                   strchr(missing, ':'));
    return text;
}

struct message_listed earlier_list(enum earlier_scope scope)
{
    const char *missing = list_what_is_safe(scope);
    if (!missing)
        return (struct message_listed){.wants_rundown = true};
    lifetimes_end_earlier();
    if (earlier_methods_are_listed())
        missing = without_dynamic_methods(missing);
    journal_notice(0, missing);
    return (struct message_listed){.missing = span_of(missing)};
}

bool earlier_add_dynamic(struct span list)
{
    if (!list.size)
        rundown_guard_end();
    if (!lifetimes_await_earlier())
        return false;
    if (!list.size)
        lifetimes_end_earlier();
    struct reader reader = reader_of(list);
    for (struct earlier_method method; earlier_method_next(&reader, &method);)
        compilation_record_earlier_dynamic(&method, NULL);
    return !reader.failed;
}

void earlier_give_up(void)
{
    rundown_guard_end();
    if (!lifetimes_await_earlier())
        return;
    lifetimes_end_earlier();
    journal_notice(0, "Some methods from before the attach are missing: the client that was "
                      "listing them ended.");
}

const struct feature earlier_feature = {
    .start = define_images,
    .started = record_modules,
};
