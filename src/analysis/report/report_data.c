#include "analysis/report/report_data.h"

#include "analysis/cpu/cpu_sites.h"
#include "analysis/findings/failures.h"

static uint64_t selection_start(const struct recording *recording,
                                const struct selection *selection)
{
    for (size_t i = 0; i < recording->process_count; i++) {
        const struct recorded_process *process = &recording->processes[i];
        if (selection_has_pid(selection, process->pid))
            return process->offset_ns > selection->since_ns ? process->offset_ns
                                                            : selection->since_ns;
    }
    return selection->since_ns;
}

bool report_data_read(struct report_data *data, const struct recording *recording,
                      const struct selection *selection, struct error *error)
{
    *data = (struct report_data){
        .totals.is_partial = selection->since_ns || selection->until_ns,
        .timeline.start_ns = selection_start(recording, selection),
        .findings.selection = *selection,
        .phases.selection = *selection,
        .memory.totals = &data->totals,
    };
    const struct reducer reducers[] = {
        totals_reducer(&data->totals),
        assemblies_reducer(&data->assemblies),
        families_reducer(&data->families),
        costliest_reducer(&data->costliest),
        tiers_reducer(&data->tiers),
        reasons_reducer(&data->reasons),
        phases_reducer(&data->phases, &data->survey),
        timeline_reducer(&data->timeline),
        modules_reducer(&data->modules),
        collections_reducer(&data->collections),
        findings_reducer(&data->findings, &data->survey),
        memory_reducer(&data->memory),
        probes_reducer(&data->probes),
    };
    const struct pass pass = {
        .recording = recording,
        .selection = *selection,
        .reducers = reducers,
        .reducer_count = COUNT_OF(reducers),
    };
    if (!pass_run_with_sites(&pass, &data->survey, error) ||
        !probes_conclude(&data->probes, recording, selection, &data->survey, error) ||
        !failures_explain(&data->findings, recording, error) ||
        !cpu_profile_read(&data->cpu, recording, selection, &data->survey, error))
        return false;
    if (!cpu_sites_charge(&data->cpu, &data->findings))
        return error_out_of_memory(error);

    findings_sort(&data->findings);
    cost_table_sort(&data->assemblies);
    cost_table_sort(&data->families);
    reasons_sort(&data->reasons);
    uint64_t end_ns = data->survey.end_ns;
    if (selection->until_ns && selection->until_ns <= end_ns)
        end_ns = selection->until_ns - 1;
    (void)timeline_reach(&data->timeline, end_ns);
    return true;
}

void report_data_free(struct report_data *data)
{
    survey_free(&data->survey);
    totals_free(&data->totals);
    cost_table_free(&data->assemblies);
    cost_table_free(&data->families);
    costliest_free(&data->costliest);
    reasons_free(&data->reasons);
    phases_free(&data->phases);
    modules_free(&data->modules);
    findings_free(&data->findings);
    memory_free(&data->memory);
    probes_free(&data->probes);
    cpu_profile_free(&data->cpu);
}
