#include "cli/audit/audit_assemblies.h"

#include "analysis/audit/audit_reducer.h"
#include "base/hash.h"
#include "os/atomic_file.h"

#include <ctype.h>
#include <errno.h>
#include <sha2.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LONGEST_NAME = 100
};

bool assembly_saver_open(struct assembly_saver *saver, struct error *error)
{
    struct stat status;
    if (mkdir(saver->folder, 0700) == 0 ||
        (errno == EEXIST && stat(saver->folder, &status) == 0 && S_ISDIR(status.st_mode)))
        return true;
    return error_set(error,
                     "cannot make the folder '%s': %s.\n"
                     "Give --save-assemblies a folder that you may write.",
                     saver->folder, strerror(errno));
}

void assembly_saver_close(struct assembly_saver *saver)
{
    for (struct map_slot *slot = NULL; (slot = map_next(&saver->pieces, slot));)
        buffer_free(slot->pointer);
    map_free_with_values(&saver->pieces);
    map_free(&saver->saved);
}

// The recorded program chose the name, so slashes and a leading dot or dash are replaced: the file
// must neither land outside the folder nor be hidden.
static void append_file_name(struct buffer *path, struct span name)
{
    for (size_t i = 0; i < name.size && i < LONGEST_NAME; i++) {
        uint8_t letter = name.data[i];
        bool is_plain =
            (letter < 0x80 && isalnum(letter)) || (i && (letter == '.' || letter == '-'));
        buffer_append_u8(path, is_plain ? letter : '_');
    }
    buffer_append_text(path, name.size ? "" : "_");
}

static bool save(struct assembly_saver *saver, struct span name, const char *hash,
                 struct span bytes)
{
    struct buffer path = {0};
    buffer_printf(&path, "%s/", saver->folder);
    append_file_name(&path, name);
    buffer_printf(&path, "-%s.dll", hash);
    int failure = path.failed ? ENOMEM : atomic_file_save(buffer_text(&path), 0600, bytes);
    if (failure) {
        saver->has_failed = true;
        (void)error_set(&saver->error,
                        "cannot write '%s': %s.\n"
                        "Give --save-assemblies a folder that you may write, with room.",
                        buffer_text(&path), strerror(failure));
    }
    buffer_free(&path);
    return !failure;
}

static struct buffer *pieces_of(struct assembly_saver *saver, uint64_t key)
{
    struct buffer *bytes = map_get(&saver->pieces, key);
    if (bytes)
        return bytes;
    bytes = calloc(1, sizeof *bytes);
    if (bytes && map_put(&saver->pieces, key, bytes))
        return bytes;
    free(bytes);
    return NULL;
}

static enum reduction take(void *state, const struct event *event)
{
    struct assembly_saver *saver = state;
    const struct record_image_bytes *piece = &event->record->image_bytes;
    char text[SHA256_TEXT_SIZE];
    struct span hash = event->image ? audit_image_hash(event->image, text) : (struct span){0};
    uint64_t key = hash_key(hash, 0);
    if (!hash.size || map_find(&saver->saved, key))
        return REDUCE_MORE;
    // Several processes may be writing the same assembly at once.
    struct buffer *bytes = pieces_of(saver, hash_pair(key, event->process->started_unix_ns));
    if (!bytes)
        return REDUCE_OUT_OF_MEMORY;
    if (!piece->offset)
        buffer_clear(bytes);
    if (piece->offset == bytes->size)
        buffer_append_span(bytes, piece->bytes);
    if (bytes->failed)
        return REDUCE_OUT_OF_MEMORY;
    if (bytes->size < event->image->size)
        return REDUCE_MORE;

    char actual[SHA256_DIGEST_STRING_LENGTH];
    bool is_saved = span_is(hash, SHA256Data(bytes->data, bytes->size, actual)) &&
                    save(saver, event->image->name, text, buffer_span(bytes));
    buffer_free(bytes);
    *bytes = (struct buffer){0};
    return !is_saved || map_insert(&saver->saved, key) ? REDUCE_MORE : REDUCE_OUT_OF_MEMORY;
}

struct reducer assembly_saver_reducer(struct assembly_saver *saver)
{
    return (struct reducer){saver, saver->folder ? RECORDS_OF(RECORD_IMAGE_BYTES) : 0, take, NULL};
}

bool assembly_saver_check(const struct assembly_saver *saver, const struct audit *audit,
                          struct error *error)
{
    if (saver->has_failed)
        return error_set(error, "%s", saver->error.message);
    for (size_t i = 0; saver->folder && i < audit_entry_count(audit); i++) {
        const struct audit_fact *fact = &audit_entry_at(audit, i)->fact;
        if (fact->kind == FACT_BYTES && !map_find(&saver->saved, hash_key(fact->sha256, 0)))
            return error_set(error,
                             "cannot save the assembly '%s': its bytes are not in the recording, "
                             "or not all of them.\nRecord from the start with --assemblies.",
                             (const char *)fact->subject.data);
    }
    return true;
}
