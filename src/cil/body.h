// Reads a method body as a module stores it (ECMA-335 II.25.4): a header, the code, and then the
// exception clauses. The spans point into the caller's bytes. Any thread may call these functions.
#pragma once

#include "base/buffer.h"
#include "base/reader.h"
#include "metadata/image.h"

struct method_body {
    struct span code;
    uint32_t max_stack;
    uint32_t locals_token; // a StandAloneSig, or 0
    bool zeroes_locals;
    struct span sections; // from the first data section to the end of the given bytes; or empty
};

// `bytes` may reach past the body's end.
bool method_body_read(struct span bytes, struct method_body *body);

// The IL as the image has it, for which the runtime need not be asked. False if it has none.
bool method_stored_body(const struct image *image, uint32_t method, struct method_body *body);

enum clause_kind {
    CLAUSE_CATCH = 0,
    CLAUSE_FILTER = 1,
    CLAUSE_FINALLY = 2,
    CLAUSE_FAULT = 4
};

// Laid out as a fat clause, and as the runtime passes one to the JIT.
struct il_clause {
    uint32_t kind;
    uint32_t try_offset, try_size;
    uint32_t handler_offset, handler_size;
    uint32_t token_or_filter; // the type caught, or the filter's offset
};

// Appends a struct il_clause for each clause in a body's `sections`.
bool method_body_clauses(struct span sections, struct buffer *clauses);

// Reads the next clause from a list of struct il_clause, which need not be aligned.
static inline bool il_clause_next(struct reader *clauses, struct il_clause *clause)
{
    struct span bytes = reader_take(clauses, sizeof *clause);
    if (bytes.data)
        memcpy(clause, bytes.data, sizeof *clause);
    return bytes.data != NULL;
}
