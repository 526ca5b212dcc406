// Metrics in Prometheus's text format, once or in a file that is replaced as the recording grows.
#include "analysis/read/tail.h"
#include "base/clock.h"
#include "export/prometheus/metrics.h"

#include <ctype.h>
#include <poll.h>
#include <stdlib.h>

#define REFRESH_NS (5 * NS_PER_SECOND)

enum {
    ROUND_MS = 1000
};

struct metering {
    struct export_job *job;
    struct metrics metrics;
    struct map stale; // the meters that have read more since their last update
};

// Reads one process at a time.
struct meter {
    struct view_filter filter; // first, because the tail passes its address as the state
    struct reducer reducers[4];
    struct metering *metering;
    struct totals totals;
    struct findings findings;
    struct event reached;
};

static void reset_totals(struct meter *meter)
{
    const struct selection *selection = &meter->findings.selection;
    totals_free(&meter->totals);
    meter->totals = (struct totals){.is_partial = selection->since_ns || selection->until_ns};
}

static enum reduction forget_rows(void *state, UNUSED const struct event *event)
{
    findings_forget_rows(&((struct meter *)state)->findings);
    return REDUCE_MORE;
}

static enum reduction end_process(void *state, const struct event *event)
{
    struct meter *meter = state;
    struct metering *metering = meter->metering;
    bool done = metrics_update(&metering->metrics, event->process, &meter->totals, &meter->findings,
                               metering->job->follow);
    reset_totals(meter);
    return done ? REDUCE_MORE : REDUCE_OUT_OF_MEMORY;
}

static void meter_open(struct meter *meter, struct metering *metering, const struct survey *survey)
{
    struct view *view = &metering->job->view;
    *meter = (struct meter){
        .filter = {view, meter->reducers, COUNT_OF(meter->reducers)},
        .reducers = {{meter, 0, NULL, forget_rows},
                     totals_reducer(&meter->totals),
                     {0},
                     {meter, 0, NULL, end_process}},
        .metering = metering,
        .findings.selection = view->selection,
    };
    meter->reducers[2] = findings_reducer(&meter->findings, survey);
    reset_totals(meter);
}

static void meter_close(struct meter *meter)
{
    (void)map_remove(&meter->metering->stale, (uintptr_t)meter);
    findings_free(&meter->findings);
    totals_free(&meter->totals);
}

static bool read_once(struct metering *metering, struct error *error)
{
    struct view *view = &metering->job->view;
    struct meter meter;
    meter_open(&meter, metering, &view->survey);
    const struct pass pass =
        view_pass(view, meter.reducers, COUNT_OF(meter.reducers), CURSOR_SKIP_BODIES);
    bool done = view_read_first(view, &pass, error);
    meter_close(&meter);
    return done;
}

static struct reducer open_process(void *context, const struct survey *survey)
{
    struct meter *meter = malloc(sizeof *meter);
    if (!meter)
        return (struct reducer){0};
    meter_open(meter, context, survey);
    return view_filter_reducer(&meter->filter);
}

// Judging the sites takes time, so it waits until the file is due.
static enum reduction note_progress(void *state, const struct event *event)
{
    struct meter *meter = state;
    meter->reached = *event;
    return map_put(&meter->metering->stale, (uintptr_t)meter, meter) ? REDUCE_MORE
                                                                     : REDUCE_OUT_OF_MEMORY;
}

static void close_process(void *state)
{
    meter_close(state);
    free(state);
}

static bool update_stale(struct metering *metering, struct error *error)
{
    for (const struct map_slot *slot = NULL; (slot = map_next(&metering->stale, slot));) {
        struct meter *meter = slot->pointer;
        if (!findings_review(&meter->findings, &meter->reached) ||
            !metrics_update(&metering->metrics, meter->reached.process, &meter->totals,
                            &meter->findings, false))
            return error_out_of_memory(error);
    }
    map_free(&metering->stale);
    metering->stale = (struct map){0};
    return true;
}

static bool replace_file(struct metering *metering, struct error *error)
{
    struct output *output = metering->job->output;
    metrics_write(&metering->metrics, metering->job);
    return output_finish(output, error) && output_open(output, output->name, 0, error);
}

static bool follow(struct metering *metering, struct error *error)
{
    struct export_job *job = metering->job;
    if (job->output->is_stream)
        return error_set(error, "--follow keeps a file of metrics fresh. Give -o a file's name.");
    struct tail tail = {
        .path = job->view.recording->path,
        .selection = job->view.selection,
        .survey = &job->view.survey,
        .context = metering,
        .open = open_process,
        .review = note_progress,
        .close = close_process,
    };
    bool done = true;
    for (uint64_t due_ns = 0; done && !*job->stop;) {
        done = tail_read(&tail, error);
        // Half of a recording would show counters that are too low, and Prometheus would see a
        // reset.
        if (!done || tail.is_behind)
            continue;
        if (clock_ns(CLOCK_MONOTONIC) >= due_ns) {
            done = update_stale(metering, error) && replace_file(metering, error);
            due_ns = clock_ns(CLOCK_MONOTONIC) + REFRESH_NS;
        }
        if (done && !*job->stop)
            (void)poll(NULL, 0, ROUND_MS);
    }
    if (done && tail.is_behind)
        done = error_set(error, "stopped before the whole recording was read, so %s is as it was.",
                         job->output->name);
    done = done && update_stale(metering, error);
    tail_close(&tail);
    return done;
}

static bool check_labels(const struct export_job *job, struct error *error)
{
    for (size_t i = 0; i < job->label_count; i++) {
        struct span name = job->labels[i].name;
        if (isdigit(name.data[0]) || span_starts_with(name, "__") || span_is(name, "site") ||
            span_is(name, "kind"))
            return error_set(error,
                             "a label of Prometheus cannot be named '%.*s'.\n"
                             "Start with a letter, and avoid site and kind, which the metrics use.",
                             (int)name.size, name.data);
    }
    return true;
}

static bool write_metrics(struct export_job *job, struct error *error)
{
    struct metering metering = {.job = job};
    bool done = check_labels(job, error) && (job->follow ? follow : read_once)(&metering, error);
    if (done)
        metrics_write(&metering.metrics, job);
    metrics_free(&metering.metrics);
    map_free(&metering.stale);
    return done;
}

const struct export_format export_prometheus = {
    .name = "prometheus",
    .summary = "metrics by site, for node_exporter's textfile collector",
    .traits = EXPORT_TAKES_LABELS | EXPORT_CAN_FOLLOW | EXPORT_REPLACES,
    .row_noun = "sample",
    .write = write_metrics,
};
