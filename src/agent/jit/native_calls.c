#include "agent/jit/native_calls.h"

#include "agent/core/once.h"
#include "agent/core/profiler.h"
#include "agent/core/session_state.h"
#include "agent/jit/active_jits.h"
#include "agent/jit/native_imports.h"
#include "agent/jit/native_targets.h"
#include "agent/stacks/stacks.h"
#include "base/hash.h"
#include "cil/decode.h"
#include "metadata/names.h"
#include "record/frames.h"

#include <stdlib.h>

// A compilation that is about to end.
struct search {
    const struct active_jit *jit;
    const struct thread *thread;
    const struct native_frame *callback;
    struct buffer imports;
};

// A place in the IL of a method that is not on the stack yet.
struct place {
    const struct module *module;
    uint32_t method, il_offset;
};

static struct definition *define_function(struct place place)
{
    struct buffer name = {0};
    if (place.module->has_metadata)
        (void)name_method(&(struct naming){.scope = &place.module->metadata.scope}, place.method,
                          &name, NULL);
    struct definition *image = place.module->image;
    struct record record = {
        .type = RECORD_FUNCTION,
        .function = {.image = definition_id(image),
                     .token = place.method,
                     .name = buffer_span(&name)},
    };
    struct definition *function = name.failed ? NULL : definition_intern(&record, &image, 1);
    buffer_free(&name);
    return function;
}

// The stack with one more frame on top, or the stack as it is if that cannot be made.
static struct definition *push_frame(struct definition *stack, struct place place)
{
    struct record record = {.type = RECORD_STACK};
    struct span encoded = stack ? stack->encoded : (struct span){0};
    size_t count = stack ? stack->need_count : 0;
    if (count >= STACK_MOST_FRAMES || (stack && !record_take(&encoded, &record)))
        return stack;
    struct definition *function = define_function(place);
    struct definition **needs = function ? calloc(count + 1, sizeof(void *)) : NULL;
    if (!needs)
        return stack;
    needs[0] = function;
    for (size_t i = 0; i < count; i++)
        needs[i + 1] = stack->needs[i];
    struct buffer frames = {0};
    stack_frame_append(
        &frames, (struct stack_frame){.function = function->id, .il_offset = place.il_offset});
    buffer_append_span(&frames, record.stack.frames);
    record.stack.frames = buffer_span(&frames);
    struct definition *pushed = frames.failed ? NULL : definition_intern(&record, needs, count + 1);
    buffer_free(&frames);
    free((void *)needs);
    return pushed ? pushed : stack;
}

// Generated code answers to its creator. Any other call gets the stack that it will have as it
// runs.
static void write_call(const struct search *search, struct place call)
{
    static struct once written = ONCE_INITIALIZER;
    const struct active_jit *jit = search->jit;
    struct span imports = buffer_span(&search->imports);
    if (jit->is_generated) {
        native_targets_from_imports(imports, jit->creator);
        return;
    }
    uint64_t caller = hash_pair(definition_id(call.module->image), call.method);
    if (!once_is_first(&written, hash_key(imports, caller)))
        return;
    struct definition *stack = stack_capture(search->thread, search->callback, FROM_CALLBACK);
    struct place compiled = {module_find(jit->module), (uint32_t)jit->row.token, IL_OFFSET_UNKNOWN};
    if (compiled.module && (compiled.module != call.module || compiled.method != call.method))
        stack = push_frame(stack, compiled);
    native_targets_from_imports(imports, push_frame(stack, call));
}

// CoreLib is left out. It is inlined everywhere, and calls only the runtime's own native code.
static const struct module *module_worth_reading(module_id id)
{
    const struct module *module = module_find(id);
    return module && module != modules_core_library() && native_imports_are_possible(module)
               ? module
               : NULL;
}

static void read_method(struct search *search, module_id id, uint32_t method)
{
    const struct module *module = module_worth_reading(id);
    struct method_body body;
    if (!module || !token_row(method) || !module_method_body(module, method, &body))
        return;
    struct reader il = reader_of(body.code);
    for (struct instruction at; instruction_next(&il, &at);) {
        if (at.opcode->operand != OPERAND_METHOD && at.opcode->operand != OPERAND_MEMBER)
            continue;
        buffer_clear(&search->imports);
        if (native_imports_of(module, (uint32_t)at.operand, &search->imports) &&
            search->imports.size)
            write_call(search, (struct place){module, method, at.offset});
    }
}

static void read_dynamic_method(struct search *search, const struct dynamic_info *info)
{
    const struct resolution *resolutions = (const struct resolution *)info->resolutions.data;
    for (size_t i = 0; i < info->resolutions.size / sizeof *resolutions; i++) {
        module_id id = 0;
        uint32_t token = 0;
        if (!resolutions[i].method || clr_get_function_info(profiler_info(), resolutions[i].method,
                                                            NULL, &id, &token) != S_OK)
            continue;
        const struct module *module = module_worth_reading(id);
        if (module)
            (void)native_imports_of(module, token, &search->imports);
    }
    native_targets_from_imports(buffer_span(&search->imports), search->jit->creator);
}

static void read_thunk(struct search *search)
{
    const struct module *module = module_find(search->jit->module);
    if (module && native_imports_of(module, (uint32_t)search->jit->row.token, &search->imports) &&
        search->imports.size)
        native_targets_from_first_call(
            buffer_span(&search->imports),
            stack_capture(search->thread, search->callback, FROM_CALLBACK));
}

void native_calls_offered(struct method_ref inlinee)
{
    const struct thread *thread = thread_if_known();
    struct active_jit *jit = active_jits_innermost(thread);
    if (!jit || !active_jit_is_recorded(jit) || thread->compiles_in_background ||
        !module_worth_reading(inlinee.module))
        return;
    const struct method_ref *known = (const struct method_ref *)jit->inlinees.data;
    for (size_t i = 0; i < jit->inlinees.size / sizeof *known; i++)
        if (known[i].module == inlinee.module && known[i].token == inlinee.token)
            return;
    buffer_append(&jit->inlinees, &(struct method_ref){inlinee.module, inlinee.token},
                  sizeof *known);
}

void native_calls_compiled(function_id function, const struct native_frame *callback)
{
    const struct thread *thread = thread_if_known();
    const struct active_jit *jit = active_jits_innermost(thread);
    // Compilations inside this one may have failed, and not been noticed yet.
    while (jit && jit->function != function)
        jit = jit->outer;
    // What compiles in the background has run before, so its calls were read then.
    if (!jit || !active_jit_is_recorded(jit) || thread->compiles_in_background)
        return;
    struct search search = {jit, thread, callback, {0}};
    if (jit->row.flags & COMPILED_THUNK)
        read_thunk(&search);
    else if (jit->row.kind == KIND_METHOD)
        read_method(&search, jit->module, (uint32_t)jit->row.token);
    else if (jit->dynamic_info)
        read_dynamic_method(&search, jit->dynamic_info);
    const struct method_ref *inlinees = (const struct method_ref *)jit->inlinees.data;
    for (size_t i = 0; i < jit->inlinees.size / sizeof *inlinees; i++)
        read_method(&search, inlinees[i].module, inlinees[i].token);
    buffer_free(&search.imports);
}

// An audit is about the code that came from no file, so every P/Invoke that such code declares is
// listed. Many are called only through reflection or a delegate, which leaves no other trace.
static void write_declared(const struct module *module, struct buffer *imports)
{
    if (imports->size)
        native_targets_from_imports(buffer_span(imports), module_creator(module, session_number()));
    buffer_free(imports);
}

void native_calls_type_loaded(class_id type)
{
    module_id id = 0;
    uint32_t token = 0, type_arguments = 0;
    if (!session_is_open() || clr_get_class_id_info2(profiler_info(), type, &id, &token, NULL, 0,
                                                     &type_arguments, NULL) != S_OK)
        return;
    const struct module *module = type_arguments ? NULL : module_find(id);
    if (!module || !(module->flags & IMAGE_EMITTED))
        return;
    struct buffer imports = {0};
    native_imports_of_emitted_type(module, token, &imports);
    write_declared(module, &imports);
}

static void module_loaded(const struct module *module)
{
    if (!session_is_open() || module == modules_core_library())
        return;
    struct buffer imports = {0};
    if (module->flags & IMAGE_ON_DISK)
        native_imports_publish(module);
    else
        native_imports_of_image(module, &imports);
    write_declared(module, &imports);
}

const struct feature native_calls_feature = {
    .events_while_recording.low = MONITOR_CLASS_LOADS,
    .module_loaded = module_loaded,
};
