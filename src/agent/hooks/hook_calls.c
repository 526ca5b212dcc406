#include "agent/hooks/hook_calls.h"

#include "agent/core/degradation.h"
#include "agent/core/session_state.h"
#include "agent/jit/active_jit.h"
#include "agent/jit/active_jits.h"
#include "agent/jit/creations.h"
#include "agent/jit/early_check.h"
#include "agent/jit/loaded_bytes.h"
#include "agent/jit/module_loads.h"
#include "agent/jit/native_targets.h"
#include "agent/jit/type_times.h"
#include "agent/runtime/collections.h"
#include "agent/runtime/no_gc_region.h"
#include "agent/runtime/objects.h"
#include "agent/stacks/stacks.h"
#include "cil/body.h"

// In UTF-16 units. Longer text is cut and ends in "...".
enum {
    LONGEST_NAME = 128,
    LONGEST_PATTERN = 1024,
    LONGEST_LITERAL = 16 * 1024
};

// What one hook leaves for the next on the same thread.
struct hook_state {
    uint64_t name_hash; // this and the next two are of the dynamic method that is being constructed
    struct definition *stack;
    bool is_regex;
    module_id module;      // to which a type has just been added
    struct buffer pattern; // of the regex that is being compiled just now
};

static void thread_ended(UNUSED struct thread *thread, void *state)
{
    buffer_free(&((struct hook_state *)state)->pattern);
}

static struct thread_part part = {.size = sizeof(struct hook_state), .end = thread_ended};

static struct hook_state *state_of(const struct thread *thread)
{
    return thread_part_of(thread, &part);
}

void hook_calls_init(void)
{
    thread_part_add(&part);
}

void hook_calls_forget_pattern(const struct thread *thread)
{
    buffer_clear(&state_of(thread)->pattern);
}

int on_method_name(intptr_t value)
{
    struct thread *thread = thread_current();
    if (!thread)
        return 0;
    uint8_t storage[LONGEST_NAME * 3 + 4];
    struct buffer name = buffer_in(storage, sizeof storage);
    object_append_string(&name, object_at(value), LONGEST_NAME);
    // The runtime's copy of the name ends at the first zero.
    struct span text = span_of(buffer_text(&name));
    state_of(thread)->name_hash = creation_name_hash(text);
    // While a regex is being compiled, the thread may make other methods too, as for reflection.
    state_of(thread)->is_regex = span_starts_with(text, "Regex");
    buffer_free(&name);
    return 0;
}

static struct span new_method_pattern(const struct thread *thread)
{
    return state_of(thread)->is_regex ? buffer_span(&state_of(thread)->pattern) : (struct span){0};
}

int on_method_created(UNUSED intptr_t value)
{
    struct thread *thread = thread_if_known();
    if (!thread) {
        creations_note_unseen();
        return 1;
    }
    state_of(thread)->stack = stack_capture(thread, CURRENT_NATIVE_FRAME(), FROM_HOOK);
    return !creation_add_by_name(state_of(thread)->name_hash, state_of(thread)->stack,
                                 new_method_pattern(thread));
}

int on_method_hashed(intptr_t value)
{
    struct thread *thread = thread_if_known();
    if (thread)
        creation_add((uint32_t)value, state_of(thread)->name_hash, state_of(thread)->stack,
                     new_method_pattern(thread));
    return 0;
}

int on_type_begun(UNUSED intptr_t value)
{
    const struct thread *thread = thread_current();
    if (thread)
        type_times_begin(thread);
    return 0;
}

int on_type_module(intptr_t value)
{
    struct thread *thread = thread_current();
    if (thread)
        state_of(thread)->module = (module_id)value;
    return 0;
}

int on_type_defined(intptr_t value)
{
    const struct thread *thread = thread_if_known();
    if (!thread || !session_is_open())
        return 0;
    struct definition *stack = stack_capture(thread, CURRENT_NATIVE_FRAME(), FROM_HOOK);
    type_times_define(thread, (uint32_t)value,
                      module_type_defined(state_of(thread)->module, (uint32_t)value, stack));
    return 0;
}

int on_type_created(intptr_t value)
{
    const struct thread *thread = thread_if_known();
    if (thread && session_is_open())
        type_times_create(thread, (uint32_t)value);
    return 0;
}

int on_regex_pattern(intptr_t value)
{
    struct thread *thread = thread_current();
    if (thread && !session_has(FEATURE_NO_STRINGS)) {
        buffer_clear(&state_of(thread)->pattern);
        object_append_string(&state_of(thread)->pattern, object_at(value), LONGEST_PATTERN);
    }
    return 0;
}

int on_regex_done(UNUSED intptr_t value)
{
    struct thread *thread = thread_if_known();
    if (thread)
        hook_calls_forget_pattern(thread);
    return 0;
}

int on_region_opening(UNUSED intptr_t value)
{
    no_gc_region_opening();
    return 0;
}

int on_region_opened(UNUSED intptr_t value)
{
    no_gc_region_opened();
    return 0;
}

int on_multicore_jit(UNUSED intptr_t value)
{
    degradation_note(DEGRADATION_MULTICORE_JIT);
    return 0;
}

int on_finalizers_done(intptr_t value)
{
    (void)value;
    collections_finalized();
    return 0;
}

int on_context_name(intptr_t value)
{
    struct thread *thread = thread_current();
    if (thread) {
        buffer_clear(&module_load_context(thread)->name);
        object_append_string(&module_load_context(thread)->name, object_at(value), LONGEST_NAME);
    }
    return 0;
}

int on_context_id(intptr_t value)
{
    struct thread *thread = thread_if_known();
    if (thread)
        module_load_context(thread)->id = (uint64_t)value + 1;
    return 0;
}

int on_context_unloading(intptr_t value)
{
    module_context_unloading((uint64_t)value + 1);
    return 0;
}

int on_assembly_bytes(intptr_t value)
{
    struct thread *thread = thread_current();
    if (thread)
        loaded_bytes_note(thread, (uintptr_t)value);
    return 0;
}

int on_function_pointer(intptr_t value)
{
    if (!value || !session_is_open())
        return 0;
    const struct thread *thread = thread_current();
    native_target_from_pointer(
        (uintptr_t)value, thread ? stack_capture(thread, CURRENT_NATIVE_FRAME(), FROM_HOOK) : NULL);
    return 0;
}

int on_method_read(intptr_t value)
{
    struct thread *thread = thread_current();
    if (!thread)
        return 0;
    struct dynamic_info **next = dynamic_info_next(thread);
    dynamic_info_free(*next);
    *next = dynamic_info_new();
    if (*next)
        (*next)->object_hash = (uint32_t)value;
    return 0;
}

static struct dynamic_info *info_being_read(void)
{
    const struct thread *thread = thread_if_known();
    return thread ? *dynamic_info_next(thread) : NULL;
}

int on_code(intptr_t value)
{
    struct dynamic_info *info = info_being_read();
    if (info)
        info->il_size = object_length(object_at(value));
    return 0;
}

int on_max_stack(intptr_t value)
{
    struct dynamic_info *info = info_being_read();
    if (info)
        info->max_stack = (uint32_t)value;
    return 0;
}

int on_locals(intptr_t value)
{
    struct dynamic_info *info = info_being_read();
    if (info)
        buffer_append_span(&info->locals, object_bytes(object_at(value)));
    return 0;
}

int on_raw_clauses(intptr_t value)
{
    struct dynamic_info *info = info_being_read();
    if (info)
        (void)method_body_clauses(object_bytes(object_at(value)), &info->clauses);
    return 0;
}

static struct dynamic_info *info_being_compiled(void)
{
    const struct active_jit *jit = active_jits_innermost(thread_if_known());
    return jit ? jit->dynamic_info : NULL;
}

int on_token(intptr_t value)
{
    struct dynamic_info *info = info_being_compiled();
    if (info) {
        info->token_in_question = (uint32_t)value;
        (void)dynamic_info_resolution(info, info->token_in_question);
    }
    return 0;
}

static struct resolution *resolution_in_question(void)
{
    struct dynamic_info *info = info_being_compiled();
    return info ? dynamic_info_resolution(info, info->token_in_question) : NULL;
}

int on_type(intptr_t value)
{
    struct resolution *resolution = resolution_in_question();
    if (resolution)
        resolution->type = (class_id)value;
    return 0;
}

int on_method(intptr_t value)
{
    struct resolution *resolution = resolution_in_question();
    if (resolution)
        resolution->method = (function_id)value;
    return 0;
}

int on_field(intptr_t value)
{
    struct resolution *resolution = resolution_in_question();
    if (!resolution)
        return 0;
    resolution->field = (uintptr_t)value;
    if (!resolution->is_answered) {
        resolution->is_answered = true;
        early_check_after_token(active_jits_innermost(thread_if_known()));
    }
    return 0;
}

static void keep_data(const uint8_t *object, bool is_string)
{
    struct dynamic_info *info = info_being_compiled();
    struct resolution *resolution = resolution_in_question();
    if (!info || !resolution || !object || resolution->is_string || resolution->is_signature)
        return;
    resolution->is_string = is_string;
    resolution->is_signature = !is_string;
    resolution->data_offset = info->data.size;
    if (is_string)
        object_append_string(&info->data, object, LONGEST_LITERAL);
    else
        buffer_append_span(&info->data, object_bytes(object));
    resolution->data_size = info->data.size - resolution->data_offset;
}

int on_string(intptr_t value)
{
    keep_data(object_at(value), true);
    return 0;
}

int on_signature(intptr_t value)
{
    keep_data(object_at(value), false);
    return 0;
}

// The JIT may ask for the clauses more than once, and no two are the same.
int on_clause(intptr_t value)
{
    struct dynamic_info *info = info_being_compiled();
    if (!info)
        return 0;
    for (size_t at = 0; at < info->clauses.size; at += sizeof(struct il_clause))
        if (memcmp(info->clauses.data + at, object_at(value), sizeof(struct il_clause)) == 0)
            return 0;
    buffer_append(&info->clauses, object_at(value), sizeof(struct il_clause));
    return 0;
}
