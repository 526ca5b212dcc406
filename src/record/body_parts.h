// Writes and reads the two lists inside a body record: its tokens and its call targets.
//
// The spans of an entry that was read point into the list. Any thread may call these functions.
#pragma once

#include "base/buffer.h"
#include "base/reader.h"

// The agent leaves out any part of a body that is larger than this, so that the body fits a record.
enum {
    BODY_LARGEST_PART = 4 * 1024 * 1024
};

enum token_kind {
    TOKEN_INVALID, // the JIT asked for the token, and it stands for nothing
    TOKEN_METHOD,
    TOKEN_FIELD,
    TOKEN_TYPE,
    TOKEN_STRING,
    TOKEN_SIGNATURE,
    TOKEN_KIND_COUNT
};

enum token_flag {
    TOKEN_EFFECT_KNOWN = 1 << 0, // `parameters` and the next two flags are valid
    TOKEN_HAS_THIS = 1 << 1,     // it takes `this`, which `parameters` does not count
    TOKEN_RETURNS_VALUE = 1 << 2,
    TOKEN_DYNAMIC = 1 << 3,   // a callee that is itself a dynamic method
    TOKEN_WITHHELD = 1 << 4,  // a string that was kept out of the recording
    TOKEN_UNNAMED = 1 << 5,   // resolved, but the runtime would not name it
    TOKEN_UNMANAGED = 1 << 6, // a signature with a native calling convention
    // The token is not in this body's IL. It comes from a generated method that was offered for
    // inlining into this one, and that may never be compiled on its own. Its row number is made up.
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
