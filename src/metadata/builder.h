// Builds an assembly (ECMA-335 II.24 and II.25) from rows, for tools to read. It has no entry point
// and no imports, so it cannot be started.
//
// Equal strings and blobs are stored once. After a failed allocation every call does nothing and
// gives 0, and builder_write fails. A builder is for one thread.
#pragma once

#include "base/buffer.h"
#include "base/map.h"
#include "metadata/schema.h"

// Zeroed memory is an empty builder.
struct builder {
    struct buffer rows[TABLE_COUNT]; // each row is a struct builder_row
    struct buffer strings, user_strings, blobs, bodies;
    struct map known; // the offsets and tokens of what is shared, by its hash
    bool failed;
};

// A cell is a token where the column refers to a row, and otherwise a number or a heap's offset.
struct builder_row {
    uint32_t cells[SCHEMA_MAX_COLUMNS];
};

void builder_free(struct builder *builder);

// These two return an offset in their heap.
uint32_t builder_string(struct builder *builder, struct span text);
uint32_t builder_blob(struct builder *builder, struct span bytes);
// Takes UTF-16 units, and returns a token for ldstr.
uint32_t builder_user_string(struct builder *builder, struct span units);

struct builder_body {
    struct span il;
    uint16_t max_stack;
    uint32_t locals;     // a StandAloneSig, or 0
    struct span clauses; // fat ones, without the section's header
};

// Returns the body's relative virtual address.
uint32_t builder_body(struct builder *builder, struct builder_body body);

// These two return the row's token. The second reuses an equal row that it added before. Generic
// parameters must come in the order of their owners.
uint32_t builder_add(struct builder *builder, enum table_id table, struct builder_row row);
uint32_t builder_share(struct builder *builder, enum table_id table, struct builder_row row);

// Adds the rows of the assembly, its module and its global type. Call it before adding a type.
void builder_begin_assembly(struct builder *builder, const char *name);
// Appends the file. False if memory ran out, or if it holds more than the format allows.
bool builder_write(const struct builder *builder, struct buffer *out);
