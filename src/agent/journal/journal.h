// The journal is the agent's one way into the recording. It encodes a record and puts it in the
// queue, from where a thread of its own, the writer, takes it to the segments.
//
// Any thread may call it, also while the program is paused for a collection: only the functions
// that say so wait for the disk. Records and their definitions stay the caller's.
#pragma once

#include "agent/journal/definition.h"
#include "agent/journal/segments.h"

// The spans in `process` must last until the journal is closed. False if there is no memory or no
// thread to be had; a file that cannot be written only causes losses.
bool journal_open(const struct journal_settings *settings, const struct record_process *process);
// Waits for the disk. Whatever comes while the journal is closed is dropped.
void journal_close(void);
// The process's folder. Only the thread that opens and closes the journal may ask.
const char *journal_folder(void);
// Waits until all that came so far is in the segments. Only the agent's own threads may call it.
void journal_flush(void);
// The process is exiting. This waits for the disk, and so does each later compilation, but all of
// them together for no more than 250 ms. What is unwritten by then stays in the ring for a reader.
void journal_end_with_process(void);

// The record survives SIGKILL once this returns. `needs` may be NULL.
void journal_write(const struct record *record, const struct journal_needs *needs);
// Writes a definition that no record needs yet.
void journal_define(struct definition *definition);
// Writes a compilation only if its body has just been written. False if it needs journal_write.
bool journal_write_if_body_known(const struct record *record, const struct journal_needs *needs);

// Counts a record that could not even be put together.
void journal_lose(enum record_type type, int error);
// Tells the reader that something is missing. `features_off` has the bits of enum process_feature
// that the recording turned out to lack.
void journal_notice(uint64_t features_off, const char *text);
// A notice of something that takes nothing from the totals, so it fails no check of completeness.
void journal_minor_notice(const char *text);
// Writes a notice for each degradation that has been noted, once a session. Hold no lock.
void journal_report_degradations(void);
