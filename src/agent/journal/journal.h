// The one way into the recording. Thread-safe. Whatever cannot be written is counted as lost.
#pragma once

#include "agent/journal/definition.h"

// What a record refers to, and so must precede it in its segment. Any of it may be absent.
struct journal_needs {
    struct definition *definitions[3];
    const struct record *body;
};

struct journal_settings {
    const char *directory; // the recording
    uint64_t segment_bytes;
    uint64_t max_bytes; // of the whole recording
};

// The spans in `process` must last. False when memory runs out; trouble with files is only a loss.
bool journal_open(const struct journal_settings *settings, const struct record_process *process);
// Whatever comes while the journal is closed is dropped.
void journal_close(void);
// The process's folder. Only the thread that opens and closes the journal may ask.
const char *journal_folder(void);

// The record is in the file when this returns, so it survives SIGKILL. `needs` may be NULL.
void journal_write(const struct record *record, const struct journal_needs *needs);
// Writes a compilation only if the segment has its body already. False if it needs journal_write.
bool journal_write_if_body_known(const struct record *record, const struct journal_needs *needs);
// Writes the records that wait in deferred.h. Every other write does so too.
void journal_flush(void);

// Counts a record that could not even be put together.
void journal_lose(enum record_type type, int error);
void journal_notice(uint64_t features_off, const char *text);
// A notice of something that takes nothing from the accounts, and so fails no gate.
void journal_aside(const char *text);
