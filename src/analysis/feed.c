#include "analysis/feed.h"

#include <stdlib.h>

bool feed_open(struct feed *feed, const struct recorded_process *process,
               const struct selection *selection, enum cursor_bodies bodies)
{
    *feed = (struct feed){.process = *process, .selection = *selection};
    feed->process.folder = strdup(process->folder);
    feed->summary = survey_begin_process(&feed->survey, process);
    feed->cursor = cursor_open(process->folder, bodies);
    if (feed->process.folder && feed->summary && feed->cursor)
        feed->sites = sites_open(&feed->process, feed->cursor, &feed->selection);
    return feed->sites != NULL;
}

void feed_close(struct feed *feed)
{
    sites_close(feed->sites);
    cursor_close(feed->cursor);
    survey_free(&feed->survey);
    free(feed->process.folder);
}

struct event feed_event(const struct feed *feed)
{
    return (struct event){&feed->process, feed->cursor, feed->sites,
                          .time_ns = feed->summary->end_ns};
}

static enum reduction offer(struct feed *feed, const struct reducer *reducers, size_t count,
                            size_t *allowance, bool (*next)(struct cursor *, struct record *))
{
    const struct pass pass = {
        .selection = feed->selection, .reducers = reducers, .reducer_count = count};
    struct record record;
    struct event event = feed_event(feed);
    event.record = &record;
    enum reduction result = REDUCE_MORE;
    for (; result == REDUCE_MORE && *allowance && next(feed->cursor, &record); --*allowance)
        result = pass_feed(&pass, &feed->survey, feed->summary, &event);
    bool failed = feed->survey.out_of_memory || cursor_health(feed->cursor).out_of_memory;
    return failed ? REDUCE_OUT_OF_MEMORY : result;
}

enum reduction feed_poll(struct feed *feed, const struct reducer *reducers, size_t count,
                         size_t *allowance)
{
    size_t unlimited = SIZE_MAX;
    return offer(feed, reducers, count, allowance ? allowance : &unlimited, cursor_poll);
}

enum reduction feed_drain(struct feed *feed, const struct reducer *reducers, size_t count)
{
    size_t unlimited = SIZE_MAX;
    return offer(feed, reducers, count, &unlimited, cursor_next);
}

void feed_note_asides(const struct feed *feed, struct survey *survey)
{
    struct cursor_health health = cursor_health(feed->cursor);
    survey_note_asides(survey, feed->process.pid, &health, sites_trouble(feed->sites));
}
