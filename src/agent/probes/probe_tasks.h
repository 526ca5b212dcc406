// Joins the start of an async call with its end. The end may come on another thread, and may even
// come first. Any thread may call these, also in cooperative mode.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct task_half {
    uint64_t time_ns;
    bool is_end;
    bool threw;
};

// True, with the other half, if that has come; otherwise this one is kept for it.
bool tasks_meet(uint64_t probe, uint64_t task, struct task_half half, struct task_half *other);
void tasks_forget(void);
