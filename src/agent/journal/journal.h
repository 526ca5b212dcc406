// The journal is the agent's one way into the recording. It writes records with what they refer to,
// starts new segments, and counts whatever cannot be written as lost.
//
// Any thread may call it. A write can wait for the disk, or for another thread's write; deferred.h
// is for those who must not. Records and their definitions stay the caller's.
#pragma once

#include "agent/journal/definition.h"

struct journal_settings {
    const char *directory; // the recording
    uint64_t segment_bytes;
    uint64_t max_bytes; // of the whole recording
};

// The spans in `process` must last until the journal is closed. False when memory runs out; a file
// that cannot be written only causes losses.
bool journal_open(const struct journal_settings *settings, const struct record_process *process);
// Whatever comes while the journal is closed is dropped.
void journal_close(void);
// The process's folder. Only the thread that opens and closes the journal may ask.
const char *journal_folder(void);

// The record is in the file when this returns, so it survives SIGKILL. `needs` may be NULL.
void journal_write(const struct record *record, const struct journal_needs *needs);
// Writes a definition that no record needs yet.
void journal_define(struct definition *definition);
// Writes a compilation only if the segment has its body already. False if it needs journal_write.
bool journal_write_if_body_known(const struct record *record, const struct journal_needs *needs);
// Writes the records that wait in deferred.h. Every other write does so too.
void journal_flush(void);

// Counts a record that could not even be put together.
void journal_lose(enum record_type type, int error);
// Tells the reader that something is missing. `features_off` has the bits of enum process_feature
// that the recording turned out to lack.
void journal_notice(uint64_t features_off, const char *text);
// A notice of something that takes nothing from the totals, so it fails no check of completeness.
void journal_minor_notice(const char *text);
// Writes a notice for each degradation that has been noted, once a session. Hold no lock.
void journal_report_degradations(void);
