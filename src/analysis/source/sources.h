// What is known about one process's source code: the line of each IL offset, which assemblies are
// the program's own projects, and what lies in the gaps of its stacks. Answers come from the
// SOURCES_FILE in the process's folder, or else from the program's own files.
//
// `struct sources` owns the texts that it returns, which last until sources_close. Even its queries
// fill caches, so only one thread may use it at a time.
#pragma once

#include "analysis/source/bundle.h"
#include "base/error.h"
#include "record/records.h"

struct source_line {
    struct span file;
    uint64_t line; // 0 if unknown
};

struct sources;

// The folder and `entry` are borrowed, and `entry` may be NULL. `command` is the first word of the
// command line. Returns NULL when memory runs out.
struct sources *sources_open(const char *process_folder, const struct record_image *entry,
                             const char *command);
void sources_close(struct sources *sources);

// Reads the list of projects from the program's deps.json, unless it is known already.
void sources_read_projects(struct sources *sources);
// The entry assembly always counts as a project.
bool sources_is_project(struct sources *sources, struct span assembly);
// Returns a sentence for the user on why the list of projects could not be read, or NULL.
const char *sources_trouble(struct sources *sources);
// `function` and `image` may be NULL, in which case the line is unknown.
struct source_line sources_line(struct sources *sources, const struct record_function *function,
                                const struct record_image *image, uint32_t il_offset);

// Like sources_line, for a method that is in no stack. It always needs the PDB.
struct source_line sources_line_in(struct sources *sources, const struct record_image *image,
                                   uint32_t method, uint32_t il_offset);
// The files inside the program, if it is a single file.
const struct bundle *sources_bundle(const struct sources *sources);

// The paths that were stored for a gap, or NULL.
const struct span *sources_gap(const struct sources *sources, uint64_t function, uint64_t callee);
// Copies the record, which replaces any earlier one.
void sources_add_gap(struct sources *sources, const struct record_gap *gap);

// Rewrites SOURCES_FILE if the queries so far have found something that it lacks. A file from a
// later version of jitledger is left as it is.
bool sources_save(struct sources *sources, struct error *error);
