#include "analysis/projects.h"

#include "analysis/program_files.h"

#include <jansson.h>
#include <strings.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum {
    LARGEST_DEPS_FILE = 16 * 1024 * 1024
};

static bool read_deps(struct span entry_path, const struct bundle *bundle, struct buffer *text)
{
    struct span stem = path_stem(entry_path);
    if (bundle_read(bundle, stem, ".deps.json", LARGEST_DEPS_FILE, text))
        return true;
    size_t size = 0;
    int file = file_open_beside(entry_path, stem, ".deps.json", &size);
    if (file < 0)
        return false;
    bool is_read = size <= LARGEST_DEPS_FILE && file_read(file, 0, size, text);
    (void)close(file);
    return is_read;
}

static json_t *load(struct span entry_path, const struct bundle *bundle)
{
    json_t *root = NULL;
    struct buffer text = {0};
    if (read_deps(entry_path, bundle, &text)) {
        size_t start =
            span_starts_with(buffer_span(&text), BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
        root = json_loadb((const char *)text.data + start, text.size - start, 0, NULL);
    }
    buffer_free(&text);
    return root;
}

void projects_list(struct span entry_path, const struct bundle *bundle,
                   void (*take)(void *state, struct span assembly), void *state)
{
    json_t *root = load(entry_path, bundle);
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
            // A library is named after its package id, which need not be its assembly's name.
            json_t *files = json_object_get(json_object_iter_value(member), "runtime");
            for (void *file = json_object_iter(files); file;
                 file = json_object_iter_next(files, file))
                take(state, path_stem(span_of(json_object_iter_key(file))));
        }
    }
    json_decref(root);
}
