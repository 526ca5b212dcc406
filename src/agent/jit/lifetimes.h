// The dynamic methods whose code is alive.
#pragma once

#include "agent/journal/journal.h"
#include "clr/info.h"

void lifetime_begin(function_id function, const struct record_compilation *row);
void lifetime_end(function_id function);
// How many have ended.
uint64_t lifetimes_ended(void);

// Forgets them all. With `await_earlier`, the ids that are compiled or freed from now on are
// remembered, because a rundown taken meanwhile cannot be trusted about those.
void lifetimes_reset(bool await_earlier);
bool lifetimes_await_earlier(void);
// This function is about to be compiled.
void lifetime_expect(function_id function);
// Writes the row and follows the method, unless its id was one of those.
void lifetime_begin_earlier(function_id function, const struct record *row,
                            const struct journal_needs *needs);
void lifetimes_end_earlier(void);
