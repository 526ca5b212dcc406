// Which of the runtime's methods are hooked, and what each hook passes to C. These members are
// private to the runtime, so each is found by name and checked by its signature. The table is
// constant. The rows of one assembly are adjacent.
#pragma once

#include "agent/hooks/hook_calls.h"
#include "agent/runtime/modules.h"

#include <stdbool.h>
#include <stddef.h>

enum hook_value {
    VALUE_NONE,
    VALUE_ARGUMENT,
    VALUE_ARGUMENT_TARGET, // what an `out nint` argument points to
    VALUE_ARGUMENT_ADDRESS,
    VALUE_FIELD, // of `this`
    VALUE_RESULT,
    VALUE_MODULE_ID, // of an argument that is a ModuleBuilder
};

enum hook_passing {
    PASS_NUMBER,
    PASS_HASH_CODE_IF_ASKED, // the step is taken only if the one before it answers 1
    PASS_HASH_CODE_IF_ANY,   // or else 0
    PASS_OBJECT,             // see hook_calls.h
    PASS_PINNED_STRING,      // through a new local, for modules other than CoreLib
};

struct hook_step {
    hook_call *call;
    enum hook_value value;
    enum hook_passing passing;
    int argument;
    const char *field;
    const char *field_type;
};

enum {
    HOOK_MAX_STEPS = 5,
    HOOK_COUNT = 20
};

struct hook {
    const char *assembly;
    const char *name_space;
    const char *type;
    const char *method;
    const char *signature; // only its start has to match
    bool is_essential;     // without it, none of its assembly's hooks are placed
    struct hook_step before[HOOK_MAX_STEPS];
    struct hook_step after[HOOK_MAX_STEPS];
    bool is_static; // so argument 0 is not `this`
};

extern const struct hook hook_table[HOOK_COUNT];
