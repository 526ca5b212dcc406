// Tells apart the functions that the runtime makes of one method that returns a task. They share a
// token, a name and a signature, and the profiling API says nothing of the difference.
//
// Any thread may ask, while something keeps the function alive.
#pragma once

#include "clr/info.h"

enum async_role {
    ASYNC_NONE,       // the method itself, as its IL was written
    ASYNC_TASK_THUNK, // gives a task to the ordinary callers of a runtime-async method
    ASYNC_COPY,       // the IL of an ordinary method, compiled for runtime-async callers
    ASYNC_VOID_THUNK, // drops the result of a Task<T> method that overrides a Task one
};

// The function must have metadata. On a runtime that we do not know, the answer is ASYNC_NONE.
enum async_role async_role_of(function_id function);
