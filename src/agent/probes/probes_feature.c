#include "agent/probes/probes_feature.h"

#include "agent/core/profiler.h"
#include "agent/probes/probe_depth.h"
#include "agent/probes/probing.h"
#include "agent/probes/slow_call_capture.h"
#include "control/launch.h"

#include <stdlib.h>

static void init(void)
{
    depth_init();
    call_tree_init();
    slow_call_capture_init();
}

static void probe_from_environment(void)
{
    const char *patterns = profiler_is_attached() ? NULL : getenv(VARIABLE_PROBE);
    const char *into = getenv(VARIABLE_PROBE_INTO);
    if (patterns && *patterns)
        probing_start_at_launch(&(struct message_probe){
            .patterns = span_of(patterns),
            .only_counts = launch_number(VARIABLE_PROBE_COUNT, 0),
            .slower_than_ns = launch_number(VARIABLE_PROBE_SLOWER_THAN_NS, 0),
            .limit = launch_number(VARIABLE_PROBE_LIMIT, 0),
            .tree_depth = launch_number(VARIABLE_PROBE_TREE, 0),
            .tree_into = span_of(into ? into : ""),
        });
}

const struct feature probes_feature = {
    .init = init,
    .started = probe_from_environment,
    .tick = probing_tick,
    .process_exiting = probing_end_with_process,
    .module_loaded = probing_module_loaded,
};
