#include "import/collections.h"

#include "base/reader.h"
#include "record/records.h"

enum {
    OLDEST_GENERATION = 2,
    REASON_INDUCED = 1,
    REASON_INDUCED_NOT_FORCED = 7,
    REASON_INDUCED_COMPACTING = 10,
};

static void start(struct imported_collections *state, struct reader payload, uint64_t time_ns,
                  struct buffer *out)
{
    uint32_t number = reader_u32(&payload), generation = reader_u32(&payload);
    uint32_t reason = reader_u32(&payload);
    if (payload.failed || generation > OLDEST_GENERATION)
        return;
    bool is_induced = reason == REASON_INDUCED || reason == REASON_INDUCED_NOT_FORCED ||
                      reason == REASON_INDUCED_COMPACTING;
    record_encode(&(struct record){.type = RECORD_COLLECTION,
                                   .collection = {time_ns, generation, is_induced, 0}},
                  out);
    if (generation == OLDEST_GENERATION && (state->finalized_epoch == state->epoch ||
                                            time_ns - state->counted_ns >= FINALIZERS_TAKE_NS)) {
        state->epoch++;
        state->counted_ns = time_ns;
        state->counted_number = number;
    }
}

void imported_collections_take(struct imported_collections *state, enum event_kind kind,
                               struct span payload, uint64_t time_ns, struct buffer *out)
{
    struct reader reader = reader_of(payload);
    struct record record = {.type = RECORD_COLLECTED, .collected.time_ns = time_ns};
    if (kind == EVENT_GC_START) {
        start(state, reader, time_ns, out);
    } else if (kind == EVENT_GC_END && state->ended_epoch < state->epoch &&
               reader_u32(&reader) == state->counted_number) {
        record.collected.epoch = state->ended_epoch = state->epoch;
    } else if (kind == EVENT_FINALIZERS_START) {
        state->finalizing_epoch = state->ended_epoch;
    } else if (kind == EVENT_FINALIZERS_END && state->finalized_epoch < state->finalizing_epoch) {
        record.collected.epoch = state->finalized_epoch = state->finalizing_epoch;
        record.collected.is_finalized = 1;
    }
    if (record.collected.epoch)
        record_encode(&record, out);
}
