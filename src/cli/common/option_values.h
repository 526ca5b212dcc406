// The usual ways in which an option stores its value in a member of the command's request. Each
// macro fills a row's `take` and `offset`. An option with other needs names a function of its own
// in `take`. Stored text points into argv. A function that fails has printed why.
#pragma once

#include "cli/common/option_table.h"

// Sets a bool.
#define TAKE_FLAG(type, member) .take = option_take_flag, .offset = FIELD(type, member, bool)
// Sets an enum to `value`.
#define TAKE_CONSTANT(type, member, value) \
    .take = option_take_constant, .offset = FIELD(type, member, unsigned), .constant = (value)
// Keeps the text. If the option is repeated, the last text counts.
#define TAKE_TEXT(type, member) \
    .take = option_take_text, .offset = FIELD(type, member, const char *)
// Keeps the text, and refuses a second one.
#define TAKE_TEXT_ONCE(type, member) \
    .take = option_take_text_once, .offset = FIELD(type, member, const char *)
// A whole number from 1 up.
#define TAKE_NUMBER(type, member) \
    .take = option_take_number, .offset = FIELD(type, member, uint64_t)
// A time with its unit, stored in nanoseconds.
#define TAKE_DURATION(type, member) \
    .take = option_take_duration, .offset = FIELD(type, member, uint64_t)
// Sets an enum to the index of one of the row's choices.
#define TAKE_CHOICE(type, member) \
    .take = option_take_choice, .offset = FIELD(type, member, unsigned)
// Adds the bit 1 << index for each of the row's choices that is given.
#define TAKE_CHOICE_BITS(type, member) \
    .take = option_take_choice_bits, .offset = FIELD(type, member, unsigned)

bool option_take_flag(const struct option_use *use);
bool option_take_constant(const struct option_use *use);
bool option_take_text(const struct option_use *use);
bool option_take_text_once(const struct option_use *use);
bool option_take_number(const struct option_use *use);
bool option_take_duration(const struct option_use *use);
bool option_take_choice(const struct option_use *use);
bool option_take_choice_bits(const struct option_use *use);

// These are for an option's own `take` function.

// A whole number from 1 up. The error names `taker`.
bool option_read_number(const char *taker, const char *text, uint64_t *number);
bool option_read_duration(const struct option_use *use, uint64_t *ns);
// Finds `word`, which is the value or a part of it, among the row's choices.
bool option_read_choice(const struct option_use *use, const char *word, unsigned *index);
