// A gap is evidence that an audit needs and a recording lacks. Each kind of gap is a violation
// unless the user allows it, so that an audit never passes because it could not see.
//
// The struct holds all its texts in place, and needs no freeing.
#pragma once

#include "analysis/read/survey.h"

enum gap_kind {
    GAP_LOST_RECORDS,
    GAP_DROPPED_SEGMENTS,
    GAP_DAMAGED,
    GAP_LATE_ATTACH,
    GAP_UNRESOLVED_TOKENS,
    GAP_MISSING_HOOKS,
    GAP_UNKNOWN_BYTES,
    GAP_UNKNOWN_CREATOR,
    GAP_NO_END,
    GAP_UNKNOWN_RUNTIME,
    GAP_KIND_COUNT
};

#define GAP_BIT(kind) (1U << (kind))

extern const char *const gap_words[GAP_KIND_COUNT];

// A zeroed struct has no gaps.
struct audit_gaps {
    unsigned found;                    // a GAP_BIT for each kind
    char details[GAP_KIND_COUNT][512]; // the kind's word, then its first case and the remedy
};

// Adds a gap with its description. Only the first case of each kind is kept.
__attribute__((format(printf, 3, 4))) void
audit_gaps_add(struct audit_gaps *gaps, enum gap_kind kind, const char *format, ...);
void audit_gaps_review_recording(struct audit_gaps *gaps, const struct recording *recording);
// Adds the gaps of one process, and may be called again as more is read. `is_watched` says that the
// caller saw the process start or run, and so knows that its records were not cut afterwards.
void audit_gaps_review_process(struct audit_gaps *gaps, const struct process_summary *summary,
                               const struct cursor *cursor, bool is_watched);
