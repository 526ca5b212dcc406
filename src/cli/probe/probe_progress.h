// Shows on standard error how far the agent has come with placing or removing probes. The agent
// writes that into the recording, which a thread follows while the command waits for an answer.
#pragma once

struct probe_progress;

// NULL if nothing can be shown, which the command need not mind.
struct probe_progress *probe_progress_start(const char *recording);
// Erases what was drawn. Accepts NULL.
void probe_progress_stop(struct probe_progress *progress);
