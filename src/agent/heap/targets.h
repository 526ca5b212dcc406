// Finds the generated code that an object of the heap stands for: a dynamic method or a collectible
// module. It runs in the pause, on one thread.
#pragma once

#include "agent/heap/classes.h"
#include "agent/heap/earlier_methods.h"

// Set `classes` and `outlet`, and zero the rest.
struct targets {
    struct heap_classes *classes;
    struct outlet *outlet;
    struct map sent_modules;
    struct earlier_methods earlier;
};

// Sends a walk_target, if the object stands for one.
void targets_note(struct targets *targets, object_id object, enum core_type type);
