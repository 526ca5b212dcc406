#include "export/prometheus/metrics.h"

#include "analysis/common/words.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    LONGEST_NAME = 200,
    // Two more places hold findings alone.
    PLACE_OF_OTHERS = METRICS_MOST_SITES,
    PLACE_OF_PROCESS,
    PLACES
};

enum figure {
    COMPILATIONS,
    JIT_NS,
    LIVE_BYTES,
    LIVE_METHODS,
    FIGURES
};

struct family {
    const char *name, *help;
    bool is_counter, is_time;
};

static const struct family kind_families[] = {
    [COMPILATIONS] = {"compilations_total", "Compilations by the JIT.", true, false},
    [JIT_NS] = {"jit_seconds_total", "Time in the JIT.", true, true},
    [LIVE_BYTES] = {"live_code_bytes", "Machine code that is not freed.", false, false},
};
static const struct family site_families[FIGURES] = {
    {"site_compilations_total", "Compilations of what the site generated.", true, false},
    {"site_jit_seconds_total", "Time in the JIT for what the site generated.", true, true},
    {"site_live_code_bytes", "Machine code of the site that is not freed.", false, false},
    {"site_live_methods", "Methods of the site that are not freed.", false, false},
};

struct site_figures {
    size_t place;
    uint64_t figures[FIGURES];
    unsigned findings; // of KIND_BIT
};

struct process_figures {
    uint64_t kinds[KIND_COUNT][FIGURES];
    uint64_t sites_left_out;
    struct buffer sites; // of struct site_figures
};

struct sums {
    uint64_t kinds[KIND_COUNT][FIGURES];
    uint64_t sites[PLACES][FIGURES];
    uint64_t findings[PLACES][FINDING_KINDS];
    uint64_t sites_left_out;
};

void metrics_free(struct metrics *metrics)
{
    for (struct map_slot *slot = NULL; (slot = map_next(&metrics->processes, slot));)
        buffer_free(&((struct process_figures *)slot->pointer)->sites);
    map_free_with_values(&metrics->processes);
    map_free(&metrics->site_places);
    for (size_t i = 0; i < metrics->site_count; i++)
        buffer_free(&metrics->sites[i]);
}

static void append_escaped(struct buffer *out, struct span text)
{
    struct buffer safe = {0};
    text_append_safe(&safe, text);
    for (size_t i = 0; i < safe.size; i++) {
        if (safe.data[i] == '\\' || safe.data[i] == '"')
            buffer_append_u8(out, '\\');
        buffer_append_u8(out, safe.data[i]);
    }
    out->failed |= safe.failed;
    buffer_free(&safe);
}

static struct span shortened(struct span name)
{
    return (struct span){name.data, name.size < LONGEST_NAME ? name.size : LONGEST_NAME};
}

static void append_site(struct buffer *out, const struct source_frame *site)
{
    append_escaped(out, site->method.size ? shortened(site->method) : span_of("(unknown creator)"));
    if (!site->line)
        return;
    buffer_append_u8(out, ' ');
    append_escaped(out, shortened(source_frame_file_name(site)));
    buffer_printf(out, ":%" PRIu64, site->line);
}

// PLACES when memory runs out.
static size_t place_of(struct metrics *metrics, const struct site_row *row)
{
    if (site_row_is(row, FINDING_OF_PROCESS))
        return PLACE_OF_PROCESS;
    struct buffer label = {0};
    append_site(&label, &row->origin.site);
    uint64_t key = hash_key(buffer_span(&label), 0);
    struct map_slot *slot = map_find(&metrics->site_places, key);
    size_t place = label.failed ? PLACES : slot ? slot->number : PLACE_OF_OTHERS;
    size_t room = row->kinds ? METRICS_MOST_SITES : METRICS_PLAIN_SITES;
    if (place == PLACE_OF_OTHERS && metrics->site_count < room) {
        slot = map_insert(&metrics->site_places, key);
        if (slot) {
            metrics->sites[metrics->site_count] = label;
            return slot->number = metrics->site_count++;
        }
        place = PLACES;
    }
    buffer_free(&label);
    return place;
}

static void add_site(struct process_figures *process, struct site_figures site)
{
    process->sites.failed |= site.place == PLACES;
    if (site.place != PLACES)
        buffer_append(&process->sites, &site, sizeof site);
}

static struct process_figures *figures_of(struct metrics *metrics,
                                          const struct recorded_process *process)
{
    uint64_t key = hash_pair(process->pid, process->started_unix_ns) | 1;
    struct process_figures *figures = map_get(&metrics->processes, key);
    if (figures)
        return figures;
    figures = calloc(1, sizeof *figures);
    if (figures && map_put(&metrics->processes, key, figures))
        return figures;
    free(figures);
    return NULL;
}

bool metrics_update(struct metrics *metrics, const struct recorded_process *process,
                    const struct totals *totals, struct findings *findings, bool is_gone)
{
    struct process_figures *figures = figures_of(metrics, process);
    if (!figures)
        return false;
    buffer_free(&figures->sites);
    *figures = (struct process_figures){0};
    for (unsigned kind = 0; kind < KIND_COUNT; kind++) {
        figures->kinds[kind][COMPILATIONS] = totals->kinds[kind].compilations;
        figures->kinds[kind][JIT_NS] = totals->kinds[kind].jit_ns;
        figures->kinds[kind][LIVE_BYTES] = is_gone ? 0 : totals_live_bytes(totals, kind);
    }
    findings_sort(findings);
    size_t position = 0;
    for (const struct site_row *row; !is_gone && (row = findings_next(findings, &position));)
        add_site(figures,
                 (struct site_figures){.place = place_of(metrics, row), .findings = row->kinds});
    for (size_t i = 0; i < findings_row_count(findings); i++) {
        const struct site_row *row = findings_row(findings, i);
        struct site_figures site = {.place = place_of(metrics, row),
                                    .figures = {row->stats.compilations, row->stats.jit_ns}};
        if (!is_gone) {
            site.figures[LIVE_BYTES] = creator_stats_live_bytes(&row->stats);
            site.figures[LIVE_METHODS] = population_live(&row->stats.methods);
        }
        if (site.place == PLACE_OF_OTHERS)
            figures->sites_left_out += !is_gone;
        else
            add_site(figures, site);
    }
    return !figures->sites.failed;
}

static void add_process(struct sums *sums, const struct process_figures *process)
{
    sums->sites_left_out += process->sites_left_out;
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        for (size_t figure = 0; figure < FIGURES; figure++)
            sums->kinds[kind][figure] += process->kinds[kind][figure];
    const struct site_figures *sites = (const struct site_figures *)process->sites.data;
    for (size_t i = 0; i < process->sites.size / sizeof *sites; i++) {
        for (size_t figure = 0; figure < FIGURES; figure++)
            sums->sites[sites[i].place][figure] += sites[i].figures[figure];
        for (unsigned kind = 0; kind < FINDING_KINDS; kind++)
            sums->findings[sites[i].place][kind] += (sites[i].findings & KIND_BIT(kind)) != 0;
    }
}

static void write_heading(struct export_job *job, const struct family *family)
{
    buffer_printf(&job->output->pending, "# HELP jitledger_%s %s\n# TYPE jitledger_%s %s\n",
                  family->name, family->help, family->name,
                  family->is_counter ? "counter" : "gauge");
}

// `kind` may be NULL, and `site` empty.
static void write_series(struct export_job *job, const struct family *family, const char *kind,
                         struct span site, uint64_t value)
{
    struct buffer *out = &job->output->pending;
    buffer_printf(out, "jitledger_%s", family->name);
    size_t start = out->size;
    for (size_t i = 0; i < job->label_count; i++) {
        buffer_printf(out, ",%.*s=\"", (int)job->labels[i].name.size, job->labels[i].name.data);
        append_escaped(out, job->labels[i].value);
        buffer_append_u8(out, '"');
    }
    if (kind)
        buffer_printf(out, ",kind=\"%s\"", kind);
    if (site.size)
        buffer_printf(out, ",site=\"%.*s\"", (int)site.size, site.data);
    if (out->size > start) {
        out->data[start] = '{';
        buffer_append_u8(out, '}');
    }
    if (family->is_time)
        buffer_printf(out, " %" PRIu64 ".%09" PRIu64 "\n", value / NS_PER_SECOND,
                      value % NS_PER_SECOND);
    else
        buffer_printf(out, " %" PRIu64 "\n", value);
    job->rows++;
}

static void write_single(struct export_job *job, struct family family, uint64_t value)
{
    write_heading(job, &family);
    write_series(job, &family, NULL, (struct span){0}, value);
}

static void write_findings(const struct metrics *metrics, const struct sums *sums,
                           struct export_job *job)
{
    static const struct family family = {"findings", "Findings that hold.", false, false};
    write_heading(job, &family);
    for (size_t place = 0; place < PLACES; place++) {
        struct span site = place < METRICS_MOST_SITES
                               ? buffer_span(&metrics->sites[place])
                               : span_of(place == PLACE_OF_OTHERS ? "(other)" : "");
        for (size_t kind = 0; kind < FINDING_KINDS; kind++)
            if (sums->findings[place][kind])
                write_series(job, &family, finding_words[kind], site, sums->findings[place][kind]);
    }
}

void metrics_write(const struct metrics *metrics, struct export_job *job)
{
    struct sums sums = {0};
    for (const struct map_slot *slot = NULL; (slot = map_next(&metrics->processes, slot));)
        add_process(&sums, slot->pointer);
    job->rows = 0;
    for (size_t figure = 0; figure < COUNT_OF(kind_families); figure++) {
        write_heading(job, &kind_families[figure]);
        for (size_t kind = 0; kind < KIND_COUNT; kind++)
            write_series(job, &kind_families[figure], kind_words[kind], (struct span){0},
                         sums.kinds[kind][figure]);
    }
    for (size_t figure = 0; figure < FIGURES; figure++) {
        write_heading(job, &site_families[figure]);
        for (size_t i = 0; i < metrics->site_count; i++)
            write_series(job, &site_families[figure], NULL, buffer_span(&metrics->sites[i]),
                         sums.sites[i][figure]);
    }
    write_findings(metrics, &sums, job);
    write_single(job, (struct family){.name = "sites_left_out", .help = "Sites past the limit."},
                 sums.sites_left_out);
    if (job->follow)
        write_single(job,
                     (struct family){.name = "refreshed_timestamp_seconds",
                                     .help = "When the file was written.",
                                     .is_time = true},
                     clock_ns(CLOCK_REALTIME));
}
