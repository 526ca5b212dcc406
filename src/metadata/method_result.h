// What a method returns, and what its IL returns. The two differ for a runtime-async method, which
// the runtime itself suspends and resumes: its signature says Task<T>, but its IL returns the T.
//
// `method` is a MethodDef. These keep no state, and any thread may call them.
#pragma once

#include "metadata/image.h"

bool method_is_runtime_async(const struct image *image, uint32_t method);
// Whether the signature returns a Task or a ValueTask, with or without a result.
bool method_returns_task(const struct image *image, uint32_t method);
// Whether it returns a task without being runtime-async. For its runtime-async callers, the runtime
// compiles a second version of such a method.
bool method_may_get_async_version(const struct image *image, uint32_t method);

// The type of the value that a `ret` takes from the stack, as a signature writes it, pointing into
// the image. It is empty if there is no such value, or if the signature is malformed.
struct span method_il_result(const struct image *image, uint32_t method);
