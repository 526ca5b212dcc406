#include "import/events.h"

#include "base/reader.h"
#include "base/utf16.h"

#include <ctype.h>

enum {
    RUNTIME,
    RUNDOWN,
    PIPE
};

enum {
    MODULE_IS_EMITTED = 0x4,
    MODULE_IS_READY_TO_RUN = 0x20,
    GUID_BYTES = 16,
    MOST_TEXT_UNITS = 8192,
};

const char *const event_providers[] = {"Microsoft-Windows-DotNETRuntime",
                                       "Microsoft-Windows-DotNETRuntimeRundown",
                                       "Microsoft-DotNETCore-EventPipe", NULL};

enum event_kind event_kind_of(const struct nettrace_event *event)
{
    static const struct {
        unsigned provider, id;
        enum event_kind kind;
    } kinds[] = {
        {RUNTIME, 145, EVENT_JIT_START},
        {RUNTIME, 143, EVENT_METHOD_LOAD},
        {RUNTIME, 144, EVENT_METHOD_UNLOAD},
        {RUNTIME, 190, EVENT_IL_MAP},
        {RUNTIME, 152, EVENT_MODULE_LOAD},
        {RUNTIME, 153, EVENT_MODULE_UNLOAD},
        {RUNTIME, 154, EVENT_ASSEMBLY},
        {RUNTIME, 155, EVENT_ASSEMBLY},
        {RUNTIME, 1, EVENT_GC_START},
        {RUNTIME, 2, EVENT_GC_END},
        {RUNTIME, 14, EVENT_FINALIZERS_START},
        {RUNTIME, 13, EVENT_FINALIZERS_END},
        {RUNTIME, 187, EVENT_RUNTIME},
        {RUNDOWN, 187, EVENT_RUNTIME},
        {RUNDOWN, 144, EVENT_LISTED_METHOD},
        {RUNDOWN, 150, EVENT_LISTED_IL_MAP},
        {RUNDOWN, 154, EVENT_LISTED_MODULE},
        {RUNDOWN, 156, EVENT_ASSEMBLY},
        {PIPE, 1, EVENT_PROCESS},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i].provider == event->provider && kinds[i].id == event->id)
            return kinds[i].kind;
    return EVENT_OTHER;
}

bool event_parse_start(struct span payload, struct method_event *method)
{
    return method_event_parse_start(payload, method) && method->method;
}

bool event_parse_method(struct span payload, struct method_event *method)
{
    return method_event_parse(payload, method) && method->method && !method->is_helper;
}

bool event_parse_module(struct span payload, struct module_event *module)
{
    struct reader reader = reader_of(payload);
    *module = (struct module_event){.module = reader_u64(&reader)};
    module->assembly = reader_u64(&reader);
    uint32_t flags = reader_u32(&reader);
    module->is_emitted = flags & MODULE_IS_EMITTED;
    module->is_ready_to_run = flags & MODULE_IS_READY_TO_RUN;
    (void)reader_u32(&reader); // reserved
    module->path = nettrace_take_text(&reader);
    (void)nettrace_take_text(&reader); // the path of a native image
    (void)reader_u16(&reader);         // the runtime's instance
    module->pdb_guid = reader_take(&reader, GUID_BYTES);
    (void)reader_u32(&reader); // the PDB's age
    module->pdb_path = nettrace_take_text(&reader);
    return !reader.failed && module->module;
}

static void append_text(struct buffer *out, struct span units)
{
    size_t count = units.size / sizeof(uint16_t);
    utf16_to_utf8(out, units.data, count < MOST_TEXT_UNITS ? count : MOST_TEXT_UNITS);
}

struct span event_text(struct buffer *out, struct span units)
{
    buffer_clear(out);
    append_text(out, units);
    return buffer_span(out);
}

// The runtime writes Outer+Cache`1[System.Int32[]] for Outer.Cache<System.Int32[]>.
static void append_type(struct buffer *out, struct span type)
{
    bool is_in_rank = false;
    for (size_t i = 0; i < type.size; i++) {
        uint8_t mark = type.data[i], next = i + 1 < type.size ? type.data[i + 1] : 0;
        is_in_rank |= mark == '[' && (next == ']' || next == ',');
        if (mark == '`')
            while (i + 1 < type.size && isdigit(type.data[i + 1]))
                i++;
        else if (is_in_rank)
            buffer_append_u8(out, mark);
        else
            buffer_append_u8(out, mark == '+' ? '.' : mark == '[' ? '<' : mark == ']' ? '>' : mark);
        if (mark == ',' && !is_in_rank)
            buffer_append_u8(out, ' ');
        is_in_rank &= mark != ']';
    }
}

struct span event_method_name(struct buffer *out, const struct method_event *method)
{
    buffer_clear(out);
    if (!method->is_dynamic) {
        struct buffer type = {0};
        append_type(out, event_text(&type, method->type));
        buffer_append_u8(out, '.');
        out->failed |= type.failed;
        buffer_free(&type);
    }
    append_text(out, method->name);
    return buffer_span(out);
}
