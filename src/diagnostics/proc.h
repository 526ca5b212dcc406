// Forwards to the helpers in src/base that `ps` and `run` still know by this header.
#pragma once

#include "base/buffer.h"
#include "base/files.h"

#define proc_next_text buffer_next_text
