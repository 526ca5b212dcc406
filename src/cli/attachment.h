// A live connection to the agent in a running process, and the copy of what it records.
#pragma once

#include "diagnostics/target.h"

struct attachment_request {
    const char *recording; // an existing recording folder, which gets the copy
    uint64_t features;     // enum process_feature
    uint64_t max_bytes;    // of the copy
};

enum attachment_state {
    ATTACHMENT_LIVE,
    ATTACHMENT_PROCESS_ENDED,
    ATTACHMENT_BROKEN
};

struct attachment;

// Loads or wakes the agent, or joins its recording, and accounts for the past. When it returns,
// events flow and the copy has its process. NULL on failure. The target must outlast the result.
struct attachment *attachment_open(const struct target *target,
                                   const struct attachment_request *request, struct error *error);
// Copies what is new, without waiting. Call it about ten times a second.
enum attachment_state attachment_pump(struct attachment *attachment, struct error *error);
// Forces the collections that settle leak against churn.
bool attachment_collect(struct attachment *attachment, struct error *error);
// Ends the recording and copies the rest.
bool attachment_finish(struct attachment *attachment, struct error *error);
void attachment_close(struct attachment *attachment);

bool attachment_is_joined(const struct attachment *attachment);
// Sentences for the user about what is missing or off. NULL past the last.
const char *attachment_warning(const struct attachment *attachment, size_t index);
