// Everything that a recording holds about one compilation.
#pragma once

#include "analysis/il/diagnosis.h"
#include "cli/methods/methods_forms.h"
#include "cli/show/show_il.h"
#include "cli/show/show_listed.h"
#include "cli/show/show_search.h"

// A record whose spans point into its own copy of the bytes.
struct kept_record {
    struct record record;
    struct buffer bytes;
};

struct subject {
    struct method_row row;
    const struct record_compilation *compiled;
    uint64_t features;
    uint64_t collections; // full ones that began and ended in its lifetime
    bool code_is_own;     // else it is that of an earlier compilation of the same body
    struct token_table tokens;
    struct listed_body listed;
    struct diagnosis diagnosis; // of a failed compilation

    struct cursor *cursor;
    struct event event;
    struct kept_record compilation, body;
};

// The subject must not move, and must be closed even after a failure.
bool subject_open(struct subject *subject, const struct match *match,
                  const struct selection *selection, struct error *error);
void subject_close(struct subject *subject);
// The step of opening that fills `tokens`, `listed` and `diagnosis`. False when memory runs out.
bool subject_read_body(struct subject *subject, size_t most_lines);

// Sentences on what is missing or is not as it seems; NULL if there is nothing to say.
const char *subject_creator_note(const struct subject *subject);
const char *subject_il_note(const struct subject *subject);
const char *subject_code_note(const struct subject *subject);
