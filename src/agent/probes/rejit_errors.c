#include "agent/probes/rejit_errors.h"

#include "agent/core/session_state.h"
#include "agent/journal/journal.h"
#include "agent/runtime/naming.h"

static struct record error_about(const struct probe *probe, uint32_t token, hresult status)
{
    struct record record = {
        .type = RECORD_REJIT_ERROR,
        .rejit_error = {.time_ns = session_now(), .status = (uint32_t)status, .token = token},
    };
    if (probe) {
        record.rejit_error.probe = probe->id;
        record.rejit_error.module = probe->assembly;
        record.rejit_error.method = probe->name;
    }
    return record;
}

// False unless the function is one instantiation of a generic, whose others may have succeeded.
static bool name_instantiation(const struct probe *probe, function_id function, struct buffer *name)
{
    const struct naming open = {.scope = &probe->module->metadata.scope};
    struct buffer definition = {0};
    struct function_facts facts = name_function(function, name, NULL);
    // For a failure of the whole method the runtime passes the definition, whose type parameters
    // have no names to give.
    bool is_one = facts.token && facts.module == probe->module && facts.module->has_metadata &&
                  name_method(&open, facts.token, &definition, NULL) &&
                  !span_equals(buffer_span(name), buffer_span(&definition));
    buffer_free(&definition);
    return is_one;
}

void rejit_error(module_id module, uint32_t token, function_id function, hresult status)
{
    struct probe *probe = probe_find(module, token);
    struct record record = error_about(probe, token, status);
    struct buffer name = {0};
    // The ids are only believed as far as the agent's own tables have them.
    const struct module *known = probe ? NULL : module_find(module);
    if (known && !(known->flags & IMAGE_COLLECTIBLE)) {
        record.rejit_error.module = module_assembly_name(known);
        if (known->has_metadata && tables_has(&known->metadata.tables, token) &&
            name_method(&(struct naming){.scope = &known->metadata.scope}, token, &name, NULL))
            record.rejit_error.method = buffer_span(&name);
    }

    if (probe && function && name_instantiation(probe, function, &name))
        record.rejit_error.instantiation = buffer_span(&name);
    else if (probe && probe->level && !(status == CORPROF_E_DATAINCOMPLETE && probe_retry(probe)))
        probe_fail(probe, CAUSE_STATUS, status, "");
    journal_write(&record, NULL);
    buffer_free(&name);
}

void rejit_note_collectible(const struct probe *probe, struct span instantiation)
{
    struct record record = error_about(probe, probe->token, CORPROF_E_FUNCTION_IS_COLLECTIBLE);
    record.rejit_error.is_foreseen = true;
    record.rejit_error.instantiation = instantiation;
    journal_write(&record, NULL);
}
