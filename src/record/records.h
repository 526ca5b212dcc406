// The records of a recording, as docs/format.md specifies them.
//
// Every number is a uint64_t and travels as a varint. Times are nanoseconds since the process's
// `started_unix_ns`. Ids start at 1, are unique in their process, and 0 means "none".
#pragma once

#include "base/buffer.h"
#include "record/probe_records.h"

enum record_type {
    RECORD_PROCESS = 1,
    RECORD_IMAGE = 2,
    RECORD_FUNCTION = 3,
    RECORD_STACK = 4,
    RECORD_BODY = 5,
    RECORD_COMPILATION = 6,
    RECORD_FREE = 7,
    RECORD_MODULE_LOAD = 8,
    RECORD_MODULE_UNLOAD = 9,
    RECORD_COLLECTION = 10,
    RECORD_LOSS = 11,
    RECORD_END = 12,
    RECORD_NOTICE = 13,
    RECORD_COLLECTED = 14,
    RECORD_MEMORY = 15,
    RECORD_LINE = 16,
    RECORD_PROJECT = 17,
    RECORD_DROPPED = 18,
    RECORD_CHECKPOINT = 19,
    RECORD_PROBE = 20,
    RECORD_PROBE_SET = 21,
    RECORD_REJIT_ERROR = 22,
    RECORD_SLOW_CALL = 23,
    RECORD_IMAGE_BYTES = 24,
    RECORD_NATIVE_TARGET = 25,
};

enum process_feature {
    FEATURE_TIERS = 1 << 0,
    FEATURE_HOOKS = 1 << 1,      // true creators, and the tokens of dynamic methods
    FEATURE_FORCED_GC = 1 << 2,  // the agent forces full collections
    FEATURE_ALL_CODE = 1 << 3,   // every method has a body, not only generated ones
    FEATURE_NO_STRINGS = 1 << 4, // string literals and regex patterns are left out
    FEATURE_ATTACHED = 1 << 5,   // the process was running before the recording began
    FEATURE_ASSEMBLIES = 1 << 6, // assemblies loaded from bytes are recorded with those bytes
};

// Opens every segment.
struct record_process {
    uint64_t segment;
    uint64_t pid;
    uint64_t started_unix_ns;
    uint64_t features;   // those asked for
    struct span runtime; // "10.0.12"
    struct span agent;   // the agent's version
    struct span command; // the arguments, each followed by a zero byte
    uint64_t machine;    // the processor, as ELF's e_machine numbers it
    uint64_t page_bytes; // the size of a page of memory
};

enum image_flag {
    IMAGE_ON_DISK = 1 << 0, // with neither this nor IMAGE_EMITTED, it was loaded from bytes
    IMAGE_EMITTED = 1 << 1,
    IMAGE_COLLECTIBLE = 1 << 2,
    IMAGE_READY_TO_RUN = 1 << 3,
    IMAGE_ENTRY = 1 << 4, // the assembly that the program started in
};

// What a module is. Modules that were loaded alike share one image.
struct record_image {
    uint64_t id;
    uint64_t flags;
    struct span name;     // of the assembly
    struct span path;     // empty if it has no file
    struct span mvid;     // empty if emitted
    struct span pdb_id;   // the 20 bytes that its portable PDB must have; or empty
    struct span pdb_path; // where the compiler wrote that PDB
    struct span sha256;   // of the bytes that it was loaded from: 32 bytes, or empty if unknown
    uint64_t size;        // of those bytes; 0 if unknown
};

// A piece of an assembly that was loaded from bytes. The pieces come in order, before the load, and
// once in a process for each `sha256`. Some may be missing, so check the whole against the hash.
struct record_image_bytes {
    uint64_t image;
    uint64_t offset;
    struct span bytes;
};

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

// A method that appears in stacks.
struct record_function {
    uint64_t id;
    uint64_t image;
    uint64_t token; // 0 for a method without metadata
    struct span name;
};

struct record_stack {
    uint64_t id;
    uint64_t truncated; // 1 if outer frames were cut off
    struct span frames; // innermost first; see stack_frame_next
};

enum body_flag {
    // Only the IL is known: an IL stub, an unfinished compilation, or a dynamic method that was
    // compiled without the hooks. Otherwise a token that is not listed was never resolved.
    BODY_IL_ONLY = 1 << 0,
    BODY_RETURNS_VALUE = 1 << 1,
    BODY_SIGNATURE_KNOWN = 1 << 2, // BODY_RETURNS_VALUE and `arguments` hold
    // The agent saw that neither the method nor anything inlined into it holds a string literal.
    BODY_CODE_HAS_NO_LITERALS = 1 << 3,
};

// The contents of generated methods and of failed compilations. One segment may repeat a body.
// The lists are read with body_parts.h.
struct record_body {
    uint64_t hash; // of the IL with its tokens resolved, the signature, locals and clauses
    struct span il;
    uint64_t flags;
    uint64_t max_stack;
    uint64_t arguments;  // with `this`
    struct span locals;  // counted type names
    struct span clauses; // fat clauses (ECMA-335 II.25.4.6), without the section's header
    struct span tokens;
    // The machine code of the first compilation of this body in the segment, and where that lay.
    uint64_t code_address;
    struct span code;
    struct span call_targets;
};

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
    COMPILED_IN_BACKGROUND = 1 << 0,        // no application thread waited for it
    COMPILED_IN_VAIN = 1 << 1,              // it lost a race, and the runtime discarded its code
    COMPILED_UNTIMED = 1 << 2,              // its start was not seen, so its times are unknown
    COMPILED_IL_UNKNOWN = 1 << 3,           // `il_bytes` is unknown
    COMPILED_AGAIN = 1 << 4,                // a later tier of a method that already had code
    COMPILED_CREATOR_IS_FIRST_USE = 1 << 5, // no hook saw it made: `creator` is `jit_stack`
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
    uint64_t address; // 0 if there is no code, or it is unknown; then so is `code_bytes`
    uint64_t code_bytes;
    uint64_t start_ns;
    uint64_t jit_ns;    // without `nested_ns`; for an unfinished one, the time so far
    uint64_t nested_ns; // spent in other compilations that this one set off
    uint64_t thread;
    uint64_t jit_stack;
    uint64_t body;
    struct span name;
    struct span signature;
    // The stack that constructed a dynamic method, or that made or loaded the method's module.
    uint64_t creator;
    uint64_t shape;      // like `body`, but blind to constants and strings; 0 if COMPILED_AGAIN
    uint64_t epoch;      // full collections started before it was finished
    struct span pattern; // of the regex that it is part of
};

// A dynamic method's code was freed.
struct record_free {
    uint64_t compilation;
    uint64_t time_ns;
    uint64_t kind;
    uint64_t code_bytes;
    uint64_t creator; // these three repeat the compilation's
    uint64_t epoch;
    uint64_t address;
};

struct record_module_load {
    uint64_t id;
    uint64_t image;
    uint64_t time_ns;
    uint64_t creator;    // the stack that made or loaded it, if emitted, from bytes or collectible
    uint64_t epoch;      // full collections started before it
    struct span context; // the name of a collectible module's AssemblyLoadContext
    uint64_t is_earlier; // it was loaded before the attach, at an unknown time
};

// Frees the code of every compilation that names this module as its `collectible_module`.
struct record_module_unload {
    uint64_t id;
    uint64_t image;
    uint64_t time_ns;
    uint64_t method_bytes; // freed code of KIND_METHOD
    uint64_t stub_bytes;   // freed code of KIND_STUB
    uint64_t creator;      // these two repeat the load's
    uint64_t epoch;
};

struct record_collection {
    uint64_t time_ns;    // of its start
    uint64_t generation; // the oldest collected: 0, 1 or 2
    uint64_t induced;    // 1 if the program or the agent asked for it
    uint64_t pause_ns;   // how long it stopped the program, if the agent forced it; otherwise 0
};

// A full collection has ended. One that began before the finalizers had run since the last does not
// count, here or in any epoch. What was made at epoch E has now been through `epoch` - E of them.
struct record_collected {
    uint64_t time_ns;
    uint64_t epoch;        // full collections so far
    uint64_t is_finalized; // a second record of that epoch: its finalizers have run
};

struct record_memory {
    uint64_t time_ns;
    uint64_t resident_bytes;
};

// The CLI adds these two to a process's SOURCES_FILE, so that it reads alike on another machine.
struct record_line {
    uint64_t function;
    uint64_t il_offset;
    uint64_t line;
    struct span file;
};

// An assembly that the program's deps.json lists as one of its own projects.
struct record_project {
    struct span assembly;
};

// Counts run from the start of the process, so the largest seen is the whole loss.
struct record_loss {
    uint64_t time_ns;
    uint64_t compilations;
    uint64_t other_records;
    uint64_t error; // the latest errno; ENOENT if the folder was deleted
};

// The runtime began an orderly shutdown, and records may follow; or the last client left.
struct record_end {
    uint64_t time_ns;
    uint64_t is_detached;
};

// Something that the agent could not do, as a sentence for the user.
struct record_notice {
    uint64_t time_ns;
    uint64_t features_off;
    struct span text;
    uint64_t is_aside; // the accounts lack nothing for it
};

// In DROPPED_FILE: processes that started one after the other, and were removed for the size cap.
struct record_dropped {
    uint64_t first_unix_ns;
    uint64_t processes;
};

enum checkpoint_flag {
    CHECKPOINT_FOLDED = 1 << 0,     // the ledger is full, and books new creators as unknown
    CHECKPOINT_INCOMPLETE = 1 << 1, // memory ran out, so all but the totals may lack something
};

// The sum of all that came before this segment. See checkpoint.h and checkpoint_totals.h.
struct record_checkpoint {
    uint64_t time_ns;
    uint64_t flags;
    uint64_t highest_id; // of a finished compilation
    struct span totals;
    struct span ledger;
    struct span startup;
    struct span unfinished; // these two are whole records, one after the other
    struct span notices;
};

struct record {
    enum record_type type;
    union {
        struct record_process process;
        struct record_probe probe;
        struct record_probe_set probe_set;
        struct record_rejit_error rejit_error;
        struct record_slow_call slow_call;
        struct record_image image;
        struct record_image_bytes image_bytes;
        struct record_native_target native_target;
        struct record_function function;
        struct record_stack stack;
        struct record_body body;
        struct record_compilation compilation;
        struct record_free free;
        struct record_module_load module_load;
        struct record_module_unload module_unload;
        struct record_collection collection;
        struct record_loss loss;
        struct record_end end;
        struct record_notice notice;
        struct record_collected collected;
        struct record_memory memory;
        struct record_line line;
        struct record_project project;
        struct record_dropped dropped;
        struct record_checkpoint checkpoint;
    };
};

enum {
    RECORD_MARKER = 0xA7,
    RECORD_MAX_PAYLOAD = 16 * 1024 * 1024
};

// A set of record types: a union of RECORDS_OF.
typedef uint64_t record_mask;
#define RECORDS_OF(type) ((record_mask)1 << (type))

static inline bool record_is_among(const struct record *record, record_mask types)
{
    return record->type < 8 * sizeof types && (types & RECORDS_OF(record->type));
}

// Appends the framed record. Fails the buffer if the payload is too large.
void record_encode(const struct record *record, struct buffer *out);

enum record_decoding {
    DECODED,
    DECODED_UNKNOWN_TYPE, // sound, but from a later version: skip it
    DECODED_TOO_FEW_BYTES,
    DECODED_DAMAGED,
};

// Decodes the record at the start of `bytes`; its spans point into them. `size` gets the length
// of a sound record. Enumerated fields are within their range.
enum record_decoding record_decode(struct span bytes, struct record *record, size_t *size);
// Of a record whose type is `unwanted`, it checks the frame and gives only the type.
enum record_decoding record_decode_unless(record_mask unwanted, struct span bytes,
                                          struct record *record, size_t *size);
// Takes the first of a run of records. False at the end, or at one that cannot be read.
bool record_take(struct span *records, struct record *record);
