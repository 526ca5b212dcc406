// Turns one process's stacks into source lines, sites and generators.
#pragma once

#include "analysis/common/selection.h"
#include "analysis/source/origin.h"
#include "record/cursor.h"
#include "record/recording.h"

struct sites;

// Reads no file until something is asked. All that is passed must outlast the result, and all
// that it returns lasts until it is closed. NULL when memory runs out.
struct sites *sites_open(const struct recorded_process *process, const struct cursor *cursor,
                         const struct selection *selection);
void sites_close(struct sites *sites);
// Optional: give it every record of the cursor, from the first, and it reads none of them again.
void sites_follow(struct sites *sites, const struct record *record);

// NULL for stack 0, for one that was lost, and when memory runs out.
const struct origin *sites_origin(struct sites *sites, uint64_t stack);
const struct source_stack *sites_stack(struct sites *sites, uint64_t stack);

// Finds out now which assemblies are the program's own. Its entry assembly must be recorded by now.
void sites_read_projects(struct sites *sites);
// A sentence on why the sites so far may be wrong, or NULL.
const char *sites_trouble(const struct sites *sites);

// Looks up the lines of every stack in the recording, and stores them in it with the names of the
// program's projects, so that it reads alike where the program's files are not. It also seals the
// processes that have ended, so call it when the recording is done.
bool sites_store(const struct recording *recording, struct error *error);
