// An attachment is a live connection to the agent in a running process, together with the copy of
// what that agent records.
//
// All calls must come from the thread that uses the target. The texts that an attachment returns
// belong to it.
#pragma once

#include "cli/heap/heap_options.h"
#include "control/messages.h"
#include "diagnostics/target.h"

#include <signal.h>

struct attachment_request {
    const char *recording; // an existing recording folder, which gets the copy
    uint64_t features;     // enum process_feature
    uint64_t max_bytes;    // of the copy
    enum earlier_scope earlier;
    struct heap_options heap; // walks come in attachment_look_back and attachment_collect
    bool ignores_hooks;       // do not warn if a joined recording differs in its hooks
    // Every wait gives up while this flag is set. Clear the flag before attachment_collect and
    // attachment_finish, so that they wait until the next signal. The pointer may be NULL.
    const volatile sig_atomic_t *is_interrupted;
};

enum {
    CLOSING_COLLECTIONS_SECONDS = 60 // for attachment_collect, at the end of a command
};

enum attachment_state {
    ATTACHMENT_LIVE,
    ATTACHMENT_PROCESS_ENDED,
    ATTACHMENT_BROKEN
};

struct attachment;

// Loads or wakes the agent, or joins its recording, and has the methods from before the attach
// listed. On return, the agent is recording and the copy has a folder for the process. Returns NULL
// on failure.
//
// The target must outlast the attachment. Until the attachment is closed, the analysis reads the
// program's files as the target sees them, and as the target's user.
struct attachment *attachment_open(const struct target *target,
                                   const struct attachment_request *request, struct error *error);
// Walks the heap, and has the earlier methods listed. If the request wants walks, attachment_open
// leaves this to the caller, which can then say that it records before the pause is announced.
bool attachment_look_back(struct attachment *attachment, struct error *error);
// Copies what is new, without waiting. Call it about ten times a second.
enum attachment_state attachment_pump(struct attachment *attachment, struct error *error);
// Forces the collections that tell a leak from churn, and walks the heap if asked to. Long
// collections are spaced out, and those that do not fit into `seconds` are left out. `on_long_wait`
// may be NULL, and is called once at most.
bool attachment_collect(struct attachment *attachment, unsigned seconds,
                        void (*on_long_wait)(const struct message_collecting *plan),
                        struct error *error);
// Places probes, which last until attachment_finish. The answer's text lasts until the next call.
bool attachment_probe(struct attachment *attachment, const struct message_probe *request,
                      struct message_probed *answer, struct error *error);
// Ends the recording, copies the rest and stores source lines in the copy. Call it in any state.
// After a failure the copy can still be read.
bool attachment_finish(struct attachment *attachment, struct error *error);
void attachment_close(struct attachment *attachment);

bool attachment_is_joined(const struct attachment *attachment);
// The folder, as the process sees it, of the recording that it has kept since its launch; or NULL.
const char *attachment_original(const struct attachment *attachment);
// Returns a sentence for the user about something that is missing or turned off, or NULL after the
// last one. A finished copy holds these sentences too, so its report repeats them.
const char *attachment_warning(const struct attachment *attachment, size_t index);
