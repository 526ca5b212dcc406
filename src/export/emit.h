// The JSON builders are in src/view.
#pragma once

#include "view/emit.h"
