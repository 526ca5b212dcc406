// Shows on standard error how far the agent has come with placing or removing probes. The agent
// writes that into the recording, which a thread follows while the command waits for an answer.
#pragma once

struct probe_progress;

// Starts the thread. Returns NULL if progress cannot be shown, which is not an error.
struct probe_progress *probe_progress_start(const char *recording);
// Ends the thread, erases what was drawn, and frees the object. Accepts NULL.
void probe_progress_stop(struct probe_progress *progress);
