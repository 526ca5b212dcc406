// Plugs the sets of probes into the session, and places those that the environment asks for at
// launch. rejit.h has the feature that answers the runtime's questions about probed methods.
#pragma once

#include "agent/core/feature.h"

extern const struct feature probes_feature;
