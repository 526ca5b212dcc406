#pragma once

#include "clr/com.h"

// The object that the runtime calls: an ICorProfilerCallback11.
struct com_object *callbacks_object(bool is_asked_beside);
