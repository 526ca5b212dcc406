#include "analysis/accounts.h"

#include "analysis/failures.h"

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

bool accounts_read(struct accounts *accounts, const struct recording *recording,
                   const struct selection *selection, struct error *error)
{
    *accounts = (struct accounts){
        .totals.is_partial = selection->since_ns || selection->until_ns,
        .timeline.start_ns = selection_start(recording, selection),
        .findings.selection = *selection,
        .memory.totals = &accounts->totals,
    };
    const struct reducer reducers[] = {
        totals_reducer(&accounts->totals),     assemblies_reducer(&accounts->assemblies),
        families_reducer(&accounts->families), costliest_reducer(&accounts->costliest),
        tiers_reducer(&accounts->tiers),       timeline_reducer(&accounts->timeline),
        modules_reducer(&accounts->modules),   collections_reducer(&accounts->collections),
        findings_reducer(&accounts->findings), memory_reducer(&accounts->memory),
        probes_reducer(&accounts->probes),
    };
    const struct pass pass = {
        .recording = recording,
        .selection = *selection,
        .reducers = reducers,
        .reducer_count = COUNT_OF(reducers),
    };
    if (!pass_run_with_sites(&pass, &accounts->survey, error) ||
        !probes_conclude(&accounts->probes, recording, selection, &accounts->survey, error) ||
        !failures_explain(&accounts->findings, recording, error))
        return false;

    findings_sort(&accounts->findings);
    tally_sort(&accounts->assemblies);
    tally_sort(&accounts->families);
    uint64_t end_ns = accounts->survey.end_ns;
    if (selection->until_ns && selection->until_ns <= end_ns)
        end_ns = selection->until_ns - 1;
    (void)timeline_reach(&accounts->timeline, end_ns);
    return true;
}

void accounts_free(struct accounts *accounts)
{
    survey_free(&accounts->survey);
    totals_free(&accounts->totals);
    tally_free(&accounts->assemblies);
    tally_free(&accounts->families);
    costliest_free(&accounts->costliest);
    modules_free(&accounts->modules);
    findings_free(&accounts->findings);
    memory_free(&accounts->memory);
    probes_free(&accounts->probes);
}
