// Follows each dynamic method and stub from its compilation until the runtime frees it, and records
// that free. Any thread may call these. What a free needs of the row is copied.
#pragma once

#include "agent/journal/journal.h"
#include "clr/info.h"

void lifetime_begin(function_id function, const struct record_compilation *row);
// These two return whether the method was being followed.
bool lifetime_end(function_id function);
bool lifetime_find(function_id function, uint64_t *compilation, uint64_t *creator);
// How many methods the runtime has freed, whether or not they were followed.
uint64_t lifetimes_ended(void);

// Forgets every method. With `await_earlier`, the ids that are compiled or freed from now on are
// remembered, because a rundown taken meanwhile cannot be trusted about those.
void lifetimes_reset(bool await_earlier);
bool lifetimes_await_earlier(void);
// This function is about to be compiled.
void lifetime_expect(function_id function);
// For a method from that rundown. Writes its row and follows it, unless its id is one of those that
// were remembered.
void lifetime_begin_earlier(function_id function, const struct record *row,
                            const struct journal_needs *needs);
// No more methods will come from a rundown.
void lifetimes_end_earlier(void);
