#include "agent/core/session_state.h"

#include <stdatomic.h>

static struct record_process process;
static atomic_uint_fast64_t number;
static atomic_uint_fast64_t asked_bits, feature_bits;
static atomic_uint_fast64_t started_ns; // on the monotonic clock

uint64_t session_number(void)
{
    return number;
}

bool session_is_open(void)
{
    return number != 0;
}

uint64_t session_features(void)
{
    return feature_bits;
}

bool session_has(enum process_feature feature)
{
    return (feature_bits & feature) != 0;
}

bool session_was_asked_for(enum process_feature feature)
{
    return (asked_bits & feature) != 0;
}

uint64_t session_now(void)
{
    // The start is read first, so that a session that begins just now cannot make this negative.
    uint64_t start_ns = started_ns;
    return clock_ns(CLOCK_MONOTONIC) - start_ns;
}

void session_set_features(uint64_t asked, uint64_t granted)
{
    asked_bits = asked;
    feature_bits = granted;
}

void session_restart_clock(void)
{
    started_ns = clock_ns(CLOCK_MONOTONIC);
}

void session_mark_open(void)
{
    static uint64_t last_number;
    number = ++last_number;
}

void session_mark_closed(void)
{
    number = 0;
}

const struct record_process *session_process(void)
{
    return &process;
}

void session_set_process(const struct record_process *described)
{
    process = *described;
}
