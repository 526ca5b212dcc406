// The records about a process as a whole, and about the recording of it.
// Include "record/records.h", which has the conventions for all records.
#pragma once

#include "base/codec.h"

enum process_feature {
    FEATURE_TIERS = 1 << 0,
    FEATURE_HOOKS = 1 << 1,           // true creators, and the tokens of dynamic methods
    FEATURE_FORCED_GC = 1 << 2,       // the agent forces full collections
    FEATURE_ALL_CODE = 1 << 3,        // every method has a body, not only generated ones
    FEATURE_NO_STRINGS = 1 << 4,      // string literals and regex patterns are left out
    FEATURE_ATTACHED = 1 << 5,        // the process was running before the recording began
    FEATURE_ASSEMBLIES = 1 << 6,      // assemblies loaded from bytes are recorded with those bytes
    FEATURE_UNKNOWN_RUNTIME = 1 << 7, // the runtime is newer than any that the agent knew
    FEATURE_REASONS = 1 << 8,         // the report is to sum the reasons, though the start is quick
    FEATURE_INLINING = 1 << 9,        // the JIT's decisions on inlining are recorded
    FEATURE_NO_READY_TO_RUN = 1 << 10, // a variable has switched all precompiled code off
    // The process may run on several processors, and has not asked for multicore JIT.
    FEATURE_SPARE_PROCESSOR = 1 << 11,
    FEATURE_IMPORTED = 1 << 12, // the records were made from a trace, and not by the agent
};

// What a process record means when it lacks these fields: the first release did not name its
// platform, and ran only on x86-64.
enum {
    FIRST_RELEASE_MACHINE = 62,
    FIRST_RELEASE_PAGE_BYTES = 4096,
};

// The first record of every segment.
struct record_process {
    uint64_t segment;
    uint64_t pid;
    uint64_t started_unix_ns;
    uint64_t features;   // the process_feature bits that were asked for
    struct span runtime; // "10.0.12"
    struct span agent;   // the agent's version
    struct span command; // the arguments, each followed by a zero byte
    uint64_t machine;    // the processor, as ELF's e_machine numbers it
    uint64_t page_bytes; // the size of a page of memory
};

// The 10 of a `runtime` such as "10.0.12".
static inline uint16_t runtime_major_of(struct span runtime)
{
    uint16_t major = 0;
    for (size_t i = 0;
         i < runtime.size && i < 4 && runtime.data[i] >= '0' && runtime.data[i] <= '9'; i++)
        major = (uint16_t)(major * 10 + runtime.data[i] - '0');
    return major;
}

static inline void record_process_fields(struct codec *c, struct record_process *r)
{
    codec_number(c, &r->segment);
    codec_number(c, &r->pid);
    codec_number(c, &r->started_unix_ns);
    codec_number(c, &r->features);
    codec_bytes(c, &r->runtime);
    codec_bytes(c, &r->agent);
    codec_bytes(c, &r->command);
    codec_number(c, &r->machine);
    codec_number(c, &r->page_bytes);
    if (!r->machine)
        r->machine = FIRST_RELEASE_MACHINE;
    if (!r->page_bytes)
        r->page_bytes = FIRST_RELEASE_PAGE_BYTES;
}

// Records that the agent could not write. The counts run from the start of the process, so the
// largest that a reader sees is the whole loss.
struct record_loss {
    uint64_t time_ns;
    uint64_t compilations;
    uint64_t other_records;
    uint64_t error; // the latest errno; ENOENT if the folder was deleted
};

static inline void record_loss_fields(struct codec *c, struct record_loss *r)
{
    codec_number(c, &r->time_ns);
    codec_number(c, &r->compilations);
    codec_number(c, &r->other_records);
    codec_number(c, &r->error);
}

// Either the runtime began an orderly shutdown, and more records may follow; or the last client of
// an attach left.
struct record_end {
    uint64_t time_ns;
    uint64_t is_detached;
};

static inline void record_end_fields(struct codec *c, struct record_end *r)
{
    codec_number(c, &r->time_ns);
    codec_number(c, &r->is_detached);
}

// The program's host has started all its services, and so a server is listening.
struct record_ready {
    uint64_t time_ns;
};

static inline void record_ready_fields(struct codec *c, struct record_ready *r)
{
    codec_number(c, &r->time_ns);
}

// Something that the agent could not do, as a sentence for the user.
struct record_notice {
    uint64_t time_ns;
    uint64_t features_off;
    struct span text;
    uint64_t is_aside; // 1 if no figure is incomplete because of it
};

static inline void record_notice_fields(struct codec *c, struct record_notice *r)
{
    codec_number(c, &r->time_ns);
    codec_number(c, &r->features_off);
    codec_bytes(c, &r->text);
    codec_number(c, &r->is_aside);
}

// In DROPPED_FILE: processes that started one after the other, and were removed for the size cap.
struct record_dropped {
    uint64_t first_unix_ns;
    uint64_t processes;
    // Unless 0, this one process was about to be removed. It counts only if its folder is gone.
    uint64_t doomed_pid;
};

static inline void record_dropped_fields(struct codec *c, struct record_dropped *r)
{
    codec_number(c, &r->first_unix_ns);
    codec_number(c, &r->processes);
    codec_number(c, &r->doomed_pid);
}

enum checkpoint_flag {
    CHECKPOINT_FOLDED = 1 << 0,     // the ledger is full, and counts new creators as unknown
    CHECKPOINT_INCOMPLETE = 1 << 1, // memory ran out, so only the totals are sure to be whole
};

// The sum of all that came before this segment. See checkpoint.h and running_totals.h.
struct record_checkpoint {
    uint64_t time_ns;
    uint64_t flags;
    uint64_t highest_id; // of a finished compilation
    struct span totals;
    struct span ledger;
    struct span startup;
    struct span unfinished; // this and `notices` hold whole records, one after the other
    struct span notices;
    struct span start; // the start's clock, and then the class of each share in `startup`
};

static inline void record_checkpoint_fields(struct codec *c, struct record_checkpoint *r)
{
    codec_number(c, &r->time_ns);
    codec_number(c, &r->flags);
    codec_number(c, &r->highest_id);
    codec_bytes(c, &r->totals);
    codec_bytes(c, &r->ledger);
    codec_bytes(c, &r->startup);
    codec_bytes(c, &r->unfinished);
    codec_bytes(c, &r->notices);
    codec_bytes(c, &r->start);
}
