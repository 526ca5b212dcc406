#include "agent/probes/probe_snippets.h"

#include "agent/probes/slow_call_capture.h"
#include "cil/emit.h"
#include "cil/opcodes.h"

static bool is_worth_keeping(enum element_type element)
{
    return (element >= ELEMENT_BOOLEAN && element <= ELEMENT_STRING) || element == ELEMENT_I ||
           element == ELEMENT_U;
}

bool snippets_read_signature(struct snippets *snippets, struct method_signature *signature)
{
    const struct probe *probe = snippets->probe;
    struct reader blob = reader_of(
        tables_blob(&probe->module->metadata.tables, probe->token, COLUMN_METHOD_DEF_SIGNATURE));
    if (!signature_read_method(&blob, signature) || !signature_skip_type(&blob))
        return false;

    for (uint32_t i = 0;
         snippets->keeps_slow_calls && i < signature->parameter_count && !blob.failed; i++) {
        struct reader ahead = blob;
        enum element_type element = signature_read_element(&ahead);
        if (is_worth_keeping(element) && snippets->argument_count < MOST_KEPT_ARGUMENTS)
            snippets->arguments[snippets->argument_count++] =
                (struct kept_argument){.position = i, .element = element};
        (void)signature_skip_type(&blob);
    }
    return true;
}

void snippet_probe(const struct snippets *snippets, struct buffer *il)
{
    emit(il, OP_LDC_I8, (int64_t)(uintptr_t)snippets->probe);
}

static void call_with(const struct snippets *snippets, struct buffer *il, uintptr_t function,
                      struct span signature)
{
    uint32_t token = emitter_signature(&snippets->emitter, signature);
    emit_native_call(il, function, token);
    il->failed |= !token;
}

static void call_ending_in(const struct snippets *snippets, struct buffer *il, uintptr_t function,
                           enum element_type last)
{
    const uint8_t signature[] = {SIGNATURE_MANAGED, 3,          ELEMENT_I8,
                                 ELEMENT_I8,        ELEMENT_I8, (uint8_t)last};
    call_with(snippets, il, function, (struct span){signature, sizeof signature});
}

void snippet_call(const struct snippets *snippets, struct buffer *il, probe_call *function)
{
    call_ending_in(snippets, il, (uintptr_t)function, ELEMENT_I8);
}

void snippet_state(const struct snippets *snippets, struct buffer *il)
{
    emit(il, OP_LDARG_0, 0);
    emit(il, OP_LDFLD, snippets->probe->plan.state_field);
    emit(il, OP_CONV_I8, 0);
}

void snippet_task(const struct snippets *snippets, struct buffer *il)
{
    emit(il, OP_LDARG_0, 0);
    emit(il, OP_LDFLDA, snippets->probe->plan.builder_field);
    emit(il, OP_LDIND_REF, 0);
    emit(il, OP_CALL, emitter_hash_code(&snippets->emitter));
    emit(il, OP_CONV_I8, 0);
}

static void pass_argument(const struct snippets *snippets, struct buffer *il,
                          const struct kept_argument *argument)
{
    snippet_probe(snippets, il);
    emit(il, OP_LDC_I8, (int64_t)SLOW_ARGUMENT(argument->position, argument->element));
    if (argument->field) {
        emit(il, OP_LDARG_0, 0);
        emit(il, OP_LDFLD, argument->field);
    } else {
        emit(il, OP_LDLOC, argument->local);
    }
    if (argument->element == ELEMENT_STRING) {
        call_ending_in(snippets, il, (uintptr_t)probe_slow_string, ELEMENT_OBJECT);
    } else if (argument->element == ELEMENT_R4 || argument->element == ELEMENT_R8) {
        emit(il, OP_CONV_R8, 0);
        call_ending_in(snippets, il, (uintptr_t)probe_slow_real, ELEMENT_R8);
    } else {
        emit(il, OP_CONV_I8, 0);
        snippet_call(snippets, il, probe_slow_integer);
    }
    emit(il, OP_POP, 0);
}

void snippet_transition(const struct snippets *snippets, struct buffer *il,
                        uint64_t (*function)(struct probe *))
{
    static const uint8_t unmanaged[] = {SIGNATURE_CDECL, 1, ELEMENT_I8, ELEMENT_I8};
    snippet_probe(snippets, il);
    call_with(snippets, il, (uintptr_t)function, (struct span){unmanaged, sizeof unmanaged});
}

void snippet_transition_with(const struct snippets *snippets, struct buffer *il,
                             uint64_t (*function)(struct probe *, uint64_t), uint32_t local)
{
    static const uint8_t unmanaged[] = {SIGNATURE_CDECL, 2, ELEMENT_I8, ELEMENT_I8, ELEMENT_I8};
    snippet_probe(snippets, il);
    emit(il, OP_LDLOC, local);
    call_with(snippets, il, (uintptr_t)function, (struct span){unmanaged, sizeof unmanaged});
}

void snippet_slow_call(const struct snippets *snippets, struct buffer *il, bool threw)
{
    snippet_probe(snippets, il);
    emit(il, OP_LDLOC, snippets->time_local);
    emit(il, OP_LDC_I8, threw);
    snippet_call(snippets, il, probe_slow_begin);
    emit(il, OP_POP, 0);
    for (size_t i = 0; i < snippets->argument_count; i++)
        pass_argument(snippets, il, &snippets->arguments[i]);
    snippet_transition(snippets, il, probe_slow_end);
    emit(il, OP_POP, 0);
}

void snippet_after_end(const struct snippets *snippets, struct buffer *il, bool threw)
{
    if (!snippets->keeps_slow_calls) {
        emit(il, OP_POP, 0);
        return;
    }
    struct buffer slow = {0};
    snippet_slow_call(snippets, &slow, threw);
    emit(il, OP_DUP, 0);
    emit(il, OP_STLOC, snippets->time_local);
    emit(il, OP_BRFALSE, (int64_t)slow.size);
    buffer_append_span(il, buffer_span(&slow));
    il->failed |= slow.failed;
    buffer_free(&slow);
}
