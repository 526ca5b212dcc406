// The runtime's events that an import reads, and the parsers of their payloads. A parser returns
// false for a payload that is too short. Texts are UTF-16, and lie in the payload.
#pragma once

#include "diagnostics/method_event.h"
#include "diagnostics/nettrace.h"

enum event_kind {
    EVENT_OTHER,
    EVENT_JIT_START,
    EVENT_METHOD_LOAD,
    EVENT_METHOD_UNLOAD,
    EVENT_IL_MAP,
    EVENT_MODULE_LOAD,
    EVENT_MODULE_UNLOAD,
    EVENT_ASSEMBLY,
    EVENT_GC_START,
    EVENT_GC_END,
    EVENT_FINALIZERS_START,
    EVENT_FINALIZERS_END,
    EVENT_RUNTIME,
    EVENT_PROCESS,
    // A rundown lists what is loaded when the trace ends.
    EVENT_LISTED_METHOD,
    EVENT_LISTED_IL_MAP,
    EVENT_LISTED_MODULE,
    EVENT_KINDS
};

extern const char *const event_providers[];
enum event_kind event_kind_of(const struct nettrace_event *event);

struct module_event {
    uint64_t module, assembly;
    bool is_emitted, is_ready_to_run;
    struct span path, pdb_path;
    struct span pdb_guid; // bytes
};

// These two also refuse an event that is about no method.
bool event_parse_start(struct span payload, struct method_event *method);
bool event_parse_method(struct span payload, struct method_event *method);
bool event_parse_module(struct span payload, struct module_event *module);

// These replace what `out` holds with UTF-8.
struct span event_text(struct buffer *out, struct span units);
// As C# writes it, such as "Shop.Cache<int>.Get".
struct span event_method_name(struct buffer *out, const struct method_event *method);
