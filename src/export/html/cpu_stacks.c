#include "export/html/cpu_stacks.h"

#include "export/html/pack.h"
#include "view/common_json.h"
#include "view/emit.h"

#include <stdlib.h>

enum {
    MOST_FRAMES = 3000
};

json_t *cpu_stacks_json(const struct cpu_profile *profile)
{
    size_t count = cpu_profile_node_count(profile);
    // By a node's index plus one: first its time, and then its place in the list plus one.
    uint64_t *totals = calloc(count + 1, sizeof *totals);
    if (!totals)
        return NULL;
    for (size_t i = count; i; i--) {
        totals[i] += cpu_profile_node(profile, i - 1)->self_ns;
        totals[cpu_profile_node(profile, i - 1)->caller] += totals[i];
    }
    uint64_t least_ns = 0;
    for (size_t kept = count; kept > MOST_FRAMES;) {
        least_ns += least_ns / 2 + 1;
        kept = 0;
        for (size_t i = 1; i <= count; i++)
            kept += totals[i] >= least_ns;
    }
    json_t *list = json_array();
    for (size_t i = 1; i <= count; i++) {
        if (totals[i] < least_ns)
            continue;
        const struct cpu_node *node = cpu_profile_node(profile, i - 1);
        const struct cpu_code *code = cpu_profile_code(profile, node->code);
        json_t *frame = site_json(&code->frame);
        html_shorten_field(frame, "method");
        emit_field(frame, "caller", emit_number_if(node->caller, totals[node->caller] - 1));
        emit_field(frame, "cpu_ns", emit_number(totals[i]));
        emit_field(frame, "generated", json_boolean(code->is_generated));
        emit_item(list, frame);
        totals[i] = json_array_size(list);
    }
    free(totals);
    return list;
}
