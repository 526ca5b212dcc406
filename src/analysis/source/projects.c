#include "analysis/source/projects.h"

#include "analysis/source/host_json.h"
#include "analysis/source/program_files.h"

#include <errno.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

enum {
    LARGEST_DEPS_FILE = 16 * 1024 * 1024
};

// Returns 0 or an errno. EBADMSG means that the bundle has the file, but it cannot be read.
static int read_deps(struct span entry_path, const struct bundle *bundle, struct buffer *text)
{
    struct span stem = path_stem(entry_path);
    if (bundle_read(bundle, stem, ".deps.json", LARGEST_DEPS_FILE, text))
        return 0;
    if (bundle_has(bundle, stem, ".deps.json"))
        return EBADMSG;
    size_t size = 0;
    errno = 0;
    int file = file_open_beside(entry_path, stem, ".deps.json", &size);
    if (file < 0)
        return errno == EACCES ? EACCES : ENOENT;
    int cause = size > LARGEST_DEPS_FILE ? EFBIG : file_read(file, 0, size, text) ? 0 : EIO;
    (void)close(file);
    return cause;
}

static void explain(struct span entry_path, const char *cause, struct buffer *trouble)
{
    struct span stem = path_stem(entry_path);
    buffer_append_span(trouble, stem);
    buffer_printf(trouble,
                  ".deps.json cannot be read (%s), so code that the program's other projects made "
                  "is blamed on their callers. Mend the file, or name them with --mine.",
                  cause);
}

static json_t *load(struct span entry_path, const struct bundle *bundle, struct buffer *trouble)
{
    struct buffer text = {0};
    json_error_t error = {0};
    int cause = read_deps(entry_path, bundle, &text);
    json_t *root = cause ? NULL : host_json_parse(buffer_span(&text), &error);
    buffer_free(&text);
    if (cause && cause != ENOENT) {
        explain(entry_path, cause == EBADMSG ? "it is damaged inside the program" : strerror(cause),
                trouble);
    } else if (!cause && !root) {
        char place[48];
        (void)snprintf(place, sizeof place, "line %d is not JSON", error.line);
        explain(entry_path, place, trouble);
    }
    return root;
}

void projects_list(struct span entry_path, const struct bundle *bundle,
                   void (*take)(void *state, struct span assembly), void *state,
                   struct buffer *trouble)
{
    json_t *root = load(entry_path, bundle, trouble);
    json_t *libraries = json_object_get(root, "libraries");
    json_t *targets = json_object_get(root, "targets");
    for (void *target = json_object_iter(targets); target;
         target = json_object_iter_next(targets, target)) {
        json_t *members = json_object_iter_value(target);
        for (void *member = json_object_iter(members); member;
             member = json_object_iter_next(members, member)) {
            json_t *library = json_object_get(libraries, json_object_iter_key(member));
            const char *type = json_string_value(json_object_get(library, "type"));
            if (!type || strcasecmp(type, "project") != 0)
                continue;
            // A library is named after its package id, which need not be its assembly's name. So
            // take the names of its files.
            json_t *files = json_object_get(json_object_iter_value(member), "runtime");
            for (void *file = json_object_iter(files); file;
                 file = json_object_iter_next(files, file))
                take(state, path_stem(span_of(json_object_iter_key(file))));
        }
    }
    json_decref(root);
}
