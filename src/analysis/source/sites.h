// Turns one process's stacks into source lines, sites and generators. docs/sites.md explains those.
//
// `struct sites` owns everything that it returns, which lasts until sites_close. Even its queries
// fill caches, so only one thread may use it at a time.
#pragma once

#include "analysis/common/selection.h"
#include "analysis/source/origin.h"
#include "record/cursor.h"
#include "record/recording.h"

struct image;
struct sites;

// No file is read until the first query. The arguments are borrowed, and must outlive the result.
// Returns NULL when memory runs out.
struct sites *sites_open(const struct recorded_process *process, const struct cursor *cursor,
                         const struct selection *selection);
void sites_close(struct sites *sites);
// This is optional. A caller that passes in every record of its cursor, from the first, saves the
// sites from reading the records a second time.
void sites_follow(struct sites *sites, const struct record *record);

// These two return NULL for stack 0, for a stack whose record was lost, and when memory runs out.
const struct origin *sites_origin(struct sites *sites, uint64_t stack);
const struct source_stack *sites_stack(struct sites *sites, uint64_t stack);

// The metadata of an assembly, or NULL if its file is missing or is another build.
const struct image *sites_metadata(struct sites *sites, const struct record_image *image);
// Describes a method of a file as a site, at its first line. `name` is the compiled one. False when
// memory runs out.
bool sites_method_origin(struct sites *sites, const struct record_image *image, uint32_t token,
                         struct span name, struct origin *origin);

// Reads the list of the program's own assemblies now, and not at the first query that needs it. The
// entry assembly must have been recorded by now.
void sites_read_projects(struct sites *sites);
// Returns a sentence for the user on why the sites so far may be wrong, or NULL.
const char *sites_trouble(const struct sites *sites);

// Looks up the lines and the hidden frames of every stack, and stores them in the recording with
// the names of the program's projects. The recording then reads the same on a machine without the
// program's files. This also seals the processes that have ended, so call it only when the
// recording is done.
bool sites_store(const struct recording *recording, struct error *error);
