#include "diagnostics/method_event.h"

#include "base/reader.h"
#include "diagnostics/nettrace_events.h"

enum {
    METHOD_IS_DYNAMIC = 0x1,
    METHOD_IS_JITTED = 0x8,
    METHOD_IS_HELPER = 0x10,
    METHOD_TIER_SHIFT = 7,
    METHOD_TIER_MASK = 7,
};

static bool take_names(struct reader *reader, struct method_event *method)
{
    method->type = nettrace_take_text(reader);
    method->name = nettrace_take_text(reader);
    method->signature = nettrace_take_text(reader);
    return !reader->failed;
}

bool method_event_parse_start(struct span payload, struct method_event *method)
{
    struct reader reader = reader_of(payload);
    *method = (struct method_event){.method = reader_u64(&reader)};
    method->module = reader_u64(&reader);
    method->token = reader_u32(&reader);
    method->il_bytes = reader_u32(&reader);
    method->is_dynamic = !(method->token << 8); // it has no row in the metadata
    return take_names(&reader, method);
}

bool method_event_parse(struct span payload, struct method_event *method)
{
    struct reader reader = reader_of(payload);
    *method = (struct method_event){.method = reader_u64(&reader)};
    method->module = reader_u64(&reader);
    method->address = reader_u64(&reader);
    method->code_bytes = reader_u32(&reader);
    method->token = reader_u32(&reader);
    uint32_t flags = reader_u32(&reader);
    method->is_dynamic = flags & METHOD_IS_DYNAMIC;
    method->is_jitted = flags & METHOD_IS_JITTED;
    method->is_helper = flags & METHOD_IS_HELPER;
    method->tier = flags >> METHOD_TIER_SHIFT & METHOD_TIER_MASK;
    return take_names(&reader, method);
}
