#include "view/findings/finding.h"

#include "view/withholding.h"

#define WORDING(constant, name, word, traits) [constant] = &name##_wording,
static const struct finding_wording *const wordings[FINDING_KINDS] = {FINDING_KIND_ROWS(WORDING)};

struct finding finding_of(const struct site_row *row, enum audience audience)
{
    row = row->gravest_share ? row->gravest_share : row;
    struct finding finding = {*row, visible_string(span_of(row->stats.pattern), audience)};
    withhold_from_site_row(&finding.row, audience);
    return finding;
}

const struct finding_wording *finding_wording_of(enum finding_kind kind)
{
    return wordings[kind];
}

const char *finding_label(enum finding_kind kind)
{
    return kind == FINDING_NONE ? "" : wordings[kind]->label;
}

struct span finding_title(const struct site_row *row, enum audience audience)
{
    if (site_row_is(row, FINDING_OF_PROCESS))
        return span_of(wordings[row->kind]->title);
    if (row->origin.site.method.size)
        return row->origin.site.method;
    if (site_row_is(row, FINDING_OF_FAILURES) && row->failed_name.size)
        return visible_name(row->failed_name, audience);
    if (row->is_of_plain_method)
        return visible_name(row->slow.count ? row->slow.name : row->unoptimized.name, audience);
    return span_of("(unknown creator)");
}

struct finding_size finding_size(const struct finding *finding)
{
    return wordings[finding->row.kind]->size(&finding->row);
}

static void append_other_sites(const struct site_row *row, struct buffer *out)
{
    for (size_t i = 0; i < row->other_site_count && i < COUNT_OF(row->other_sites); i++) {
        const struct source_frame *site = &row->other_sites[i]->origin.site;
        buffer_append_text(out, i ? ", " : ". The same cause shows at ");
        if (site->line)
            source_frame_append_line(site, out);
        else
            buffer_append_span(out, site->method);
    }
    if (row->other_site_count > COUNT_OF(row->other_sites))
        buffer_printf(out, " and %zu more", row->other_site_count - COUNT_OF(row->other_sites));
}

void finding_append_evidence(const struct finding *finding, struct buffer *out)
{
    const struct site_row *row = &finding->row;
    const char *joint = "";
    for (enum finding_kind kind = 0; kind < FINDING_KINDS; kind++) {
        if (!(row->kinds & KIND_BIT(kind)))
            continue;
        buffer_append_text(out, joint);
        joint = ". Also, ";
        wordings[kind]->evidence(row, out);
    }
    append_other_sites(row, out);
    if (row->stats.by_first_use * 2 > row->stats.compilations)
        buffer_append_text(out, ". The site is where they were first used; their creator was not "
                                "recorded");
    if (row->has_site && !row->origin.site.is_mine && !row->is_of_plain_method)
        buffer_append_text(out, ". No line of your own code was found to cause this; --mine names "
                                "further assemblies as yours");
}

void finding_append_advice(const struct finding *finding, struct buffer *out)
{
    wordings[finding->row.kind]->advice(&finding->row, out);
}
