#include "analysis/report/follower.h"

#include "base/clock.h"

#include <stdlib.h>

struct reading {
    struct cost cost;
    struct pace pace;
};

static enum reduction take_memory(void *state, const struct event *event)
{
    *(uint64_t *)state = event->record->memory.resident_bytes;
    return REDUCE_MORE;
}

bool follower_open(struct follower *follower, const char *recording,
                   const struct selection *selection, struct error *error)
{
    *follower = (struct follower){.findings.selection = *selection};
    const struct reducer reducers[COUNT_OF(follower->reducers)] = {
        totals_reducer(&follower->totals),
        collections_reducer(&follower->collections),
        findings_reducer(&follower->findings, &follower->reader.survey),
        phases_reducer(&follower->phases, &follower->reader.survey),
        {&follower->resident_bytes, RECORDS_OF(RECORD_MEMORY), take_memory, NULL},
    };
    memcpy(follower->reducers, reducers, sizeof reducers);
    if (!recording_open(&follower->recording, recording, error))
        return false;
    if (!follower->recording.process_count)
        return error_set(error, "no process has written to the recording '%s'.", recording);
    const struct recorded_process *newest =
        &follower->recording.processes[follower->recording.process_count - 1];
    return process_reader_open(&follower->reader, newest, selection, CURSOR_SKIP_BODIES) ||
           error_out_of_memory(error);
}

void follower_close(struct follower *follower)
{
    process_reader_close(&follower->reader);
    map_free_with_values(&follower->review.by_site);
    findings_free(&follower->findings);
    phases_free(&follower->phases);
    totals_free(&follower->totals);
    survey_free(&follower->health);
    recording_close(&follower->recording);
}

bool follower_read(struct follower *follower, struct error *error)
{
    enum reduction result = process_reader_poll(&follower->reader, follower->reducers,
                                                COUNT_OF(follower->reducers), NULL);
    return result == REDUCE_MORE || error_out_of_memory(error);
}

static double per_second(uint64_t before, uint64_t now, uint64_t interval_ns)
{
    if (!interval_ns || now < before)
        return 0;
    return (double)(now - before) * (double)NS_PER_SECOND / (double)interval_ns;
}

static struct pace pace_between(struct cost before, struct cost now, uint64_t interval_ns)
{
    return (struct pace){per_second(before.compilations, now.compilations, interval_ns),
                         per_second(before.jit_ns, now.jit_ns, interval_ns)};
}

static bool review_site(struct review *review, const struct site_row *row)
{
    struct map_slot *slot = map_insert(&review->by_site, site_row_key(row));
    if (slot && !slot->pointer)
        slot->pointer = calloc(1, sizeof(struct reading));
    struct reading *reading = slot ? slot->pointer : NULL;
    if (!reading)
        return false;
    struct cost cost = {.compilations = row->stats.compilations, .jit_ns = row->stats.jit_ns};
    *reading = (struct reading){cost, pace_between(reading->cost, cost, review->interval_ns)};
    review->live_methods += population_live(&row->stats.methods);
    return true;
}

static void review_health(struct follower *follower)
{
    struct cursor_health health = cursor_health(follower->reader.cursor);
    // A segment that ends in the middle of a record is not damaged: the agent may still be writing
    // it.
    health.torn_segments = 0;
    survey_free(&follower->health);
    survey_note_recording(&follower->health, &follower->recording);
    process_reader_note_asides(&follower->reader, &follower->health);
    survey_end_process(&follower->health, follower->reader.summary, &health);
}

bool follower_review(struct follower *follower, uint64_t time_ns, struct error *error)
{
    struct review *review = &follower->review;
    struct cost cost = totals_sum(&follower->totals);
    uint64_t interval_ns = review->time_ns ? time_ns - review->time_ns : 0;
    struct event event = process_reader_event(&follower->reader);
    struct process_phases phases = phases_review(&follower->phases, &event);
    struct pace background =
        pace_between(review->phases.warm_up.cost, phases.warm_up.cost, interval_ns);
    *review = (struct review){
        .time_ns = time_ns,
        .interval_ns = interval_ns,
        .cost = cost,
        .pace = pace_between(review->cost, cost, interval_ns),
        .live_code_bytes = totals_all_live_bytes(&follower->totals),
        .resident_bytes = follower->resident_bytes,
        .collections = follower->collections,
        .phases = phases,
        .background_share = background.jit_ns / (double)NS_PER_SECOND,
        .by_site = review->by_site,
    };
    review_health(follower);

    struct findings *findings = &follower->findings;
    bool done = findings_review(findings, &event);
    for (size_t i = 0; done && i < findings_row_count(findings); i++)
        done = review_site(review, findings_row(findings, i));
    findings_sort(findings);
    return (done && !follower->health.out_of_memory) || error_out_of_memory(error);
}

uint64_t follower_reached_unix_ns(const struct follower *follower)
{
    const struct recorded_process *process = &follower->reader.process;
    return process->started_unix_ns + (follower->reader.summary->end_ns - process->offset_ns);
}

struct pace follower_pace(const struct follower *follower, const struct site_row *row)
{
    const struct reading *reading = map_get(&follower->review.by_site, site_row_key(row));
    return reading ? reading->pace : (struct pace){0};
}
