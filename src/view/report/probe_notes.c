#include "view/report/probe_notes.h"

#define GAPS_OF_GENERATED_CODE (GAP_GENERATED_CALLER | GAP_EARLIER_GENERATED_CALLER)
#define GAPS_OF_LIKELY_COPIES (GAPS_OF_GENERATED_CODE | GAP_RUNNING_LOOP | GAP_CALLERS_UNREAD)

enum {
    NOTE_UNENDED = PROBE_NOTE_COUNT - 2,
    NOTE_NOT_FINAL
};

const struct probe_note probe_notes[PROBE_NOTE_COUNT] = {
    {GAP_GENERATED_CALLER, "generated-code", "inlined into generated code",
     "Dynamic or collectible code calls it, and has probably inlined it. Such generated code "
     "cannot be recompiled, so those calls are not counted."},
    {GAP_EARLIER_GENERATED_CALLER, "earlier-generated-code", "may be inlined into generated code",
     "Generated code from before the attach, such as the compiled expression that calls an action "
     "or a handler, may have inlined it. Calls made there are not counted."},
    {GAP_RUNNING_LOOP, "running-loop", "may be inlined into a running loop",
     "A loop that was already running may have inlined it, and keeps that copy until it returns. "
     "Calls made there are not counted."},
    {GAP_CALLERS_UNREAD, "earlier-code", "may be inlined into earlier code",
     "It has too many callers to tell whether generated code or a running loop has inlined it. "
     "Calls made there are not counted."},
    {GAP_PRECOMPILED, "precompiled-code", "may be inlined into precompiled code",
     "Calls are unseen where ReadyToRun code has inlined the method without leaving a trace."},
    {GAP_JUST_LOADED, "just-loaded", "loaded during the probe",
     "Calls that ReadyToRun code had inlined are unseen for 0.2 s after its module loaded."},
    {GAP_RETRIED, "retried", "placed late",
     "The runtime refused the probe at first, so the calls until it took it are unseen."},
    {GAP_DEEP_CALLER, "deep-recursion", "may be inlined into a deep recursion",
     "Calls are unseen where a deep recursion, whose probes were removed, had inlined it."},
    {GAP_PATCHED, "patched", "patched",
     "Another library patched the method during the probe. The calls after that are unseen."},
    {GAP_HIDDEN_PATCH, "hidden-patch", "may be patched",
     "Calls are unseen wherever Harmony or MonoMod has patched it."},
    {GAP_UNLISTED, "collectible-instantiations", "may have collectible instantiations",
     "Calls are unseen in any instantiation over a struct of a collectible assembly."},
    [NOTE_UNENDED] = {0, NULL, "calls under way",
                      "Some calls had not ended. They are counted, but their time is not."},
    [NOTE_NOT_FINAL] = {0, NULL, NULL,
                        "The probe has not ended, or its process was killed; the figures are those "
                        "last written."},
};

const char probe_faint_doubt[] =
    "Code from before the probe could hold an inlined copy of a small method, whose calls are not "
    "counted. A row says so where the program's IL points to one.";

bool probe_row_is_counted(const struct probe_row *row)
{
    return row->record.state == PROBE_APPLIED || row->record.state == PROBE_PENDING ||
           row->record.calls;
}

bool probe_row_is_timed(const struct probe_row *row)
{
    return probe_row_is_counted(row) && row->record.timing != TIMING_NONE &&
           row->record.timing != TIMING_TAIL_CALLS;
}

static unsigned notes_of_gaps(uint64_t gaps)
{
    // What is known of generated code leaves nothing to suppose.
    if (gaps & GAP_GENERATED_CALLER)
        gaps &= ~(uint64_t)(GAP_EARLIER_GENERATED_CALLER | GAP_CALLERS_UNREAD);
    unsigned notes = 0;
    for (size_t i = 0; i < PROBE_NOTE_COUNT; i++)
        notes |= (unsigned)((gaps & probe_notes[i].gap) != 0) << i;
    return notes;
}

unsigned probe_row_notes(const struct probe_row *row)
{
    const struct record_probe *record = &row->record;
    if (!probe_row_is_counted(row))
        return 0;
    bool has_unended = probe_row_is_timed(row) && record->completed < record->calls;
    return notes_of_gaps(record->gaps) | (unsigned)has_unended << NOTE_UNENDED |
           (unsigned)!record->is_final << NOTE_NOT_FINAL;
}

unsigned probe_row_further_notes(const struct probe_row *row)
{
    unsigned said = row->record.state == PROBE_PENDING
                        ? notes_of_gaps(row->record.gaps & GAPS_OF_LIKELY_COPIES)
                        : 0;
    return probe_row_notes(row) & ~said;
}

bool probe_row_counts_all_calls(const struct probe_row *row)
{
    return !(row->record.gaps & ~(uint64_t)GAP_DEEP) && !row->failures &&
           row->record.state != PROBE_FAILED;
}

bool probe_row_has_faint_doubt(const struct probe_row *row)
{
    return row->record.calls && row->record.gaps & GAP_EARLIER_COPY &&
           !(row->record.gaps & GAPS_OF_LIKELY_COPIES);
}

struct span probe_row_substitutes(const struct probe_row *row)
{
    bool is_in_doubt = row->record.gaps & (GAPS_OF_LIKELY_COPIES | GAP_EARLIER_COPY) &&
                       probe_row_is_counted(row) && !probe_row_has_faint_doubt(row);
    return is_in_doubt ? row->record.instead : (struct span){0};
}

void probe_row_suggest(const struct probe_row *row, struct buffer *out)
{
    const char *before = "Probe instead: ";
    for (struct span rest = probe_row_substitutes(row); rest.size; before = ", ") {
        buffer_append_text(out, before);
        buffer_append_span(out, span_take_until(&rest, '\n'));
    }
}

struct explanation probe_row_explain(const struct probe_row *row)
{
    struct record_probe record = row->record;
    // The calls of an instantiation that failed are missed just as those of an unlisted one.
    record.gaps |= row->failures ? GAP_UNLISTED : 0U;
    return probe_explain(&record);
}

void probe_row_advise(const struct probe_row *row, struct buffer *out)
{
    const char *advice = probe_row_explain(row).advice;
    buffer_append_text(out, advice ? advice : "");
    if (!row->set && !row->site.method.size)
        buffer_append_text(out,
                           " Its creator was not recorded; under 'jitledger run --probe' it is.");
    if (!row->site.method.size)
        return;
    buffer_printf(out, " It was %s in ", row->is_site_first_use ? "first used" : "created");
    buffer_append_span(out, row->site.method);
    if (row->site.line && row->site.file.size) {
        buffer_append_text(out, ", at ");
        source_frame_append_line(&row->site, out);
    }
    buffer_append_text(out, ".");
}

bool slow_argument_next(struct reader *arguments, struct slow_argument *argument)
{
    struct codec codec = {.in = *arguments};
    if (!reader_left(arguments))
        return false;
    slow_argument_fields(&codec, argument);
    *arguments = codec.in;
    return !arguments->failed;
}
