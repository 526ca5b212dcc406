// What is known of one process's source code: its lines, and which assemblies are its projects.
// Answers come from the process's SOURCES_FILE, or else from the program's own files.
#pragma once

#include "base/error.h"
#include "record/records.h"

struct source_line {
    struct span file;
    uint64_t line; // 0 if unknown
};

struct sources;

// `entry` may be NULL. `command` is the first word of the command line. NULL when memory runs out.
struct sources *sources_open(const char *process_folder, const struct record_image *entry,
                             const char *command);
void sources_close(struct sources *sources);

// Only the first call does anything.
void sources_read_projects(struct sources *sources);
// True also for the entry assembly.
bool sources_is_project(struct sources *sources, struct span assembly);
// A sentence on why that may have given a wrong answer, or NULL.
const char *sources_trouble(struct sources *sources);
struct source_line sources_line(struct sources *sources, const struct record_function *function,
                                const struct record_image *image, uint32_t il_offset);

// Rewrites SOURCES_FILE, if the answers so far have added to it.
bool sources_save(struct sources *sources, struct error *error);
