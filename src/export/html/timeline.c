#include "export/html/timeline.h"

#include "view/emit.h"

#include <stdlib.h>

bool chart_open(struct chart *chart, const struct page *page)
{
    const struct report_data *data = &page->report->data;
    uint64_t until_ns = page->report->selection.until_ns;
    uint64_t start_ns = data->timeline.start_ns;
    uint64_t end_ns = data->survey.end_ns;
    if (until_ns && until_ns < end_ns)
        end_ns = until_ns;
    *chart = (struct chart){
        .page = page,
        .start_ns = start_ns,
        .bucket_ns = (end_ns > start_ns ? end_ns - start_ns : 0) / CHART_BUCKETS + 1,
        .buckets = calloc(CHART_BUCKETS + 1, sizeof *chart->buckets),
        .totals.is_partial = data->totals.is_partial,
    };
    return chart->buckets != NULL;
}

void chart_close(struct chart *chart)
{
    free(chart->buckets);
    totals_free(&chart->totals);
}

// A time past the end gets a spare bucket, which is not shown.
static uint64_t *bucket_at(const struct chart *chart, uint64_t time_ns)
{
    uint64_t index = time_ns > chart->start_ns ? (time_ns - chart->start_ns) / chart->bucket_ns : 0;
    return chart->buckets[index < CHART_BUCKETS ? index : CHART_BUCKETS];
}

static void change_live(struct chart *chart, uint64_t time_ns, uint64_t bytes)
{
    bucket_at(chart, time_ns)[SERIES_LIVE_CHANGE] += bytes;
    chart->process_live_bytes += bytes;
}

static uint64_t live_without_metadata(const struct totals *totals)
{
    return totals_live_bytes(totals, KIND_DYNAMIC) + totals_live_bytes(totals, KIND_STUB);
}

static void add_compilation(struct chart *chart, const struct event *event)
{
    const struct record_compilation *compiled = &event->record->compilation;
    bool is_generated = compiled->kind != KIND_METHOD || compiled->shape || compiled->creator;
    uint64_t *bucket = bucket_at(chart, event->time_ns);
    bucket[SERIES_COMPILATIONS]++;
    bucket[is_generated ? SERIES_GENERATED_NS : SERIES_ORDINARY_NS] += cost_of(compiled).jit_ns;
    if (!is_generated || compiled->kind != KIND_METHOD)
        return;
    uint64_t freed_ns = 0;
    change_live(chart, event->time_ns, compiled->code_bytes);
    if (lifetimes_find(&chart->page->view.lifetimes, event, &freed_ns))
        change_live(chart, freed_ns, -compiled->code_bytes);
}

static enum reduction take(void *state, const struct event *event)
{
    struct chart *chart = state;
    const struct record *record = event->record;
    if (record->type == RECORD_COLLECTION) {
        bucket_at(chart, event->time_ns)[SERIES_GEN0 + record->collection.generation]++;
        return REDUCE_MORE;
    }
    if (record->type == RECORD_COMPILATION)
        add_compilation(chart, event);
    uint64_t before = live_without_metadata(&chart->totals);
    enum reduction result = totals_reducer(&chart->totals).take(&chart->totals, event);
    change_live(chart, event->time_ns, live_without_metadata(&chart->totals) - before);
    return result;
}

// When a process ends before the recording does, its code stops being live. The code of the last
// process stays in the chart.
static enum reduction end_process(void *state, const struct event *event)
{
    struct chart *chart = state;
    bool is_last = event->time_ns >= chart->page->report->data.survey.end_ns;
    change_live(chart, is_last ? UINT64_MAX : event->time_ns + chart->bucket_ns,
                -chart->process_live_bytes);
    return REDUCE_MORE;
}

struct reducer chart_reducer(struct chart *chart)
{
    record_mask types = totals_reducer(&chart->totals).types | RECORDS_OF(RECORD_COLLECTION);
    return (struct reducer){chart, types, take, end_process};
}

json_t *chart_json(const struct chart *chart)
{
    static const char *const names[SERIES_COUNT] = {
        "compilations", "generated_ns", "ordinary_ns", "live_change", "gen0", "gen1", "gen2"};
    json_t *object = json_object();
    emit_field(object, "start_ns", emit_number(chart->start_ns));
    emit_field(object, "bucket_ns", emit_number(chart->bucket_ns));
    for (size_t series = 0; series < SERIES_COUNT; series++) {
        json_t *list = json_array();
        for (size_t i = 0; i < CHART_BUCKETS; i++)
            emit_item(list, json_integer((int64_t)chart->buckets[i][series]));
        emit_field(object, names[series], list);
    }
    return object;
}
