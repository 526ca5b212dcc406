// The page's summary: the report's JSON, cut to the page's size, with links from findings to
// groups.
#include "base/hash.h"
#include "export/html/cpu_stacks.h"
#include "export/html/page.h"
#include "record/ledger.h"
#include "view/emit.h"
#include "view/report/report_json.h"

static const struct {
    const char *name;
    size_t most_bytes;
} lists[] = {
    {"findings", 200000},  {"sites", 400000},  {"probes", 400000},  {"rejit_errors", 100000},
    {"processes", 150000}, {"memory", 400000}, {"warnings", 30000}, {"assemblies", 30000},
};

enum {
    REASON_BYTES = 1000,
    CPU_STACK_BYTES = 700000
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
    const struct map_slot *slot =
        map_find(&page->groups, group_key(event->process, site_key_of(origin)));
    return slot ? slot->number : page->site_count + GROUP_OTHER_SITES;
}

static bool number_sites(struct page *page)
{
    const struct findings *findings = &page->report->data.findings;
    json_t *sites = json_object_get(page->summary, "sites");
    for (size_t i = 0; page->site_count < json_array_size(sites); i++) {
        const struct site_row *row = findings_row(findings, i);
        if (site_row_is(row, FINDING_OF_PROCESS))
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
    if (site_row_is(row, FINDING_OF_PROCESS) || row->is_of_plain_method)
        return emit_number(page->site_count + GROUP_ORDINARY);
    const struct map_slot *slot =
        map_find(&page->groups, group_key(&row->process, site_row_key(row)));
    return slot ? emit_number(slot->number) : json_null();
}

static bool link_findings(struct page *page)
{
    json_t *list = json_object_get(page->summary, "findings");
    size_t position = 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const struct site_row *row = findings_next(&page->report->data.findings, &position);
        json_t *finding = json_array_get(list, i);
        emit_field(finding, "group", group_json(page, row));
        const uint64_t named[] = {site_row_example(row),
                                  recording_id(&row->process, row->stats.slowest.id),
                                  recording_id(&row->process, row->stats.largest.id)};
        for (size_t j = 0; j < COUNT_OF(named); j++)
            if (named[j] && !map_insert(&page->examples, named[j]))
                return false;
    }
    return true;
}

static void shorten_names(json_t *list, const char *key)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_string_length(json_object_get(json_array_get(list, i), key)))
            html_shorten_field(json_array_get(list, i), key);
}

bool page_summarize(struct page *page, struct span selection_options)
{
    json_t *summary = page->summary = report_json(page->report, page->view.audience);
    for (size_t i = 0; i < COUNT_OF(unused_fields); i++)
        (void)json_object_del(summary, unused_fields[i]);
    shorten_names(json_object_get(summary, "probes"), "method");
    shorten_names(json_object_get(summary, "processes"), "entry");

    json_t *reasons = json_object_get(summary, "reasons");
    for (size_t i = 0; i < json_array_size(reasons); i++)
        (void)html_trim(json_object_get(json_array_get(reasons, i), "assemblies"), REASON_BYTES);
    json_t *cpu = json_object_get(summary, "cpu");
    (void)json_object_del(cpu, "methods");
    json_t *stacks = cpu_stacks_json(&page->report->data.cpu);
    (void)html_trim(stacks, CPU_STACK_BYTES);
    emit_field(summary, "cpu_stacks", stacks);

    json_t *omitted = json_object();
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        emit_field(
            omitted, lists[i].name,
            emit_number(html_trim(json_object_get(summary, lists[i].name), lists[i].most_bytes)));
    emit_field(summary, "omitted", omitted);

    emit_field(summary, "selection", emit_text(selection_options));
    emit_field(summary, "with_strings", json_boolean(page->view.audience == AUDIENCE_OWNER));
    emit_field(summary, "version", json_string(JITLEDGER_VERSION));
    return number_sites(page) && link_findings(page);
}
