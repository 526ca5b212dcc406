// Writes the IL of a probed method, or of a probed async method's MoveNext. The caller owns the
// buffers.
#pragma once

#include "agent/probes/probe.h"
#include "base/error.h"

// Fills in the body, which has passed the checker, and its map. Call it from GetReJITParameters.
bool probe_rewrite(struct probe *probe, uint32_t token, enum probe_level level, struct buffer *body,
                   struct buffer *map, struct error *error);
