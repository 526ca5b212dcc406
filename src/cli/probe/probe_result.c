#include "cli/probe/probe_result.h"

#include "base/files.h"
#include "base/text.h"
#include "cli/common/command.h"
#include "cli/probe/probe_forms.h"
#include "view/emit.h"
#include "view/report/probes_json.h"
#include "view/units.h"

void probe_recording_discard(struct output_folder *folder)
{
    struct recording recording;
    struct error ignored;
    (void)recording_open(&recording, folder->path, &ignored);
    for (size_t i = 0; i < recording.process_count; i++)
        folder_remove(recording.processes[i].folder);
    recording_close(&recording);
    (void)output_folder_discard(folder);
}

static bool read_recording(const struct probe_result *result, struct probes *probes,
                           struct survey *survey, struct error *error)
{
    struct recording recording;
    const struct reducer reducer = probes_reducer(probes);
    const struct pass pass = {.recording = &recording, .reducers = &reducer, .reducer_count = 1};
    bool is_read =
        recording_open(&recording, result->folder->path, error) && pass_run(&pass, survey, error);
    size_t count = probes_count(probes);
    if (is_read && count < result->matched) {
        survey_warn(
            survey,
            "the outcomes of %s of the %s matches did not reach the recording. Check that the "
            "process can write to its temporary folder, and probe again.",
            units_count(result->matched - count).text, units_count(result->matched).text);
    } else if (result->only_lists) {
        // With --list only the matches matter, and all arrived, so warnings of other missing
        // records are dropped.
        survey->warnings = survey->last_warning = NULL;
    }
    is_read = is_read && probes_conclude(probes, &recording, &pass.selection, survey, error);
    recording_close(&recording);
    return is_read;
}

static bool gather(const struct probe_result *result, struct probes *probes, struct survey *survey,
                   struct error *error)
{
    for (struct span lines = result->unmatched; lines.size;)
        if (!probes_add_unmatched(probes, span_take_until(&lines, '\n')))
            return error_out_of_memory(error);
    if (!read_recording(result, probes, survey, error))
        return false;
    for (size_t i = 0; i < result->warnings->count; i++)
        survey_warn(survey, "%s", result->warnings->items[i]);
    return true;
}

static void append_json(const struct probes *probes, const struct survey *survey,
                        const char *recording, struct buffer *out)
{
    emit_begin();
    json_t *object = json_object();
    emit_field(object, "recording", recording ? emit_text(span_of(recording)) : json_null());
    probes_add_json(object, probes, AUDIENCE_OWNER);
    emit_field(object, "failures", probes_failures_json(probes));
    emit_field(object, "unmatched", probes_unmatched_json(probes));
    json_t *warnings = json_array();
    for (const struct warning *warning = survey->warnings; warning; warning = warning->next)
        emit_item(warnings, emit_text(span_of(warning->text)));
    emit_field(object, "warnings", warnings);
    emit_line(out, object);
}

static bool present(const struct probes *probes, const struct survey *survey, const char *recording,
                    bool json)
{
    struct screen screen = screen_open(stdout);
    if (json)
        append_json(probes, survey, recording, &screen.text);
    else
        probes_print(probes, SIZE_MAX, &screen);
    if (recording && !json) {
        buffer_append_text(&screen.text,
                           "\nKept, with what the JIT did meanwhile: jitledger report ");
        text_append_quoted(&screen.text, span_of(recording));
        buffer_append_u8(&screen.text, '\n');
    }
    bool is_whole = screen_close(&screen);
    (void)fflush(stdout);
    for (const struct warning *warning = survey->warnings; warning && !json;
         warning = warning->next)
        cli_warn("%s", warning->text);
    return is_whole;
}

int probe_result_print(const struct probe_result *result)
{
    struct probes probes = {.has_only_set = true, .only_set = result->set};
    struct survey survey = {0};
    struct error error;
    bool is_read = gather(result, &probes, &survey, &error);
    bool has_died = probes.sets && probes.sets->has_died;
    bool is_placed = probes_count_in_state(&probes, PROBE_APPLIED) ||
                     probes_count_in_state(&probes, PROBE_PENDING) || has_died;
    bool has_served = result->only_lists ? probes_count(&probes) > 0 : is_placed;
    bool is_kept = !result->only_lists && (is_placed || (!is_read && result->set));
    if (!is_kept)
        probe_recording_discard(result->folder);
    bool is_done = is_read && (present(&probes, &survey, is_kept ? result->folder->name : NULL,
                                       result->json) ||
                               error_out_of_memory(&error));
    bool is_lost = result->matched && !probes_count(&probes);
    probes_free(&probes);
    survey_free(&survey);
    if (!is_done)
        return cli_fail("%s", error.message);
    if (is_lost || has_died)
        return EXIT_TROUBLE;
    return has_served ? EXIT_DONE : EXIT_CHECK_FAILED;
}
