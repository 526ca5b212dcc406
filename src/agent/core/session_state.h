// The number, features and clock of the session, which is one stretch of recording. Any thread may
// read them, without a lock. A session can end at any moment, so whoever keeps something for later
// also keeps the session's number. Only session/session.c changes them.
#pragma once

#include "base/clock.h"
#include "record/records.h"

// 0 while the agent is idle. No number is used twice.
uint64_t session_number(void);
bool session_is_open(void);
// The bits of enum process_feature. They are set before the session opens, and outlast it briefly.
uint64_t session_features(void);
bool session_has(enum process_feature feature);
// Whether the user asked for it. A notification-only agent cannot have hooks, even if so.
bool session_was_asked_for(enum process_feature feature);
// The recording's clock: nanoseconds since the session began.
uint64_t session_now(void);
// What the latest session says of the process. Only the thread that starts sessions may ask.
const struct record_process *session_process(void);

void session_set_process(const struct record_process *described);
void session_set_features(uint64_t asked, uint64_t granted);
void session_restart_clock(void);
void session_mark_open(void);
void session_mark_closed(void);
