// The lists inside a body record.
#pragma once

#include "base/buffer.h"
#include "base/reader.h"

// The agent leaves out a larger part, so that a body fits in a record.
enum {
    BODY_LARGEST_PART = 4 * 1024 * 1024
};

enum token_kind {
    TOKEN_INVALID, // the JIT asked for it, and it stands for nothing
    TOKEN_METHOD,
    TOKEN_FIELD,
    TOKEN_TYPE,
    TOKEN_STRING,
    TOKEN_SIGNATURE,
    TOKEN_KIND_COUNT
};

enum token_flag {
    TOKEN_EFFECT_KNOWN = 1 << 0, // `parameters` and the next two flags hold
    TOKEN_HAS_THIS = 1 << 1,     // beyond the parameters
    TOKEN_RETURNS_VALUE = 1 << 2,
    TOKEN_DYNAMIC = 1 << 3,   // a callee that is itself a dynamic method
    TOKEN_WITHHELD = 1 << 4,  // a string that was kept out of the recording
    TOKEN_UNNAMED = 1 << 5,   // resolved, but the runtime would not name it
    TOKEN_UNMANAGED = 1 << 6, // a signature with a native calling convention
    // Not in this body's IL, but in that of a generated method offered to it for inlining, which
    // may never be compiled on its own. The token's row is made up.
    TOKEN_OF_INLINEE = 1 << 7,
};

struct body_token {
    uint32_t token;
    enum token_kind kind;
    uint32_t flags;
    uint32_t parameters;
    struct span text;      // the name, or the string itself
    struct span signature; // of a method or a calli: "(int, string): bool"
};

void body_token_append(struct buffer *tokens, const struct body_token *token);
bool body_token_next(struct reader *tokens, struct body_token *token);

// A method that machine code reaches through `address`: its code, a stub, or a cell that the code
// calls through.
struct call_target {
    uint64_t address;
    struct span name;
};

void call_target_append(struct buffer *targets, const struct call_target *target);
bool call_target_next(struct reader *targets, struct call_target *target);
