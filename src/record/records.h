// The records of a recording, as docs/format.md specifies them.
//
// Every number is a uint64_t and travels as a varint. Times are nanoseconds since the process's
// `started_unix_ns`. Ids start at 1, are unique in their process, and 0 means "none".
#pragma once

#include "base/buffer.h"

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
};

enum process_feature {
    FEATURE_TIERS = 1 << 0,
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
    struct span name; // of the assembly
    struct span path; // empty if it has no file
    struct span mvid; // empty if emitted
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

// The IL of dynamic methods, stubs and failed compilations. One segment may repeat a body.
struct record_body {
    uint64_t hash;
    struct span il;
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
    COMPILED_IN_BACKGROUND = 1 << 0, // no application thread waited for it
    COMPILED_IN_VAIN = 1 << 1,       // it lost a race, and the runtime discarded its code
    COMPILED_UNTIMED = 1 << 2,       // its start was not seen, so its times are unknown
    COMPILED_IL_UNKNOWN = 1 << 3,    // `il_bytes` is unknown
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
};

// A dynamic method's code was freed.
struct record_free {
    uint64_t compilation;
    uint64_t time_ns;
    uint64_t kind;
    uint64_t code_bytes;
};

struct record_module_load {
    uint64_t id;
    uint64_t image;
    uint64_t time_ns;
};

// Frees the code of every compilation that names this module as its `collectible_module`.
struct record_module_unload {
    uint64_t id;
    uint64_t image;
    uint64_t time_ns;
    uint64_t method_bytes; // freed code of KIND_METHOD
    uint64_t stub_bytes;   // freed code of KIND_STUB
};

struct record_collection {
    uint64_t time_ns;    // of its start
    uint64_t generation; // the oldest collected: 0, 1 or 2
    uint64_t induced;    // 1 if the program asked for it
};

// Counts run from the start of the process, so the largest seen is the whole loss.
struct record_loss {
    uint64_t time_ns;
    uint64_t compilations;
    uint64_t other_records;
    uint64_t error; // the latest errno; ENOENT if the folder was deleted
};

// The runtime began an orderly shutdown. Records may follow.
struct record_end {
    uint64_t time_ns;
};

// Something that the agent could not do, as a sentence for the user.
struct record_notice {
    uint64_t time_ns;
    uint64_t features_off;
    struct span text;
};

struct record {
    enum record_type type;
    union {
        struct record_process process;
        struct record_image image;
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
    };
};

enum {
    RECORD_MARKER = 0xA7,
    RECORD_MAX_PAYLOAD = 16 * 1024 * 1024
};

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
