// The records about code: compilations, their bodies, frees, and calls to native code.
// Include "record/records.h", which has the conventions for all records.
#pragma once

#include "base/codec.h"

enum body_flag {
    // Only the IL is known, as for an IL stub, an unfinished compilation, or a dynamic method that
    // was compiled without the hooks. Without this flag, a token that is not listed is one that the
    // JIT never resolved.
    BODY_IL_ONLY = 1 << 0,
    BODY_RETURNS_VALUE = 1 << 1,
    BODY_SIGNATURE_KNOWN = 1 << 2, // BODY_RETURNS_VALUE and `arguments` are valid
    // The agent saw that neither the method nor anything inlined into it holds a string literal.
    BODY_CODE_HAS_NO_LITERALS = 1 << 3,
    BODY_LOCALS_ARE_MALFORMED = 1 << 4, // their signature lacks its mark or its count
};

// The contents of generated methods and of failed compilations. One segment may repeat a body.
// The lists are read with body_parts.h.
struct record_body {
    uint64_t hash; // of the IL with its tokens resolved, the signature, locals and clauses
    struct span il;
    uint64_t flags;
    uint64_t max_stack;
    uint64_t arguments;  // with `this`
    struct span locals;  // type names, each with its length in front
    struct span clauses; // fat clauses (ECMA-335 II.25.4.6), without the section's header
    struct span tokens;
    // The machine code of one compilation of this body, and its address.
    uint64_t code_address;
    struct span code;
    struct span call_targets;
    struct span descriptions; // of its types and members; see metadata/description.h
};

static inline void record_body_fields(struct codec *c, struct record_body *r)
{
    codec_number(c, &r->hash);
    codec_bytes(c, &r->il);
    codec_number(c, &r->flags);
    codec_number(c, &r->max_stack);
    codec_number(c, &r->arguments);
    codec_bytes(c, &r->locals);
    codec_bytes(c, &r->clauses);
    codec_bytes(c, &r->tokens);
    codec_number(c, &r->code_address);
    codec_bytes(c, &r->code);
    codec_bytes(c, &r->call_targets);
    codec_bytes(c, &r->descriptions);
}

enum compilation_kind {
    KIND_METHOD,
    KIND_DYNAMIC,
    KIND_STUB,
    KIND_COUNT
};

// An unfinished compilation is replaced by a later record with the same id, if one comes.
enum compilation_status {
    STATUS_OK,
    STATUS_FAILED,
    STATUS_UNFINISHED,
    STATUS_COUNT
};

// Who caused a compilation: the program, the program before the recording began, or the agent.
enum compilation_origin {
    ORIGIN_PROGRAM,
    ORIGIN_EARLIER,
    ORIGIN_AGENT,
    ORIGIN_COUNT
};

// The numbers are those of the runtime's MethodLoad event.
enum compilation_tier {
    TIER_UNKNOWN,
    TIER_MIN_OPTS,
    TIER_FULL_OPTS,
    TIER_0,
    TIER_1,
    TIER_1_OSR,
    TIER_0_INSTRUMENTED,
    TIER_1_INSTRUMENTED,
    TIER_COUNT
};

enum compilation_flag {
    COMPILED_IN_BACKGROUND = 1 << 0, // no application thread waited for it
    COMPILED_IN_VAIN = 1 << 1,       // it lost a race, and the runtime discarded its code
    COMPILED_UNTIMED = 1 << 2,       // its start was not seen, so its times are unknown
    COMPILED_IL_UNKNOWN = 1 << 3,    // `il_bytes` is unknown
    COMPILED_AGAIN = 1 << 4,         // a later tier of a method that already had code
    // No hook saw the method being made, so `creator` is only `jit_stack`.
    COMPILED_CREATOR_IS_FIRST_USE = 1 << 5,
    // The runtime wrote its IL, which only passes a call on: to native code, or to another variant
    // of an async method.
    COMPILED_THUNK = 1 << 6,
    // A second compilation of a task-returning method's IL, for runtime-async callers.
    COMPILED_ASYNC_COPY = 1 << 7,
};

// Why the runtime had no code for an ordinary method, and called the JIT.
enum compilation_reason {
    WHY_UNKNOWN,
    WHY_NOT_READY_TO_RUN, // its assembly was not precompiled
    WHY_READY_TO_RUN_OFF, // it was, but the runtime does not use that code
    WHY_GENERIC,          // no precompiled assembly has this instantiation
    WHY_NO_ENTRY,         // the precompiler left it out
    WHY_AGGRESSIVE_OPTIMIZATION,
    WHY_REJECTED, // it has precompiled code, which does not hold in this process
    WHY_TIER_UP,
    WHY_COUNT
};

// What kept the JIT from optimising a method, or from optimising it with a profile.
enum hindrance {
    HINDRANCE_NONE,
    HINDRANCE_TOO_LARGE,
    // With the next three, and the attribute, a method bypasses tiering.
    HINDRANCE_STACKALLOC,
    HINDRANCE_LOOP_IN_HANDLER,
    HINDRANCE_TAIL_CALL,
    HINDRANCE_ATTRIBUTE,
    HINDRANCE_OSR, // the code replaces a running loop, and starts in the middle of the method
    HINDRANCE_COUNT
};

struct record_compilation {
    uint64_t id; // in the order of starting; records come in the order of ending
    uint64_t kind;
    uint64_t status;
    uint64_t origin;
    uint64_t flags;
    uint64_t tier;
    uint64_t image;
    uint64_t token;
    uint64_t collectible_module; // the module whose unloading frees this code
    uint64_t il_bytes;
    uint64_t address; // 0 if there is no code or it is unknown; so is `code_bytes` then
    uint64_t code_bytes;
    uint64_t start_ns;
    uint64_t jit_ns;    // without `nested_ns`; for an unfinished one, the time so far
    uint64_t nested_ns; // spent in other compilations that this one caused
    uint64_t thread;
    uint64_t jit_stack;
    uint64_t body;
    struct span name;
    struct span signature;
    // The stack that constructed a dynamic method, or that made or loaded the method's module.
    uint64_t creator;
    uint64_t shape;      // like `body`, but ignoring constants and strings; 0 if COMPILED_AGAIN
    uint64_t epoch;      // full collections started before it was finished
    struct span pattern; // of the regex that it is part of
    // A collectible module that a dynamic method refers to, and so keeps loaded.
    uint64_t held_module;
    uint64_t reason;
    uint64_t hindrance;
    struct span instantiation; // of a generic method, or a method of a generic type
    struct span inlining;      // what the JIT inlined and refused; see inlining.h
};

static inline void record_compilation_fields(struct codec *c, struct record_compilation *r)
{
    codec_number(c, &r->id);
    codec_choice(c, &r->kind, KIND_COUNT);
    codec_choice(c, &r->status, STATUS_COUNT);
    codec_choice(c, &r->origin, ORIGIN_COUNT);
    codec_number(c, &r->flags);
    codec_choice(c, &r->tier, TIER_COUNT);
    codec_number(c, &r->image);
    codec_number(c, &r->token);
    codec_number(c, &r->collectible_module);
    codec_number(c, &r->il_bytes);
    codec_number(c, &r->address);
    codec_number(c, &r->code_bytes);
    codec_number(c, &r->start_ns);
    codec_number(c, &r->jit_ns);
    codec_number(c, &r->nested_ns);
    codec_number(c, &r->thread);
    codec_number(c, &r->jit_stack);
    codec_number(c, &r->body);
    codec_bytes(c, &r->name);
    codec_bytes(c, &r->signature);
    codec_number(c, &r->creator);
    codec_number(c, &r->shape);
    codec_number(c, &r->epoch);
    codec_bytes(c, &r->pattern);
    codec_number(c, &r->held_module);
    // Few dynamic methods have the rest, and there may be millions of them.
    if (c->out && !(r->reason | r->hindrance | r->instantiation.size | r->inlining.size))
        return;
    codec_choice(c, &r->reason, WHY_COUNT);
    codec_choice(c, &r->hindrance, HINDRANCE_COUNT);
    codec_bytes(c, &r->instantiation);
    codec_bytes(c, &r->inlining);
}

// A dynamic method's code was freed.
struct record_free {
    uint64_t compilation;
    uint64_t time_ns;
    uint64_t kind;
    uint64_t code_bytes;
    uint64_t creator; // this and the next two fields repeat the compilation's
    uint64_t epoch;
    uint64_t address;
};

static inline void record_free_fields(struct codec *c, struct record_free *r)
{
    codec_number(c, &r->compilation);
    codec_number(c, &r->time_ns);
    codec_choice(c, &r->kind, KIND_COUNT);
    codec_number(c, &r->code_bytes);
    codec_number(c, &r->creator);
    codec_number(c, &r->epoch);
    codec_number(c, &r->address);
}

// Native code that managed code was given a way to call: a P/Invoke that a stub was compiled for,
// or a pointer that was turned into a delegate.
struct record_native_target {
    uint64_t time_ns;
    uint64_t stack;
    struct span library; // as the P/Invoke declares it, or the pointer's file; empty if unknown
    struct span symbol;  // empty if unknown
    uint64_t address;    // the pointer; 0 for a P/Invoke
    uint64_t is_from_pointer;
};

static inline void record_native_target_fields(struct codec *c, struct record_native_target *r)
{
    codec_number(c, &r->time_ns);
    codec_number(c, &r->stack);
    codec_bytes(c, &r->library);
    codec_bytes(c, &r->symbol);
    codec_number(c, &r->address);
    codec_number(c, &r->is_from_pointer);
}

// A dynamic method from before the attach, which no row lists, was freed.
struct record_earlier_free {
    uint64_t time_ns;
    uint64_t kin; // kin_of its name and signature
};

static inline void record_earlier_free_fields(struct codec *c, struct record_earlier_free *r)
{
    codec_number(c, &r->time_ns);
    codec_number(c, &r->kin);
}
