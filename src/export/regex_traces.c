#include "export/regex_traces.h"

#define NAME_PREFIX "Regex"

bool code_spells_pattern(const struct event *event)
{
    const struct record_compilation *compiled = &event->record->compilation;
    const struct origin *origin = sites_origin(event->sites, compiled->creator);
    return compiled->pattern.size || (origin && origin->generator == GENERATOR_REGEX) ||
           (compiled->kind == KIND_DYNAMIC && span_starts_with(compiled->name, NAME_PREFIX));
}

struct span name_without_pattern(struct span name)
{
    if (!span_starts_with(name, NAME_PREFIX))
        return name;
    size_t digits = strlen(NAME_PREFIX);
    size_t end = digits;
    while (end < name.size && name.data[end] >= '0' && name.data[end] <= '9')
        end++;
    if (end == digits || end == name.size || name.data[end] != '_')
        return name;
    const uint8_t *joint = memchr(name.data + end + 1, '_', name.size - end - 1);
    return joint ? (struct span){name.data, (size_t)(joint - name.data)} : name;
}
