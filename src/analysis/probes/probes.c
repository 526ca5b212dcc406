#include "analysis/probes/probes.h"

#include "analysis/common/liveness.h"
#include "analysis/probes/call_trees.h"
#include "analysis/probes/statuses.h"
#include "base/hash.h"

#include <inttypes.h>

enum {
    MOST_DYNAMIC_METHODS = 200
};

struct dynamic_search {
    struct probes *probes;
    struct map names; // of the rows that were added
    bool has_more;
};

bool probes_add_unmatched(struct probes *probes, struct span line)
{
    struct span text = span_take_until(&line, '\t');
    struct unmatched_pattern **link = &probes->unmatched;
    for (; *link; link = &(*link)->next)
        if (span_equals((*link)->text, text))
            return true;
    struct unmatched_pattern *added = arena_allocate(&probes->arena, sizeof *added);
    if (!added)
        return false;
    struct error ignored;
    added->text = arena_copy(&probes->arena, text);
    if (!added->text.data || !probe_pattern_parse(added->text, &added->pattern, &ignored))
        return added->text.data != NULL;
    added->has_agents_names = line.size;
    while (line.size && added->near.count < NEAR_NAMES_MAX) {
        struct span name = span_take_until(&line, '\t');
        if (name.size && name.size < NEAR_NAME_BYTES)
            memcpy(added->near.names[added->near.count++], name.data, name.size);
    }
    *link = added;
    return true;
}

static bool matches_row(const struct probe_pattern *pattern, const struct record_probe *record)
{
    return probe_pattern_matches_assembly(pattern, record->module) &&
           (pattern->token ? pattern->token == record->token
                           : probe_pattern_matches(pattern, record->name, record->signature));
}

static void drop_found(struct probes *probes)
{
    for (struct unmatched_pattern **link = &probes->unmatched; *link;) {
        if ((*link)->is_found)
            *link = (*link)->next;
        else
            link = &(*link)->next;
    }
}

// Lists the patterns that matched in no process. A match in one process is enough, because under
// `run` most patterns are meant for only one of the processes.
static bool find_unmatched(struct probes *probes)
{
    bool is_any_left_out = false;
    for (const struct probed_set *set = probes->sets; set; set = set->next) {
        is_any_left_out |= set->record.left_out != 0;
        for (struct span lines = set->record.patterns; lines.size && !set->is_list;)
            if (!probes_add_unmatched(probes, span_take_until(&lines, '\n')))
                return false;
    }
    for (struct unmatched_pattern *each = probes->unmatched; each; each = each->next) {
        // The names of the methods that the limit left out are unknown, so any pattern may have
        // matched them.
        each->is_found = is_any_left_out;
        for (size_t i = 0; i < probes_count(probes) && !each->is_found; i++)
            each->is_found = matches_row(&each->pattern, &probes_row(probes, i)->record);
    }
    drop_found(probes);
    return true;
}

static bool add_dynamic(struct dynamic_search *search, const struct event *event,
                        const struct record_probe *record)
{
    const struct record_compilation *compilation = &event->record->compilation;
    uint64_t key = hash_pair(event->process->ordinal, hash_key(record->name, 0));
    if (map_find(&search->names, key))
        return true;
    if (search->names.count == MOST_DYNAMIC_METHODS) {
        search->has_more = true;
        return true;
    }
    struct probe_row *row = probes_add_row(search->probes, record, event->process->pid);
    if (!row || !map_insert(&search->names, key))
        return false;
    const struct origin *origin = sites_origin(event->sites, compilation->creator);
    row->is_site_first_use = !origin;
    if (!origin)
        origin = sites_origin(event->sites, compilation->jit_stack);
    if (origin)
        row->site = origin->site;
    return probes_copy_frame(search->probes, &row->site);
}

static enum reduction take_compilation(void *state, const struct event *event)
{
    struct dynamic_search *search = state;
    const struct record_compilation *compilation = &event->record->compilation;
    const struct record_probe record = {
        .state = PROBE_REFUSED,
        .cause = CAUSE_STATUS,
        .status = STATUS_MODULE_IS_DYNAMIC,
        .name = compilation->name,
        .signature = compilation->signature,
        .module = event->image ? event->image->name : span_of(""),
    };
    bool is_generated =
        compilation->kind != KIND_METHOD || (event->image && event->image->flags & IMAGE_EMITTED);
    for (struct unmatched_pattern *each = search->probes->unmatched; each; each = each->next) {
        if (is_generated && matches_row(&each->pattern, &record)) {
            each->is_found = true;
            if (!add_dynamic(search, event, &record))
                return REDUCE_OUT_OF_MEMORY;
        } else if (!each->has_agents_names && !is_generated) {
            near_names_offer(&each->near, &each->pattern, record.name);
        }
    }
    return REDUCE_MORE;
}

// Adds a refused row for each dynamic method that an unmatched pattern names. The agent cannot find
// those, because it searches metadata, and dynamic methods have none.
static bool find_dynamic(struct probes *probes, const struct recording *recording,
                         const struct selection *selection, struct survey *survey,
                         struct error *error)
{
    struct dynamic_search search = {.probes = probes};
    const struct pass pass = {
        .recording = recording,
        .selection = *selection,
        .reducers =
            &(struct reducer){&search, RECORDS_OF(RECORD_COMPILATION), take_compilation, NULL},
        .reducer_count = 1,
    };
    bool is_done = pass_run_again(&pass, error);
    map_free(&search.names);
    drop_found(probes);
    if (search.has_more)
        survey_warn(survey,
                    "more dynamic methods match than the %d that are listed. None can be probed.",
                    MOST_DYNAMIC_METHODS);
    return is_done;
}

// Drops the rows that another client's `probe --list` left in a recording that it joined.
static void drop_lists(struct probes *probes)
{
    size_t kept = 0;
    for (size_t i = 0; i < probes_count(probes); i++)
        if (!probes_row(probes, i)->set->is_list)
            ((void **)probes->rows.data)[kept++] = probes_row(probes, i);
    buffer_truncate(&probes->rows, kept * sizeof(void *));
}

// Drops the errors from before the set began. A recording that was joined also holds those of
// earlier probes.
static void drop_earlier_errors(struct probes *probes)
{
    uint64_t started_ns = probes->sets ? probes->sets->record.started_ns : UINT64_MAX;
    for (struct rejit_error **link = &probes->errors; *link;) {
        if ((*link)->record.time_ns < started_ns)
            *link = (*link)->next;
        else
            link = &(*link)->next;
    }
}

// Marks the sets whose process died. Its last figures were never written, so a count of 0 does not
// mean that the method was never called.
static void note_deaths(struct probes *probes, const struct survey *survey)
{
    for (struct probed_set *set = probes->sets; set; set = set->next) {
        const struct process_summary *summary = survey_find(survey, set->process);
        set->has_died = summary && !summary->orderly_exit && !summary->detached &&
                        set->record.phase == SET_PLACED && !liveness_is_running(set->process);
    }
    for (size_t i = 0; i < probes_count(probes); i++) {
        struct probe_row *row = probes_row(probes, i);
        if (row->set->has_died && row->record.state == PROBE_PENDING && !row->record.is_final)
            row->record.state = PROBE_UNKNOWN;
    }
}

static void warn_of_sets(const struct probes *probes, const struct selection *selection,
                         struct survey *survey)
{
    for (const struct probed_set *set = probes->sets; set; set = set->next) {
        if (set->has_died)
            survey_warn(survey,
                        "process %" PRIu64 " died while it was being probed: it crashed or was "
                        "killed. The figures are those last written.",
                        set->pid);
        if (set->record.left_out)
            survey_warn(survey,
                        "process %" PRIu64 ": %" PRIu64
                        " more methods matched than the limit allows, "
                        "and were not probed. Narrow the patterns, or raise --limit.",
                        set->pid, set->record.left_out);
        if (set->record.phase == SET_EXPIRED)
            survey_warn(survey,
                        "process %" PRIu64 ": the probes expired, as jitledger did not end them in "
                        "time. Their figures cover more than --duration.",
                        set->pid);
    }
    if (selection->since_ns && probes_count(probes))
        survey_warn(survey,
                    "the figures of probes count from when they were placed, despite --since.");
}

static void warn_of_unmatched(const struct unmatched_pattern *unmatched, struct survey *survey)
{
    struct buffer hint = {0};
    const struct near_names *near = &unmatched->near;
    for (size_t i = 0; i < near->count; i++)
        buffer_printf(&hint, "%s\n  %s", i ? "" : " The nearest names:", near->names[i]);
    if (!near->count)
        buffer_append_text(
            &hint, " A pattern covers the whole name, Namespace.Type.Method; try '*Name*'.");
    if (unmatched->pattern.has_parameters || unmatched->pattern.assembly.size)
        buffer_printf(&hint, "\nIts %s may be what differs.",
                      unmatched->pattern.has_parameters ? "parameter list" : "assembly");
    survey_warn(survey, "no method matched '%s'.%s", (const char *)unmatched->text.data,
                buffer_text(&hint));
    buffer_free(&hint);
}

bool probes_conclude(struct probes *probes, const struct recording *recording,
                     const struct selection *selection, struct survey *survey, struct error *error)
{
    if (probes->has_only_set)
        drop_earlier_errors(probes);
    else
        drop_lists(probes);
    for (size_t i = 0; i < probes_count(probes); i++) {
        struct probe_row *row = probes_row(probes, i);
        if (!row->set->is_list)
            row->failures = map_get(&probes->failures_by_probe, row->probe_key);
    }
    if (!selection->until_ns)
        note_deaths(probes, survey);
    // If only a part of the recording was read, a pattern may have matched in the rest.
    bool is_partial = selection->since_ns || selection->until_ns || selection->pid;
    if (!is_partial && !find_unmatched(probes))
        return error_out_of_memory(error);
    if (probes->unmatched && !find_dynamic(probes, recording, selection, survey, error))
        return false;
    if (!call_trees_build(probes, survey))
        return error_out_of_memory(error);
    probes_sort(probes);
    warn_of_sets(probes, selection, survey);
    for (const struct unmatched_pattern *each = probes->unmatched; each; each = each->next)
        warn_of_unmatched(each, survey);
    return true;
}
