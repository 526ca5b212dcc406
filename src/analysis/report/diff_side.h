// Reads one of the two recordings of a diff, and keeps only the figures that repeat from run to
// run. A side owns all that it points to, except `path`.
#pragma once

#include "analysis/common/cost_table.h"
#include "analysis/findings/findings.h"
#include "analysis/report/repeats.h"

enum measure {
    MEASURE_COMPILATIONS,
    MEASURE_DYNAMIC,
    MEASURE_CODE_BYTES,
    MEASURE_JIT_TIME,
    MEASURE_ASSEMBLIES,
    MEASURE_MEMORY,
    MEASURE_COUNT
};

extern const char *const measure_words[MEASURE_COUNT];

// What one method made through one generator, on any line and in any process.
struct diff_site {
    bool has_site;
    struct origin origin; // that of the method's lowest line
    struct cost cost;
    const struct site_row *costliest;               // of its lines, or NULL
    const struct site_row *findings[FINDING_KINDS]; // the costliest of each kind, or NULL
};

struct diff_side {
    const char *path;
    struct survey survey;
    struct findings findings;
    uint64_t totals[MEASURE_COUNT];
    struct cost left_out; // later tiers, lost races, and what the program did not ask for
    struct cost_table assemblies;
    struct map sites; // struct diff_site, by a key that holds in every recording
    struct repeats bodies, permanent_assemblies; // their sites are those keys
    uint64_t peak_bytes;                         // of the process being read
    struct arena arena;
    bool has_gaps; // the survey's warnings say which
};

// The caller frees the side whatever happens.
bool diff_side_read(struct diff_side *side, const char *path, const struct selection *selection,
                    struct error *error);
void diff_side_free(struct diff_side *side);
