// What the CLI and a running agent say over the control socket.
//
// The socket is TMPDIR/jitledger-PID-XXXXXX/control, a stream; PID is the pid in the process's own
// namespace, and the folder has mode 0700. A message is a 32-bit size, then that many bytes: the
// type and the fields as varints and counted strings. Missing fields read as 0 and extra ones are
// ignored, so versions differ only where CONTROL_PROTOCOL does. Each request gets one reply, or
// MESSAGE_REFUSED.
//
// The functions keep no state, so any thread may call them. A message owns none of its spans.
#pragma once

#include "base/buffer.h"
#include "base/reader.h"

#define CONTROL_FOLDER_PREFIX "jitledger-"
#define CONTROL_SOCKET_NAME "control"
// This is the only refusal that is temporary, so a client that gets it asks again.
#define REFUSAL_CLIENT_LEAVING "another client is just leaving. Try again."
// The EventPipe provider that a rundown's session must name, with RUNDOWN_KEYWORD. It sends no
// events.
#define RUNDOWN_PROVIDER "Jitledger-Rundown"

enum {
    CONTROL_PROTOCOL = 2,
    CONTROL_MAX_MESSAGE = 64 * 1024,
    CONTROL_MAX_CLIENTS = 8,
    RUNDOWN_KEYWORD = 0x4A4C,
};

enum message_type {
    // Must come first. The reply is the agent's own hello, whatever the client's protocol.
    MESSAGE_HELLO = 1,
    // Starts recording, or joins the recording that there is. The reply, MESSAGE_STARTED, carries
    // a descriptor of the process's folder. A recording that a client started lasts until the last
    // client that started or joined it stops or disconnects.
    MESSAGE_START = 2,
    MESSAGE_STARTED = 3,
    // Dynamic methods from a rundown that MESSAGE_LISTED asked for. An empty list ends them.
    MESSAGE_EARLIER = 4,
    // Takes a step in the series of full collections that settle which methods are garbage. Repeat
    // it for as long as the reply, MESSAGE_COLLECTING, says that the series goes on.
    MESSAGE_COLLECT = 5,
    // When the reply comes, all is written. The agent deletes the files of a recording that a
    // client started once its clients have disconnected.
    MESSAGE_STOP = 6,
    MESSAGE_DONE = 7,
    MESSAGE_REFUSED = 8,
    // Places a set of probes for a client that is recording; one set to a client. The results go
    // into the recording. They end when the client stops or disconnects, or the set expires.
    MESSAGE_PROBE = 9,
    MESSAGE_PROBED = 10,
    // Ends the client's probes, and writes their final records.
    MESSAGE_UNPROBE = 11,
    // From the client that started the recording: lists the methods from before the attach.
    MESSAGE_LIST = 12,
    MESSAGE_LISTED = 13,
    MESSAGE_COLLECTING = 14,
    // The reply, MESSAGE_DONE, carries a socket on which the agent then walks the heap
    // (record/walk_stream.h). A walk before MESSAGE_LIST also lists the earlier dynamic methods.
    MESSAGE_WALK = 15,
};

// Which methods from before the attach to list. Methods that cannot be listed safely are left out
// in every scope.
enum earlier_scope {
    EARLIER_QUICK, // as far as that does not hold up the program
    EARLIER_ALL,
    EARLIER_NONE,
    EARLIER_SCOPES
};

enum agent_state {
    AGENT_IDLE,
    AGENT_RECORDING_FOR_CLIENTS,
    AGENT_RECORDING_SINCE_LAUNCH, // by `run` or `env`
};

struct message_hello {
    uint64_t protocol;
    uint64_t format; // the recording format that the sender writes or reads
    struct span version;
    // Only from the agent.
    uint64_t pid;
    uint64_t state;
    uint64_t is_notification_only;
};

struct message_start {
    uint64_t features;  // enum process_feature
    uint64_t pid;       // as the client sees it, for the recording
    uint64_t max_bytes; // the cap on the client's copy, which must fit whole segments; 0 if unknown
};

struct message_started {
    // The recording was already under way. Its features may then differ from those asked for, and
    // the client must not send MESSAGE_LIST.
    uint64_t is_joined;
    uint64_t features;
    uint64_t pid; // these two name the process's folder
    uint64_t started_unix_ns;
    struct span recording; // its path within the process, if it has been recording since launch
};

struct message_listed {
    // The client must take a rundown now, send its dynamic methods, and end with an empty
    // MESSAGE_EARLIER. The agent holds up unloads until then.
    uint64_t wants_rundown;
    // Without a rundown, a sentence for the user on what was not listed. The recording holds it
    // too.
    struct span missing;
};

struct message_collecting {
    uint64_t goes_on;
    // Collections are spaced out, so that their pauses take only a share of the time. This is how
    // long the series must still wait for that.
    uint64_t wait_ns;
    uint64_t pause_ns; // how long the latest collection paused the program
};

struct message_probe {
    struct span patterns; // one to a line
    uint64_t only_lists;
    uint64_t only_counts;
    uint64_t slower_than_ns; // 0 keeps no slow calls
    uint64_t limit;          // on the number of methods
    uint64_t duration_ns;    // 0 for as long as the client stays
    uint64_t placing_ns;     // probes not placed after this long are left out; 0 for no limit
    uint64_t tree_depth;     // 0 for no call tree
    struct span tree_into;   // globs of further assemblies that it enters, one to a line
};

struct message_probed {
    uint64_t set;     // 0 if nothing matched, or more than the limit did
    uint64_t matched; // methods
    // A line for each pattern that matched nothing: the pattern, then near names, parted by tabs.
    struct span unmatched;
};

struct earlier_method {
    uint64_t function; // the rundown's MethodID
    uint64_t module;   // its ModuleID
    uint64_t address;
    uint64_t code_bytes;
    struct span name;
    struct span signature;
};

struct message {
    enum message_type type;
    union {
        struct message_hello hello;
        struct message_start start;
        struct message_probe probe;
        struct message_probed probed;
        struct message_started started;
        struct message_listed listed;
        struct message_collecting collecting;
        uint64_t scope;       // of MESSAGE_LIST: enum earlier_scope
        uint64_t patience_ns; // of MESSAGE_COLLECT: how long the whole series may take
        struct span earlier;  // a list of earlier_method
        struct span refusal;  // a sentence for the user
    };
};

// Fails the buffer if the message is too large.
void message_encode(const struct message *message, struct buffer *out);

enum message_decoding {
    MESSAGE_DECODED,
    MESSAGE_INCOMPLETE,
    MESSAGE_UNKNOWN_TYPE, // the message is whole, and `size` is set so that it can be skipped
    MESSAGE_MALFORMED,
    MESSAGE_TOO_LARGE,
};

// Decodes the message at the start of `bytes`; its spans point into them.
enum message_decoding message_decode(struct span bytes, struct message *message, size_t *size);

void earlier_method_append(struct buffer *list, const struct earlier_method *method);
bool earlier_method_next(struct reader *list, struct earlier_method *method);
