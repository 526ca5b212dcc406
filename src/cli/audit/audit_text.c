// The text form of an audit: the violations, the gaps, and then the code that came from no file.
#include "analysis/source/sites.h"
#include "base/text.h"
#include "cli/audit/audit_forms.h"
#include "view/units.h"

static void print_heading(struct screen *screen, enum style style, const char *text)
{
    screen_style(screen, style);
    buffer_append_text(&screen->text, text);
    screen_style(screen, STYLE_PLAIN);
}

// Nothing is shortened: the part that was left out could be the one that matters.
static void print_line(struct screen *screen, const char *label, struct span text)
{
    buffer_printf(&screen->text, "  %s", label);
    text_append_safe(&screen->text, text);
    buffer_append_u8(&screen->text, '\n');
}

static void print_site(struct screen *screen, const struct audit_fact *fact,
                       const struct source_frame *place)
{
    struct buffer text = {0};
    buffer_append_span(&text, fact->site);
    buffer_append_text(&text, "  ");
    if (place->file.size && place->line)
        source_frame_append_line(place, &text);
    else
        buffer_append_span(&text, fact->module);
    source_frame_append_doubt(place, &text);
    buffer_append_text(&text, "  (");
    buffer_append_span(&text, fact->generator);
    buffer_append_text(&text, ")");
    text_append_safe(&screen->text, buffer_span(&text));
    buffer_append_u8(&screen->text, '\n');
    screen->text.failed |= text.failed;
    buffer_free(&text);
}

static void print_violation(struct screen *screen, const struct audit_violation *violation)
{
    static const char *const labels[FACT_KIND_COUNT] = {"makes  ", "calls  ", "loads  ", "native "};
    print_heading(screen, STYLE_ALARM, audit_rule_texts[violation->rule].name);
    buffer_append_text(&screen->text, "  ");
    print_site(screen, &violation->fact, &violation->place);
    print_line(screen, labels[violation->fact.kind], violation->detail);
    if (violation->fact.kind == FACT_CALLS)
        print_line(screen, "from   ", violation->method);
    print_line(screen, "", violation->reason);
    buffer_append_u8(&screen->text, '\n');
}

static void print_gaps(struct screen *screen, const struct audit_gaps *gaps, unsigned allowed)
{
    for (unsigned kind = 0; kind < GAP_KIND_COUNT; kind++) {
        if (!(gaps->found & GAP_BIT(kind)))
            continue;
        bool is_allowed = allowed & GAP_BIT(kind);
        print_heading(screen, is_allowed ? STYLE_STRONG : STYLE_ALARM,
                      is_allowed ? "allowed gap" : audit_rule_texts[RULE_MISSING_EVIDENCE].name);
        print_line(screen, "", span_of(gaps->details[kind]));
        if (!is_allowed)
            buffer_printf(&screen->text, "  To accept that, add --allow-gaps %s.\n",
                          gap_words[kind]);
        buffer_append_u8(&screen->text, '\n');
    }
}

static void print_counts(struct screen *screen, const struct audit_group *group)
{
    const struct {
        uint64_t count;
        const char *one, *many;
    } parts[] = {
        {group->dynamic_methods, "dynamic method", "dynamic methods"},
        {group->emitted_assemblies, "emitted assembly", "emitted assemblies"},
        {group->assembly_methods, "method of its assemblies", "methods of its assemblies"},
        {group->stubs, "stub", "stubs"},
    };
    bool has_any = false;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!parts[i].count)
            continue;
        buffer_printf(&screen->text, "%s%s %s", has_any ? ", " : "  ",
                      units_count(parts[i].count).text,
                      parts[i].count == 1 ? parts[i].one : parts[i].many);
        has_any = true;
    }
    buffer_append_text(&screen->text, has_any ? "\n" : "");
}

static void print_group(struct screen *screen, const struct audit_group *group)
{
    print_site(screen, &group->fact, &group->place);
    print_counts(screen, group);
    for (const struct audit_entry *entry = group->entries; entry; entry = entry->next) {
        if (entry->fact.kind == FACT_CALLS)
            print_line(screen, "calls  ", entry->fact.subject);
        else if (entry->fact.kind == FACT_BYTES)
            print_line(screen, "loads  ", entry->detail);
        else if (entry->fact.kind == FACT_NATIVE)
            print_line(screen, "native ", entry->fact.subject);
    }
}

void audit_as_text(const struct audit *audit, const struct audit_judge *judge,
                   struct screen *screen)
{
    size_t count = audit_violation_count(judge);
    for (size_t i = 0; i < count; i++)
        if (audit_violations(judge)[i].rule != RULE_MISSING_EVIDENCE)
            print_violation(screen, &audit_violations(judge)[i]);
    print_gaps(screen, &audit->gaps, judge->allowed_gaps);

    print_heading(screen, STYLE_STRONG, "Code that came from no file\n");
    for (size_t i = 0; i < audit_group_count(audit); i++)
        print_group(screen, audit_group_at(audit, i));
    if (!audit_group_count(audit))
        buffer_append_text(&screen->text, "None was recorded.\n");
    if (count)
        buffer_printf(&screen->text, "\nThe audit failed: %s violation%s, listed first.\n",
                      units_count(count).text, units_plural(count));
    else
        buffer_append_text(&screen->text, "\nThe audit passed.\n");
}
