#include "analysis/audit/audit_gaps.h"

#include "analysis/read/survey_health.h"

#include <inttypes.h>
#include <stdio.h>

const char *const gap_words[GAP_KIND_COUNT] = {
    "lost-records",  "dropped-segments", "damaged",         "late-attach", "unresolved-tokens",
    "missing-hooks", "unknown-bytes",    "unknown-creator", "no-end",      "unknown-runtime",
};

void audit_gaps_add(struct audit_gaps *gaps, enum gap_kind kind, const char *format, ...)
{
    if (gaps->found & GAP_BIT(kind))
        return;
    gaps->found |= GAP_BIT(kind);
    char *detail = gaps->details[kind];
    size_t size = (size_t)snprintf(detail, sizeof gaps->details[kind], "%s: ", gap_words[kind]);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(detail + size, sizeof gaps->details[kind] - size, format, arguments);
    va_end(arguments);
}

void audit_gaps_review_recording(struct audit_gaps *gaps, const struct recording *recording)
{
    if (recording->dropped_processes)
        audit_gaps_add(gaps, GAP_DROPPED_SEGMENTS,
                       "the size cap removed whole processes (%" PRIu64
                       "). Record with a larger --max-size.",
                       recording->dropped_processes);
    if (recording->may_lack_process)
        audit_gaps_add(gaps, GAP_DAMAGED,
                       "a folder holds nothing of the process that it is named after. If it is "
                       "only a copy, move it out of the recording.");
}

void audit_gaps_review_process(struct audit_gaps *gaps, const struct process_summary *summary,
                               const struct cursor *cursor, bool is_watched)
{
    struct cursor_health health = cursor_health(cursor);
    const struct scan_faults *faults = &health.faults;
    uint64_t pid = summary->pid;
    if (health.loss.compilations || health.loss.other_records)
        audit_gaps_add(gaps, GAP_LOST_RECORDS,
                       "process %" PRIu64 " could not write %" PRIu64
                       " of its records. Record into a writable folder with room.",
                       pid, health.loss.compilations + health.loss.other_records);
    // A running writer may be in the middle of its first or its latest record.
    bool is_damaged = faults->damaged_bytes || faults->error || faults->newer_version ||
                      faults->unknown_records || survey_is_cut(summary, &health) ||
                      (!summary->described && !summary->was_running);
    if (is_damaged)
        audit_gaps_add(gaps, GAP_DAMAGED,
                       "some records of process %" PRIu64
                       " cannot be read. 'jitledger report' says why.",
                       pid);
    if (health.missing_segments || health.has_vanished || summary->detail_from_ns)
        audit_gaps_add(gaps, GAP_DROPPED_SEGMENTS,
                       "segments of process %" PRIu64
                       " are gone. Record with a larger --max-size, or audit with --follow.",
                       pid);
    if (!is_damaged && !is_watched && survey_lacks_end(summary, &health))
        audit_gaps_add(gaps, GAP_NO_END,
                       "the records of process %" PRIu64 " stop without an end: it was killed, or "
                       "they were cut. Record with 'jitledger run', which can tell.",
                       pid);
    if (summary->features & FEATURE_ATTACHED)
        audit_gaps_add(gaps, GAP_LATE_ATTACH,
                       "process %" PRIu64 " ran before the recording began. "
                       "Start it with 'jitledger run' or 'jitledger env'.",
                       pid);
    if (summary->features & FEATURE_UNKNOWN_RUNTIME)
        audit_gaps_add(gaps, GAP_UNKNOWN_RUNTIME,
                       "process %" PRIu64
                       " ran on a newer .NET than the agent knew, which may make "
                       "code or call native code in ways that it cannot see. Update jitledger.",
                       pid);
    if (summary->described && !(summary->features & FEATURE_HOOKS))
        audit_gaps_add(gaps, GAP_MISSING_HOOKS,
                       "process %" PRIu64 " was recorded without the hooks, which show creators "
                       "and callees. Record without --no-hooks and without another profiler.",
                       pid);
}
