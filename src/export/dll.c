// The generated methods as an assembly, which a decompiler turns into C#.
#include "base/text.h"
#include "export/dll_assembly.h"
#include "export/export.h"
#include "view/units.h"

struct writing {
    struct export_job *job;
    struct dll_assembly assembly;
    uint64_t outcomes[DLL_OUTCOMES];
};

static enum reduction take(void *state, const struct event *event)
{
    struct writing *writing = state;
    if (!dll_takes(&event->record->compilation))
        return REDUCE_MORE;
    const struct process_summary *process = writing->job->view.survey.last_process;
    if (!writing->assembly.runtime_major)
        writing->assembly.runtime_major = runtime_major_of(process->runtime);
    const struct method_row *row = view_row(&writing->job->view);
    if (row)
        writing->outcomes[dll_assembly_add(&writing->assembly, row)]++;
    return row && !writing->assembly.builder.failed ? REDUCE_MORE : REDUCE_OUT_OF_MEMORY;
}

static enum reduction end_process(void *state, const struct event *event)
{
    dll_assembly_note_folders(&((struct writing *)state)->assembly, event);
    return REDUCE_MORE;
}

static bool explain_gaps(const struct writing *writing, struct error *error)
{
    static const char *const reasons[DLL_OUTCOMES] = {
        [DLL_ADDED_IN_PART] = "have a 'throw null' that stands for unknown code, mostly a branch "
                              "that the JIT found dead",
        [DLL_HIDDEN] = "are left out, because their code spells a regex's pattern. --with-strings "
                       "includes them",
        [DLL_UNDESCRIBED] =
            "are left out, because their types were not recorded: they date from "
            "before an attach, or were recorded with --no-hooks or by the first release",
        [DLL_NO_ROOM] =
            "are left out, because the assembly is full. Select fewer, with --since and --until",
    };
    for (size_t i = 0; i < DLL_OUTCOMES; i++) {
        if (!reasons[i] || !writing->outcomes[i])
            continue;
        if (!writing->assembly.method_count)
            return error_set(error, "there is nothing to write: the methods %s.", reasons[i]);
        survey_warn(&writing->job->view.survey, "%s of the methods %s.",
                    units_count(writing->outcomes[i]).text, reasons[i]);
    }
    return writing->assembly.method_count ||
           error_set(error, "no generated method was compiled in what is selected. For an ordinary "
                            "method, decompile its own assembly.");
}

static bool write_assembly(struct export_job *job, struct error *error)
{
    struct writing writing = {.job = job};
    const struct reducer reducer = {&writing, RECORDS_OF(RECORD_COMPILATION), take, end_process};
    const struct pass pass = view_pass(&job->view, &reducer, 1, CURSOR_KEEP_BODIES);
    bool done = view_read_first(&job->view, &pass, error) && explain_gaps(&writing, error) &&
                (dll_assembly_write(&writing.assembly, &job->output->pending) ||
                 error_out_of_memory(error));
    job->rows = writing.assembly.method_count;
    buffer_append_text(&job->next_step, "ilspycmd");
    for (const char *folder = NULL;
         (folder = buffer_next_text(&writing.assembly.folders, folder));) {
        buffer_append_text(&job->next_step, " -r ");
        text_append_quoted(&job->next_step, span_of(folder));
    }
    dll_assembly_free(&writing.assembly);
    return done;
}

const struct export_format export_dll = {
    .name = "dll",
    .summary = "the generated methods as an assembly, for a decompiler",
    .traits = EXPORT_IS_BINARY,
    .row_noun = "method",
    .write = write_assembly,
};
