// Tells what lies between two neighbouring frames of a stack, from the recording's stored answers
// or else from the program's assemblies. Each new answer is stored too.
//
// Only one thread may use it at a time. What it returns belongs to the sources.
#pragma once

#include "analysis/source/gap_search.h"
#include "analysis/source/source_frames.h"

// Set `frames`, which is borrowed, and zero the rest.
struct gaps {
    struct source_frames *frames;
    struct call_graph graph;
    struct map searched; // a set of the gaps that were searched, by their two functions
};

void gaps_free(struct gaps *gaps);

// The program's assemblies, as far as `cursor` has read. It must outlive `gaps`.
struct assembly_files *gaps_files(struct gaps *gaps, const struct cursor *cursor);
// The gap's paths, as gap_paths.h reads them. It is empty if none was found. `cursor` must have
// read the gap's stack, and must outlive `gaps`.
struct span gaps_paths(struct gaps *gaps, const struct cursor *cursor, const struct gap *gap);
