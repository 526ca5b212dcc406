#include "analysis/source/sources.h"

#include "analysis/source/pdb_search.h"
#include "analysis/source/program_files.h"
#include "analysis/source/projects.h"
#include "base/arena.h"
#include "base/hash.h"
#include "base/map.h"
#include "metadata/pdb.h"
#include "os/atomic_file.h"
#include "record/folder.h"
#include "record/frames.h"
#include "record/layout.h"
#include "record/scanner.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct sources {
    const char *folder;
    const struct record_image *entry;
    char *executable; // set only for a single-file program
    struct bundle bundle;
    struct pdb_search search;
    struct arena arena;
    struct map lines;       // struct source_line, by function and offset; NULL if there is none
    struct map files;       // the text of each file's name, by its hash
    struct map gaps;        // struct span, by the two functions
    struct map projects;    // a set of the hashes of the projects' names
    struct buffer contents; // what SOURCES_FILE held, and what has been learnt since
    struct buffer trouble;  // why the projects are unknown
    bool projects_known;
    bool has_unsaved;
    bool is_from_later_version;
};

// The result is empty when memory runs out.
static struct span intern_file(struct sources *sources, struct span name)
{
    struct map_slot *file = map_insert(&sources->files, hash_key(name, name.size));
    if (file && !file->pointer)
        file->pointer = (void *)arena_copy(&sources->arena, name).data;
    return file && file->pointer ? (struct span){file->pointer, name.size} : (struct span){0};
}

static const struct source_line *remember_line(struct sources *sources,
                                               const struct record_line *record)
{
    struct span file = intern_file(sources, record->file);
    struct source_line *line = arena_allocate(&sources->arena, sizeof *line);
    if (!file.size || !line ||
        !map_put(&sources->lines, hash_pair(record->function, record->il_offset), line))
        return NULL;
    *line = (struct source_line){file, record->line};
    record_encode(&(struct record){.type = RECORD_LINE, .line = *record}, &sources->contents);
    return line;
}

static void remember_gap(struct sources *sources, const struct record_gap *gap)
{
    struct span *paths = arena_allocate(&sources->arena, sizeof *paths);
    if (paths && (*paths = arena_copy(&sources->arena, gap->paths)).data &&
        map_put(&sources->gaps, hash_pair(gap->function, gap->callee), paths))
        record_encode(&(struct record){.type = RECORD_GAP, .gap = *gap}, &sources->contents);
}

static void remember_project(void *state, struct span assembly)
{
    struct sources *sources = state;
    uint64_t key = hash_key(assembly, 0);
    if (!map_find(&sources->projects, key) && map_insert(&sources->projects, key))
        record_encode(&(struct record){.type = RECORD_PROJECT, .project = {assembly}},
                      &sources->contents);
}

static void read_stored(struct sources *sources)
{
    int file = folder_open_file(sources->folder, SOURCES_FILE);
    if (file < 0)
        return;
    struct scanner scanner = {0};
    scanner_start(&scanner, file);
    for (struct record record; scanner_next(&scanner, &record);) {
        if (record.type == RECORD_LINE && record.line.line && record.line.file.size)
            (void)remember_line(sources, &record.line);
        else if (record.type == RECORD_PROJECT)
            remember_project(sources, record.project.assembly);
        else if (record.type == RECORD_GAP)
            remember_gap(sources, &record.gap);
    }
    sources->projects_known = sources->projects.count > 0;
    sources->is_from_later_version = scanner.faults.newer_version || scanner.faults.unknown_records;
    scanner_free(&scanner);
}

struct sources *sources_open(const char *process_folder, const struct record_image *entry,
                             const char *command)
{
    struct sources *sources = calloc(1, sizeof *sources);
    if (!sources)
        return NULL;
    sources->folder = process_folder;
    sources->entry = entry;
    // In a single-file program, an assembly's path is only a name. The program is then found by its
    // command.
    if (entry && span_starts_with(entry->path, "/")) {
        sources->search.program = entry->path;
    } else if ((sources->executable = path_of_command(command))) {
        sources->search.program = span_of(sources->executable);
        bundle_open(&sources->bundle, sources->search.program);
    }
    buffer_append_text(&sources->contents, SEGMENT_MAGIC);
    buffer_append_u32(&sources->contents, FORMAT_VERSION);
    read_stored(sources);
    return sources;
}

void sources_close(struct sources *sources)
{
    if (!sources)
        return;
    bundle_close(&sources->bundle);
    pdb_search_free(&sources->search);
    arena_free(&sources->arena);
    map_free(&sources->lines);
    map_free(&sources->files);
    map_free(&sources->gaps);
    map_free(&sources->projects);
    buffer_free(&sources->contents);
    buffer_free(&sources->trouble);
    free(sources->executable);
    free(sources);
}

void sources_read_projects(struct sources *sources)
{
    if (!sources->projects_known && sources->entry) {
        sources->projects_known = true;
        projects_list(sources->entry->path, &sources->bundle, remember_project, sources,
                      &sources->trouble);
        // A list that holds only the entry assembly is not worth saving.
        size_t entry_count =
            map_find(&sources->projects, hash_key(sources->entry->name, 0)) != NULL;
        sources->has_unsaved |= sources->projects.count > entry_count;
    }
}

bool sources_is_project(struct sources *sources, struct span assembly)
{
    sources_read_projects(sources);
    return (sources->entry && span_equals(assembly, sources->entry->name)) ||
           map_find(&sources->projects, hash_key(assembly, 0));
}

const char *sources_trouble(struct sources *sources)
{
    return sources->trouble.size ? buffer_text(&sources->trouble) : NULL;
}

struct source_line sources_line_in(struct sources *sources, const struct record_image *image,
                                   uint32_t method, uint32_t il_offset)
{
    // Only the program's own assemblies are unpacked from a bundle. Unpacking the framework's would
    // cost much and find nothing.
    const struct bundle *bundle =
        sources_is_project(sources, image->name) ? &sources->bundle : NULL;
    const struct tables *pdb = pdb_search_find(&sources->search, image, bundle);
    struct sequence_point point;
    struct source_line line = {0};
    struct buffer file = {0};
    if (pdb && pdb_locate(pdb, method, il_offset, &point) &&
        pdb_append_document_name(pdb, point.document, &file) &&
        (line.file = intern_file(sources, buffer_span(&file))).size)
        line.line = point.line;
    buffer_free(&file);
    return line;
}

static const struct source_line *look_up(struct sources *sources,
                                         const struct record_function *function,
                                         const struct record_image *image, uint32_t il_offset)
{
    struct source_line found =
        sources_line_in(sources, image, (uint32_t)function->token, il_offset);
    if (!found.line)
        return NULL;
    sources->has_unsaved = true;
    return remember_line(sources,
                         &(struct record_line){function->id, il_offset, found.line, found.file});
}

struct source_line sources_line(struct sources *sources, const struct record_function *function,
                                const struct record_image *image, uint32_t il_offset)
{
    if (!function || !function->token || !image || il_offset == IL_OFFSET_UNKNOWN)
        return (struct source_line){0};
    uint64_t key = hash_pair(function->id, il_offset);
    const struct map_slot *known = map_find(&sources->lines, key);
    const struct source_line *line =
        known ? known->pointer : look_up(sources, function, image, il_offset);
    if (line)
        return *line;
    (void)map_insert(&sources->lines, key);
    return (struct source_line){0};
}

const struct bundle *sources_bundle(const struct sources *sources)
{
    return &sources->bundle;
}

const struct span *sources_gap(const struct sources *sources, uint64_t function, uint64_t callee)
{
    return map_get(&sources->gaps, hash_pair(function, callee));
}

void sources_add_gap(struct sources *sources, const struct record_gap *gap)
{
    remember_gap(sources, gap);
    sources->has_unsaved = true;
}

bool sources_save(struct sources *sources, struct error *error)
{
    if (!sources->has_unsaved || sources->is_from_later_version)
        return true;
    struct buffer path = {0};
    buffer_printf(&path, "%s/" SOURCES_FILE, sources->folder);
    int cause = sources->contents.failed || path.failed
                    ? ENOMEM
                    : atomic_file_save(buffer_text(&path), 0600, buffer_span(&sources->contents));
    buffer_free(&path);
    return !cause ||
           error_set(error,
                     "cannot keep source lines in %s: %s.\n"
                     "The recording shows them only while the program's PDBs stay in place.",
                     sources->folder, strerror(cause));
}
