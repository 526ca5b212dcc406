// The words that stand for the values of enumerated record fields, in options and in JSON. All are
// static strings.
#pragma once

#include "record/records.h"

extern const char *const kind_words[KIND_COUNT];
extern const char *const status_words[STATUS_COUNT];
extern const char *const origin_words[ORIGIN_COUNT];
extern const char *const tier_words[TIER_COUNT];
extern const char *const reason_words[WHY_COUNT];
extern const char *const hindrance_words[HINDRANCE_COUNT];

// Says where an image came from: "disk", "bytes" or "emitted".
const char *source_word(uint64_t image_flags);
