// Finds the methods of a module that patterns name. A search is for one thread, which must keep the
// module loaded. The text that `found` gets lasts only during that call.
#pragma once

#include "agent/runtime/modules.h"
#include "metadata/probe_pattern.h"

struct probe_search {
    struct probe_pattern patterns[PATTERNS_MAX];
    bool has_matched[PATTERNS_MAX];
    size_t count;
    void (*found)(void *context, const struct module *module, uint32_t token, struct span name,
                  struct span signature);
    void *context;
};

// `lines` has one pattern to a line, and must outlast the search.
bool probe_search_parse(struct probe_search *search, struct span lines, struct error *error);
void probe_search_module(struct probe_search *search, const struct module *module);
// After the search, appends a line for each of its `lines` that matched nothing: the pattern, and
// then the nearest names, each after a tab. Only the housekeeping thread calls this.
void probe_search_list_unmatched(const struct probe_search *search, struct span lines,
                                 struct buffer *out);
