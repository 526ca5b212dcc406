// Times the emitting of each type, from its definition until it is created, by the processor time
// of the thread that does both. Types overlap, and each moment counts for only one of them.
//
// The hooks call these on the emitting thread.
#pragma once

#include "agent/core/feature.h"
#include "agent/core/thread.h"
#include "agent/journal/definition.h"

extern const struct feature type_times_feature;

void type_times_begin(const struct thread *thread);
// The type that was begun last has this token. `creator` is a stack of the open session, or NULL.
void type_times_define(const struct thread *thread, uint32_t type, struct definition *creator);
// Records the time of the type, unless another thread defined it.
void type_times_create(const struct thread *thread, uint32_t type);
