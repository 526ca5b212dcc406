// The stream in which an agent sends a walk of the heap, and all that is worked out from it.
#include "analysis/heap/holdings.h"
#include "record/layout.h"
#include "record/records.h"
#include "support/fuzz.h"

// Each object is weighed once at most.
static void require_sound_holders(const struct heap_graph *graph, struct span file)
{
    uint64_t bytes = 0, retained = 0;
    for (size_t node = 0; node < graph->count; node++)
        bytes += (uint64_t)graph->words[node] * WALK_WORD_BYTES;
    struct span rest = {file.data + SEGMENT_HEADER_SIZE, file.size - SEGMENT_HEADER_SIZE};
    struct record record = {0};
    while (record_take(&rest, &record))
        retained += record.type == RECORD_HOLDER ? record.holder.retained_bytes : 0;
    REQUIRE(!rest.size && record.type == RECORD_WALK && retained <= bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct heap_graph graph = {0};
    struct walk_history history = {0};
    bool is_whole = heap_graph_read(&graph, (struct span){data, size}) == GRAPH_READ &&
                    graph.end.outcome == WALK_WHOLE;
    for (int walk = 0; is_whole && walk < 2; walk++) {
        struct buffer file = {0};
        REQUIRE(holdings_encode(&graph, &history, &file));
        require_sound_holders(&graph, buffer_span(&file));
        buffer_free(&file);
    }
    walk_history_free(&history);
    heap_graph_free(&graph);
    return 0;
}
