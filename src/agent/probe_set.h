// The probes of one request, and their records. The caller keeps other threads away from a set.
#pragma once

#include "agent/probe.h"
#include "base/map.h"
#include "control/messages.h"

struct probe_set {
    struct probe_set *next;
    uint64_t id;
    struct message_probe request; // its patterns are those below
    struct buffer patterns;
    struct map members;  // by probe
    struct map left_out; // matches past the limit
    bool is_placed;
    uint64_t started_ns, next_report_ns;
    bool awaits_loads;
};

struct probe_set *probe_set_new(uint64_t id, const struct message_probe *request);
void probe_set_free(struct probe_set *set);

bool probe_set_is_full(const struct probe_set *set);
// `is_new` says that the method's module has only just been loaded.
void probe_set_add(struct probe_set *set, struct probe *probe, bool is_new);
// Makes the set a user of its probes, now and as they are added; or no longer one.
void probe_set_place(struct probe_set *set);
void probe_set_withdraw(struct probe_set *set);

// Finds the inliners that could not be found while their module was loading.
void probe_set_follow_loads(struct probe_set *set, uint64_t now);

void probe_set_write_changes(struct probe_set *set);
// Writes every probe, and then the phase.
void probe_set_write(struct probe_set *set, enum probe_set_phase phase);
