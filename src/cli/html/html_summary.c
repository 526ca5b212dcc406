// The report's JSON, cut to the page's size and cleared of strings.
#include "base/hash.h"
#include "cli/common/options.h"
#include "cli/html/html_page.h"
#include "cli/report/report_wording.h"
#include "export/emit.h"
#include "export/withholding.h"
#include "record/ledger.h"
#include "record/regex_names.h"

static const struct {
    const char *name;
    size_t most_bytes;
} lists[] = {
    {"findings", 200000},  {"sites", 400000},  {"probes", 400000},  {"rejit_errors", 100000},
    {"processes", 150000}, {"memory", 400000}, {"warnings", 30000}, {"assemblies", 30000},
};

static const char *const unused_fields[] = {"methods", "families", "tiers", "timeline", "modules"};

static uint64_t group_key(const struct recorded_process *process, uint64_t site_key)
{
    return hash_pair(process->ordinal, site_key) | 1;
}

size_t page_group(const struct page *page, const struct event *event)
{
    const struct record_compilation *compiled = &event->record->compilation;
    if (!ledger_counts(compiled))
        return page->site_count + GROUP_ORDINARY;
    const struct origin *origin = sites_origin(event->sites, compiled->creator);
    const struct site_row row = {.has_site = origin != NULL,
                                 .origin.site_key = origin ? origin->site_key : 0};
    const struct map_slot *slot =
        map_find(&page->groups, group_key(event->process, site_row_key(&row)));
    return slot ? slot->number : page->site_count + GROUP_OTHER_SITES;
}

static bool number_sites(struct page *page)
{
    const struct findings *findings = &page->report->data.findings;
    json_t *sites = json_object_get(page->summary, "sites");
    for (size_t i = 0; page->site_count < json_array_size(sites); i++) {
        const struct site_row *row = findings_row(findings, i);
        if (row->kind == FINDING_SLOW_START)
            continue;
        struct map_slot *slot =
            map_insert(&page->groups, group_key(&row->process, site_row_key(row)));
        if (!slot)
            return false;
        slot->number = page->site_count++;
    }
    return true;
}

static json_t *group_json(const struct page *page, const struct site_row *row)
{
    if (row->kind == FINDING_SLOW_START)
        return emit_number(page->site_count + GROUP_ORDINARY);
    const struct map_slot *slot =
        map_find(&page->groups, group_key(&row->process, site_row_key(row)));
    return slot ? emit_number(slot->number) : json_null();
}

static void withhold_pattern(json_t *finding, const struct site_row *row)
{
    const struct site_row plain = shared_site_row(row, false);
    struct buffer evidence = {0};
    report_evidence(&plain, &evidence);
    emit_field(finding, "evidence", emit_taken_text(&evidence));
    emit_field(finding, "pattern", json_null());
}

static bool link_findings(struct page *page)
{
    json_t *list = json_object_get(page->summary, "findings");
    size_t position = 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const struct site_row *row = findings_next(&page->report->data.findings, &position);
        json_t *finding = json_array_get(list, i);
        emit_field(finding, "group", group_json(page, row));
        if (!page->with_strings)
            withhold_pattern(finding, row);
        const uint64_t named[] = {site_row_example(row),
                                  recording_id(&row->process, row->stats.slowest.id),
                                  recording_id(&row->process, row->stats.largest.id)};
        for (size_t j = 0; j < COUNT_OF(named); j++)
            if (named[j] && !map_insert(&page->examples, named[j]))
                return false;
    }
    return true;
}

static void withhold_from_probe(json_t *probe)
{
    const char *name = json_string_value(json_object_get(probe, "method"));
    if (name && *name)
        emit_field(probe, "method", html_name(text_before_pattern(span_of(name))));
    json_t *calls = json_object_get(probe, "slow_calls");
    for (size_t i = 0; i < json_array_size(calls); i++) {
        json_t *arguments = json_object_get(json_array_get(calls, i), "arguments");
        for (size_t j = 0; j < json_array_size(arguments); j++) {
            json_t *argument = json_array_get(arguments, j);
            if (!json_is_string(json_object_get(argument, "value")))
                continue;
            emit_field(argument, "value", json_null());
            emit_field(argument, "withheld", json_true());
        }
    }
}

// Without its arguments a command is mostly "dotnet", so the entry assembly tells what ran.
static void withhold_arguments(json_t *processes, const struct survey *survey)
{
    size_t index = 0;
    for (const struct process_summary *each = survey->processes; each; each = each->next) {
        json_t *process = json_array_get(processes, index++);
        json_t *command = json_object_get(process, "command");
        while (json_array_size(command) > 1)
            (void)json_array_remove(command, json_array_size(command) - 1);
        emit_field(process, "entry", html_name(each->entry));
    }
}

bool page_summarize(struct page *page)
{
    json_t *summary = page->summary = report_json(page->report);
    for (size_t i = 0; i < COUNT_OF(unused_fields); i++)
        (void)json_object_del(summary, unused_fields[i]);
    json_t *probes = json_object_get(summary, "probes");
    for (size_t i = 0; !page->with_strings && i < json_array_size(probes); i++)
        withhold_from_probe(json_array_get(probes, i));
    if (!page->with_strings)
        withhold_arguments(json_object_get(summary, "processes"), &page->report->data.survey);

    json_t *omitted = json_object();
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        emit_field(
            omitted, lists[i].name,
            emit_number(html_trim(json_object_get(summary, lists[i].name), lists[i].most_bytes)));
    emit_field(summary, "omitted", omitted);

    struct buffer selection = {0};
    options_append_selection(&selection, &page->report->selection);
    emit_field(summary, "selection", emit_taken_text(&selection));
    emit_field(summary, "with_strings", json_boolean(page->with_strings));
    emit_field(summary, "version", json_string(JITLEDGER_VERSION));
    return number_sites(page) && link_findings(page);
}
