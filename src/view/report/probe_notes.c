#include "view/report/probe_notes.h"

const struct probe_note probe_notes[PROBE_NOTE_COUNT] = {
    {'*', "Calls may be unseen where a loop that was already running had inlined the method."},
    {'+', "Calls are unseen where dynamic or collectible code has inlined the method."},
    {'^', "Calls are unseen where ReadyToRun code has inlined the method without leaving a trace."},
    {'<', "Calls that ReadyToRun code had inlined are unseen for 0.2 s after its module loaded."},
    {'?', "The runtime refused the probe at first, so the calls until it took it are unseen."},
    {'>', "Calls are unseen where a deep recursion, whose probes were removed, had inlined it."},
    {'#', "Another library patched the method during the probe. The calls after that are unseen."},
    {'&', "Calls are unseen in any instantiation that Harmony or MonoMod has patched."},
    {'%', "Calls are unseen in any instantiation over a struct of a collectible assembly."},
    {'~', "Some calls had not ended. They are counted, but their time is not."},
    {'!',
     "The probe has not ended, or its process was killed; the figures are those last written."},
};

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

unsigned probe_row_notes(const struct probe_row *row)
{
    const struct record_probe *record = &row->record;
    // The conditions stand in the order of `probe_notes`.
    const bool applies[PROBE_NOTE_COUNT] = {
        record->gaps & GAP_ALREADY_RUNNING,
        record->gaps & GAP_GENERATED_CALLER,
        record->gaps & GAP_PRECOMPILED,
        record->gaps & GAP_JUST_LOADED,
        record->gaps & GAP_RETRIED,
        record->gaps & GAP_DEEP_CALLER,
        record->gaps & GAP_PATCHED,
        record->gaps & GAP_HIDDEN_PATCH,
        record->gaps & GAP_UNLISTED,
        probe_row_is_timed(row) && record->completed < record->calls,
        !record->is_final,
    };
    unsigned notes = 0;
    for (size_t i = 0; i < PROBE_NOTE_COUNT && probe_row_is_counted(row); i++)
        notes |= (unsigned)applies[i] << i;
    return notes;
}

void probe_row_advise(const struct probe_row *row, struct buffer *out)
{
    const char *advice = probe_explain(&row->record).advice;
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
