#include "agent/jit/compilations.h"

#include "agent/core/profiler.h"
#include "agent/core/session_state.h"
#include "agent/jit/active_jit.h"
#include "agent/jit/active_jits.h"
#include "agent/jit/creations.h"
#include "agent/jit/early_check.h"
#include "agent/jit/emitted_types.h"
#include "agent/jit/hindrances.h"
#include "agent/jit/lifetimes.h"
#include "agent/jit/native_targets.h"
#include "agent/journal/journal.h"
#include "agent/runtime/code.h"
#include "agent/runtime/collections.h"
#include "agent/runtime/instantiations.h"
#include "agent/runtime/naming.h"
#include "agent/stacks/dynamic_frames.h"
#include "agent/stacks/stacks.h"
#include "clr/internals.h"

#include <errno.h>

static void (*description_observer)(struct active_jit *jit);

void compilations_observe(struct compilation_observer observer)
{
    description_observer = observer.described;
    active_jits_observe_failures(observer.failed);
}

static void set_il_size(struct active_jit *jit, size_t size)
{
    jit->row.il_bytes = size;
    jit->row.flags &= ~(uint64_t)COMPILED_IL_UNKNOWN;
}

static void describe_module(struct active_jit *jit, const struct module *module)
{
    jit->image = definition_retain(module->image);
    jit->module = module->runtime_id;
    jit->module_serial = module->id;
    if (jit->row.kind != KIND_METHOD)
        return;
    uint32_t token = (uint32_t)jit->row.token;
    struct method_body body;
    if (module_method_body(module, token, &body))
        set_il_size(jit, body.code.size);
    jit->creator = emitted_type_creator(module, token);
    if (!jit->creator)
        jit->creator = module_creator(module, jit->session);
    jit->is_generated = !(module->flags & IMAGE_ON_DISK);
    // Only the agent asks for new versions, unless it is another profiler's guest.
    if (jit->version && !profiler_is_notification_only())
        jit->row.origin = ORIGIN_AGENT;
}

// The hooks run just before the Started callback, so what they left on this thread belongs to this
// method if the IL has the same size. Otherwise this may be a new attempt after a failure.
static struct dynamic_info *take_dynamic_info(struct thread *thread, const struct active_jit *jit)
{
    struct dynamic_info **next = dynamic_info_next(thread);
    struct dynamic_info *info = *next;
    if (!info || info->il_size != jit->row.il_bytes)
        return dynamic_info_take(jit->function);
    *next = NULL;
    creation_take(jit->name_hash, info);
    return info;
}

static void describe_dynamic(struct thread *thread, struct active_jit *jit, struct span il,
                             const struct native_frame *callback)
{
    set_il_size(jit, il.size);
    lifetime_expect(jit->function);
    // The IL is copied now, because by the time that a failure is noticed, the runtime may have
    // freed it.
    buffer_append_span(&jit->il, il);
    jit->jit_stack = stack_capture(thread, callback, FROM_CALLBACK);
    jit->dynamic_info = take_dynamic_info(thread, jit);
    if (jit->dynamic_info) {
        // Only a DynamicMethod passes through the hooks, whatever it is called.
        jit->row.kind = KIND_DYNAMIC;
        jit->creator = jit->dynamic_info->creator;
    }
    // No hook sees a stub being made. Nor does one see a method that was made before the attach, or
    // by a frame that was already running then, with its own inlined copy of the constructor.
    if (!jit->creator) {
        jit->creator = jit->jit_stack;
        jit->row.flags |= COMPILED_CREATOR_IS_FIRST_USE;
    }
    if (jit->row.kind == KIND_STUB &&
        span_is(buffer_span(&jit->name), CLR_IL_STUB_PREFIX "PInvoke"))
        native_target_from_stub(jit->module, jit->jit_stack);
}

static struct active_jit *describe(const struct thread *thread, function_id function,
                                   rejit_id version)
{
    struct active_jit *jit = active_jit_new(thread, function, version);
    if (!jit || !jit->session)
        return jit;
    struct function_facts facts = name_function(function, &jit->name, &jit->signature);
    jit->row.flags |= COMPILED_IL_UNKNOWN;
    jit->row.token = facts.token;
    if (facts.is_dynamic) {
        jit->row.kind = span_starts_with(buffer_span(&jit->name), CLR_IL_STUB_PREFIX)
                            ? KIND_STUB
                            : KIND_DYNAMIC;
        jit->name_hash = creation_name_hash(buffer_span(&jit->name));
        buffer_truncate(&jit->name, recordable_name(buffer_span(&jit->name)).size);
    }
    jit->is_generated = facts.is_dynamic;
    jit->has_signature = facts.has_signature;
    jit->method_signature = facts.signature;
    if (facts.module)
        describe_module(jit, facts.module);
    if (facts.is_generic)
        instantiation_describe(function, facts.type, &jit->instantiation);
    // A DynamicMethod is freed on its own, before any module that hosts it.
    if (facts.collectible && jit->row.kind != KIND_DYNAMIC) {
        jit->collectible_module = facts.collectible->runtime_id;
        jit->row.collectible_module = facts.collectible->id;
    }
    return jit;
}

static void start(function_id function, rejit_id version, const struct span *dynamic_il,
                  const struct native_frame *callback)
{
    struct thread *thread = thread_current();
    if (!thread)
        return;
    active_jits_fail_abandoned(thread, callback);
    active_jits_fail_same_depth(thread, callback);

    struct active_jit *jit = describe(thread, function, version);
    if (!jit)
        return;
    if (dynamic_il && jit->session)
        describe_dynamic(thread, jit, *dynamic_il, callback);
    else if (jit->is_generated && !thread->compiles_in_background)
        jit->jit_stack = stack_capture(thread, callback, FROM_CALLBACK);
    if (jit->session)
        description_observer(jit);
    active_jits_push(thread, jit, callback);
    early_check_begin(jit);
}

void compilation_started(function_id function, rejit_id version,
                         const struct native_frame *callback)
{
    start(function, version, NULL, callback);
}

void dynamic_compilation_started(function_id function, struct span il,
                                 const struct native_frame *callback)
{
    start(function, 0, &il, callback);
}

static uint64_t find_held_module(const struct dynamic_info *info)
{
    const struct resolution *resolutions = (const struct resolution *)info->resolutions.data;
    uint64_t module = 0;
    for (size_t i = 0; !module && i < info->resolutions.size / sizeof *resolutions; i++) {
        class_id type = resolutions[i].type;
        if (!type && resolutions[i].method)
            (void)clr_get_function_info(profiler_info(), resolutions[i].method, &type, NULL, NULL);
        module = type ? type_collectible_module(type) : 0;
    }
    return module;
}

static void finish_with_code(struct active_jit *jit)
{
    jit->row.epoch = collections_epoch();
    jit->row.creator = definition_id(jit->creator);
    if (jit->collectible_module)
        module_add_code(jit->collectible_module, &jit->row);
    else if (jit->row.kind != KIND_METHOD)
        lifetime_begin(jit->function, &jit->row);
    if (jit->dynamic_info && modules_have_collectible())
        jit->row.held_module = find_held_module(jit->dynamic_info);
    if (jit->row.kind == KIND_DYNAMIC) {
        collections_note_untested();
        dynamic_frames_note_inlinees(jit->function, (const struct method_ref *)jit->inlinees.data,
                                     jit->inlinees.size / sizeof(struct method_ref));
    }
    active_jit_finish(jit, STATUS_OK);
}

// Records a compilation whose start was not seen: it began before the session did, or there was no
// memory to follow it.
static void finish_unseen(const struct thread *thread, function_id function, rejit_id version)
{
    struct active_jit *jit = thread ? describe(thread, function, version) : NULL;
    if (!jit) {
        journal_lose(RECORD_COMPILATION, ENOMEM);
        return;
    }
    if (jit->session)
        description_observer(jit);
    jit->row.flags |= COMPILED_UNTIMED;
    if (profiler_is_attached())
        jit->row.origin = ORIGIN_EARLIER;
    if (jit->session)
        code_claim(function, version, lifetimes_await_earlier(), &jit->row);
    // Without code of its own, it has already been listed among the earlier methods.
    if (!jit->row.address)
        jit->session = 0;
    finish_with_code(jit);
}

void compilation_finished(function_id function, rejit_id version, hresult status)
{
    uint64_t now = session_now();
    struct thread *thread = thread_current();
    struct active_jit *jit = active_jits_innermost(thread);
    while (jit && jit->function != function)
        jit = jit->outer;
    while (jit && active_jits_innermost(thread) != jit)
        active_jit_finish(active_jits_pop(thread, now), STATUS_FAILED);

    if (jit && active_jit_is_recorded(jit) && status >= 0) {
        // The code is claimed while the compilation is still active, so that a listing of earlier
        // methods leaves it alone.
        struct record_compilation row = jit->row;
        code_claim(function, version, lifetimes_await_earlier(), &row);
        active_jits_pop(thread, now);
        jit->row.flags = row.flags;
        jit->row.address = row.address;
        jit->row.code_bytes = row.code_bytes;
        if (row.reason && row.flags & COMPILED_AGAIN)
            jit->row.reason = WHY_TIER_UP;
        jit->row.hindrance = hindrance_of(jit);
        finish_with_code(jit);
        return;
    }
    bool is_unseen = !jit || !active_jit_is_recorded(jit);
    if (jit)
        active_jit_finish(active_jits_pop(thread, now), STATUS_FAILED);
    if (is_unseen && status >= 0 && session_is_open())
        finish_unseen(thread, function, version);
}

void compilation_record_earlier(struct clr_function function, uintptr_t address, bool is_later_tier)
{
    struct active_jit *jit = describe(&(struct thread){0}, function.id, function.version);
    if (!jit) {
        journal_lose(RECORD_COMPILATION, ENOMEM);
        return;
    }
    if (jit->session)
        description_observer(jit);
    jit->creator = NULL;
    jit->row.origin = ORIGIN_EARLIER;
    jit->row.flags |= COMPILED_UNTIMED | (is_later_tier ? COMPILED_AGAIN : 0U);
    jit->row.start_ns = 0;
    jit->row.address = address;
    jit->row.code_bytes = code_size_at(address);
    finish_with_code(jit);
}

void compilation_record_earlier_dynamic(const struct earlier_method *method,
                                        const struct record *body)
{
    struct definition *image = module_retain_image((module_id)method->module);
    struct record record = {
        .type = RECORD_COMPILATION,
        .compilation =
            {
                .id = compilation_new_id(),
                .kind =
                    span_starts_with(method->name, CLR_IL_STUB_PREFIX) ? KIND_STUB : KIND_DYNAMIC,
                .origin = ORIGIN_EARLIER,
                .flags = COMPILED_UNTIMED | (body ? 0U : COMPILED_IL_UNKNOWN),
                .il_bytes = body ? body->body.il.size : 0,
                .body = body ? body->body.hash : 0,
                .image = definition_id(image),
                .address = method->address,
                .code_bytes = (uint32_t)method->code_bytes,
                .name = recordable_name(method->name),
                .signature = method->signature,
            },
    };
    lifetime_begin_earlier((function_id)method->function, &record,
                           &(struct journal_needs){.definitions = {image}, .body = body});
    definition_release(image);
}

static void note_inlinee(struct active_jit *caller, module_id id, uint32_t token)
{
    const struct method_ref *known = (const struct method_ref *)caller->inlinees.data;
    for (size_t i = 0; i < caller->inlinees.size / sizeof *known; i++)
        if (known[i].module == id && known[i].token == token)
            return;
    buffer_append(&caller->inlinees, &(struct method_ref){id, token}, sizeof *known);
}

bool compilation_offer_inlinee(function_id callee, struct inlining_offer *offer)
{
    struct method_ref *method = &offer->callee;
    struct active_jit *caller = active_jits_innermost(thread_if_known());
    if (clr_get_function_info(profiler_info(), callee, NULL, &method->module, &method->token) !=
        S_OK) {
        if (caller)
            caller->has_unknown_inlinee = true;
        return false;
    }
    if (caller && (caller->is_generated || session_has(FEATURE_ALL_CODE)))
        note_inlinee(caller, method->module, method->token);
    offer->caller_is_generated =
        caller && (caller->row.kind == KIND_DYNAMIC || caller->collectible_module);
    return true;
}

static void init(void)
{
    dynamic_info_init();
    active_jits_init();
}

static void prepare(void)
{
    code_forget_claims();
    lifetimes_reset(profiler_is_attached());
}

static void tick(void)
{
    active_jits_write_unfinished(TICK_NS);
}

static void finish(void)
{
    active_jits_write_unfinished(0);
}

static void forget(void)
{
    lifetimes_reset(false);
    code_forget_claims();
    creations_forget();
    emitted_types_forget();
}

static void dynamic_method_freed(function_id function)
{
    active_jits_forget(function);
    dynamic_info_free(dynamic_info_take(function));
    dynamic_frames_forget(function);
    if (lifetime_end(function) || !profiler_is_attached() || !session_is_open() ||
        !collections_epoch())
        return;
    struct record_earlier_free freed = {session_now(), name_kin_of_freed(function)};
    if (freed.kin)
        journal_write(&(struct record){.type = RECORD_EARLIER_FREE, .earlier_free = freed}, NULL);
}

const struct feature compilations_feature = {
    // An idle agent keeps hooked methods from being inlined, which costs a warm program nothing.
    .events_always = {MONITOR_JIT_COMPILATION | ENABLE_STACK_SNAPSHOT,
                      HIGH_MONITOR_DYNAMIC_FUNCTION_UNLOADS},
    // Nothing but an exception tells that the JIT rejected a method.
    .events_while_recording.low = MONITOR_EXCEPTIONS,
    .init = init,
    .prepare = prepare,
    .tick = tick,
    .finish = finish,
    .forget = forget,
    .module_unloading = emitted_types_forget_module,
    .dynamic_method_freed = dynamic_method_freed,
    // The first must be quick, so a failure that it finds is described by the second.
    .exception_thrown = active_jits_note_abandoned,
    .exception_searching = active_jits_fail_abandoned,
};
