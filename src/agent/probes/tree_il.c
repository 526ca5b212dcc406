// Outside a tree the local stays 0, so that all but the first piece is one branch.
#include "agent/probes/tree_il.h"

#include "agent/calls/suspended_calls.h"
#include "agent/probes/probe_depth.h"
#include "cil/emit.h"
#include "cil/opcodes.h"

// A call's address leaves the lowest bits and the highest byte of the local free, for these.
enum {
    STACK_HAS_GROWN = 1 << 0,
    IS_IN_HANDOVER = 1 << 1,
    MUST_AWAIT = 1 << 2, // in place of a call, the local has a task above its marks
    MARK_BITS = 3,
    PLACE_SHIFT = 56, // of a handover
    STATE_NOT_STARTED = -1
};

static struct tree_call *call_in(uint64_t local)
{
    uint64_t address = local & ((UINT64_C(1) << PLACE_SHIFT) - (1U << MARK_BITS));
    return (struct tree_call *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
}

__attribute__((noinline)) static uint64_t enter(struct probe *probe, uint64_t checks_depth,
                                                uint64_t has_end)
{
    struct thread *thread = thread_current();
    if (!thread)
        return 0;
    return (uintptr_t)call_tree_enter(thread, &probe->tree, has_end) |
           (checks_depth && depth_has_grown_on(thread) ? STACK_HAS_GROWN : 0U);
}

// Outside the root this is all that runs, with a look at the stack's depth now and then.
static uint64_t on_enter(struct probe *probe, uint64_t checks_depth, uint64_t has_end)
{
    bool is_callee = atomic_load_explicit(&probe->tree.role, memory_order_relaxed) != TREE_ROOT;
    return is_callee && call_tree_may_skip() ? 0 : enter(probe, checks_depth, has_end);
}

static uint64_t on_pause(UNUSED struct probe *probe, uint64_t local, UNUSED uint64_t second)
{
    struct thread *thread = thread_if_known();
    if (thread && call_in(local))
        call_tree_pause(thread, call_in(local));
    return local;
}

static uint64_t on_resume(UNUSED struct probe *probe, uint64_t local, UNUSED uint64_t second)
{
    struct thread *thread = thread_current();
    if (thread && call_in(local))
        call_tree_resume(thread, call_in(local));
    return local;
}

static uint64_t on_leave(struct probe *probe, uint64_t local, UNUSED uint64_t second)
{
    // The await threw.
    if (local & IS_IN_HANDOVER)
        suspended_calls_end_handover(&probe->tree, (uint8_t)(local >> PLACE_SHIFT));
    if (call_in(on_pause(probe, local, 0)))
        call_tree_end(call_in(local), true);
    return 0;
}

static uint64_t continue_with(struct probe *probe, struct tree_call *call)
{
    if (call)
        return on_resume(probe, (uintptr_t)call, 0);
    struct thread *thread = thread_if_known();
    return thread ? (uintptr_t)call_tree_hide(thread) : 0;
}

// `task` is 0 if none of the method's calls is suspended under a root.
static uint64_t on_move_next(struct probe *probe, uint64_t state, uint64_t task)
{
    if ((int64_t)state == STATE_NOT_STARTED)
        return on_enter(probe, false, true);
    bool may_come = false;
    struct tree_call *call = task ? suspended_calls_take(&probe->tree, task, &may_come) : NULL;
    return !call && may_come ? task << MARK_BITS | MUST_AWAIT : continue_with(probe, call);
}

static uint64_t on_must_await(struct probe *probe, uint64_t local)
{
    return continue_with(probe, suspended_calls_await(&probe->tree, local >> MARK_BITS));
}

static uint64_t on_suspending(struct probe *probe, uint64_t local, uint64_t task)
{
    struct tree_call *call = call_in(on_pause(probe, local, 0));
    if (task || !call_tree_counts(call)) {
        suspended_calls_put(&probe->tree, task, call);
        return 0;
    }
    return local | IS_IN_HANDOVER |
           (uint64_t)suspended_calls_begin_handover(&probe->tree) << PLACE_SHIFT;
}

static uint64_t on_suspended(struct probe *probe, uint64_t local, uint64_t task)
{
    suspended_calls_put(&probe->tree, task, call_in(local));
    suspended_calls_end_handover(&probe->tree, (uint8_t)(local >> PLACE_SHIFT));
    return 0;
}

static void emit_entry(const struct snippets *snippets, bool checks_depth, bool has_end,
                       struct buffer *il)
{
    snippet_probe(snippets, il);
    emit(il, OP_LDC_I8, checks_depth);
    emit(il, OP_LDC_I8, has_end);
    snippet_call(snippets, il, on_enter);
}

void tree_il_enter(const struct snippets *snippets, uint32_t local, bool checks_depth,
                   struct buffer *il)
{
    emit_entry(snippets, checks_depth, true, il);
    emit(il, OP_STLOC, local);
    if (!checks_depth)
        return;
    emit(il, OP_LDLOC, local);
    emit(il, OP_LDC_I8, STACK_HAS_GROWN);
    emit(il, OP_AND, 0);
}

void tree_il_count(const struct snippets *snippets, struct buffer *il)
{
    emit_entry(snippets, false, false, il);
    emit(il, OP_POP, 0);
}

// Takes the part over. It runs if the value on the stack is not 0.
static void emit_if(struct buffer *part, struct buffer *il)
{
    emit(il, OP_BRFALSE, (int64_t)part->size);
    buffer_append_span(il, buffer_span(part));
    il->failed |= part->failed;
    buffer_free(part);
}

static void emit_step(const struct snippets *snippets, uint32_t local, probe_call *function,
                      bool passes_task, struct buffer *il)
{
    struct buffer step = {0};
    snippet_probe(snippets, &step);
    emit(&step, OP_LDLOC, local);
    if (passes_task)
        snippet_task(snippets, &step);
    else
        emit(&step, OP_DUP, 0);
    snippet_call(snippets, &step, function);
    emit(&step, OP_STLOC, local);
    emit(il, OP_LDLOC, local);
    emit_if(&step, il);
}

void tree_il_leave(const struct snippets *snippets, uint32_t local, struct buffer *il)
{
    emit_step(snippets, local, on_leave, false, il);
}

void tree_il_enter_move_next(const struct snippets *snippets, uint32_t local, struct buffer *il,
                             struct buffer *rare)
{
    struct buffer hashing = {0};
    snippet_task(snippets, &hashing);
    emit(&hashing, OP_STLOC, local);
    emit(il, OP_LDC_I8, 0);
    emit(il, OP_STLOC, local);
    emit(il, OP_LDC_I8, (int64_t)(uintptr_t)&snippets->probe->tree.suspended);
    emit(il, OP_CONV_I, 0);
    emit(il, OP_LDIND_I4, 0);
    emit_if(&hashing, il);

    snippet_probe(snippets, il);
    snippet_state(snippets, il);
    emit(il, OP_LDLOC, local);
    snippet_call(snippets, il, on_move_next);
    emit(il, OP_DUP, 0);
    emit(il, OP_STLOC, local);
    emit(il, OP_LDC_I8, MUST_AWAIT);
    emit(il, OP_AND, 0);

    snippet_transition_with(snippets, rare, on_must_await, local);
    emit(rare, OP_STLOC, local);
}

void tree_il_around_suspension(const struct snippets *snippets, uint32_t local,
                               struct buffer *before, struct buffer *after)
{
    emit_step(snippets, local, on_suspending, true, before);
    emit_step(snippets, local, on_suspended, true, after);
}

void tree_il_around_await(const struct snippets *snippets, uint32_t local, struct buffer *before,
                          struct buffer *after)
{
    emit_step(snippets, local, on_pause, false, before);
    emit_step(snippets, local, on_resume, false, after);
}
