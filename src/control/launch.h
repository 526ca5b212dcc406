// The environment variables that tell an agent what to do when it is loaded at a process's start,
// and the datagrams in which it reports trouble. control/switches.h has the on-or-off variables.
#pragma once

#include <stdint.h>

// The COM class id by which the runtime asks the library for its profiler.
#define AGENT_CLASS_ID "{6A1D7C52-93B4-4E0F-8C27-5F3E1B9D04A6}"
// Attaching with this id loads the agent as a notification-only profiler, beside another.
#define AGENT_BESIDE_CLASS_ID "{6A1D7C53-93B4-4E0F-8C27-5F3E1B9D04A6}"
#define AGENT_FILE "libjitledger-agent.so"

// An attach fails with this status plus an errno when the agent cannot open its control socket.
#define AGENT_STATUS_ERRNO_BASE UINT32_C(0xA04C0000)

// The recording's absolute path. Without it the agent declines to load.
#define VARIABLE_DIRECTORY "JITLEDGER_DIR"
// The size of the whole recording, in bytes, past which its oldest segments are dropped.
#define VARIABLE_MAX_BYTES "JITLEDGER_MAX_BYTES"
#define DEFAULT_MAX_BYTES (UINT64_C(1) << 30)
#define LEAST_MAX_BYTES (UINT64_C(1) << 20)
// Patterns, one to a line, of methods to probe from the start; and the options of those probes.
#define VARIABLE_PROBE "JITLEDGER_PROBE"
#define VARIABLE_PROBE_COUNT "JITLEDGER_PROBE_COUNT"
#define VARIABLE_PROBE_SLOWER_THAN_NS "JITLEDGER_PROBE_SLOWER_THAN_NS"
#define VARIABLE_PROBE_LIMIT "JITLEDGER_PROBE_LIMIT"
// The depth of their call tree, and the globs of the further assemblies that it enters, one to a
// line.
#define VARIABLE_PROBE_TREE "JITLEDGER_PROBE_TREE"
#define VARIABLE_PROBE_INTO "JITLEDGER_PROBE_INTO"
#define DEFAULT_TREE_DEPTH 5
#define DEEPEST_TREE 20
#define DEFAULT_PROBE_LIMIT 200
#define LARGEST_PROBE_LIMIT 20000
// The size at which a new segment starts.
#define VARIABLE_SEGMENT_BYTES "JITLEDGER_SEGMENT_BYTES"
// The name of an abstract datagram socket, without its leading zero byte. `run` listens there for
// trouble that the agent cannot write into the recording.
#define VARIABLE_TROUBLE_SOCKET "JITLEDGER_TROUBLE_SOCKET"
// The name of an abstract stream socket, on which `run --heap` takes walks (record/walk_stream.h).
#define VARIABLE_HEAP_SOCKET "JITLEDGER_HEAP_SOCKET"

// The decimal number in an environment variable, or `fallback` if it is unset or holds anything
// else. Any thread may call it, as long as none changes the environment.
uint64_t launch_number(const char *variable, uint64_t fallback);

enum trouble_kind {
    TROUBLE_WRITING = 1,         // `error` says why; the counts run from the start of the process
    TROUBLE_RUNTIME_TOO_OLD = 2, // `error` is the runtime's major version, or 0 if unknown
    TROUBLE_RUNTIME_REFUSED = 3, // `error` is the status with which it refused the agent's events
};

// One datagram. The agent never waits to send it, and repeats TROUBLE_WRITING as the counts grow.
struct trouble_message {
    uint32_t kind;
    uint32_t error;
    uint64_t pid;
    uint64_t lost_compilations;
    uint64_t lost_other_records;
};
