#include "cli/report/report_memory.h"

#include "view/units.h"

#include <inttypes.h>

enum {
    COLUMNS = 40
};

struct series {
    const struct memory_sample *first;
    const struct memory_sample *last;
};

static struct series choose_series(const struct report_data *data)
{
    const struct memory_sample *samples = memory_samples(&data->memory);
    size_t count = memory_count(&data->memory);
    const struct site_row *gravest = findings_next(&data->findings, &(size_t){0});
    const struct memory_sample *chosen = samples;
    for (size_t i = 0; i < count; i++) {
        bool is_gravest = gravest && samples[i].ordinal == gravest->process.ordinal;
        if (is_gravest || samples[i].resident_bytes > chosen->resident_bytes)
            chosen = &samples[i];
        if (is_gravest)
            break;
    }
    struct series series = {chosen, chosen};
    while (series.first > samples && series.first[-1].ordinal == chosen->ordinal)
        series.first--;
    while (series.last + 1 < samples + count && series.last[1].ordinal == chosen->ordinal)
        series.last++;
    return series;
}

static uint64_t resident_of(const struct memory_sample *sample)
{
    return sample->resident_bytes;
}

static uint64_t live_code_of(const struct memory_sample *sample)
{
    return sample->live_code_bytes;
}

static void print_curve(struct screen *screen, const char *name, struct series series,
                        uint64_t (*value_of)(const struct memory_sample *))
{
    uint64_t peak = 0;
    for (const struct memory_sample *each = series.first; each <= series.last; each++)
        peak = value_of(each) > peak ? value_of(each) : peak;
    buffer_printf(&screen->text, "  %-10s%7s ", name, units_bytes(value_of(series.first)).text);
    double step_ns = (double)(series.last->time_ns - series.first->time_ns) / (COLUMNS - 1);
    const struct memory_sample *sample = series.first;
    for (int column = 0; column < COLUMNS; column++) {
        while (sample < series.last &&
               (double)(sample[1].time_ns - series.first->time_ns) <= (column + 0.5) * step_ns)
            sample++;
        buffer_append_text(&screen->text, report_bar(value_of(sample), peak));
    }
    struct figure last = units_bytes(value_of(series.last));
    buffer_printf(&screen->text, " %s", last.text);
    if (strcmp(last.text, units_bytes(peak).text) != 0)
        buffer_printf(&screen->text, ", peak %s", units_bytes(peak).text);
    buffer_append_u8(&screen->text, '\n');
}

void report_print_memory(const struct report *report, struct screen *screen)
{
    const struct report_data *data = &report->data;
    if (!memory_count(&data->memory))
        return;
    struct series series = choose_series(data);
    if (series.first == series.last)
        return;
    buffer_append_u8(&screen->text, '\n');
    screen_style(screen, STYLE_STRONG);
    buffer_append_text(&screen->text, "Memory");
    screen_style(screen, STYLE_PLAIN);
    if (data->survey.process_count > 1)
        buffer_printf(&screen->text, " of pid %" PRIu64, series.first->pid);
    buffer_printf(&screen->text, " from %s to %s%s\n", units_duration(series.first->time_ns).text,
                  units_duration(series.last->time_ns).text,
                  data->findings.rows.kinds & finding_kinds_with(FINDING_HOLDS_MEMORY)
                      ? "; code is only a part of what a leak holds"
                      : "");
    print_curve(screen, "resident", series, resident_of);
    print_curve(screen, "live code", series, live_code_of);
}
