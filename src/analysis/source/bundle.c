#include "analysis/source/bundle.h"

#include "analysis/source/program_files.h"
#include "base/reader.h"

#include <unistd.h>

enum {
    BUNDLE_VERSION = 6, // since .NET 6
    LARGEST_HOST = 32 * 1024 * 1024,
    LARGEST_MANIFEST = 1024 * 1024,
    CHUNK_SIZE = 256 * 1024,
    SETTINGS_SIZE = 40, // header fields: where deps.json and runtimeconfig.json lie, and flags
};

// The bundle's signature. It lies in the data of the host executable, right after the 8 bytes that
// give the manifest's offset.
static const uint8_t marker[] = {0x8B, 0x12, 0x02, 0xB9, 0x6A, 0x61, 0x20, 0x38, 0x72, 0x7B, 0x93,
                                 0x02, 0x14, 0xD7, 0xA0, 0x32, 0x13, 0xF5, 0xB9, 0xE6, 0xEF, 0xAE,
                                 0x33, 0x18, 0xEE, 0x3B, 0x2D, 0xCE, 0x24, 0xB3, 0x6A, 0xAE};

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

// Returns the manifest's offset in the file, or 0 if there is none.
static uint64_t find_manifest(int file, size_t size)
{
    uint64_t offset = 0;
    struct buffer chunk = {0};
    for (size_t start = 0; start < smaller(size, LARGEST_HOST); start += CHUNK_SIZE) {
        // Chunks overlap, so that a signature on the border between two is found.
        size_t length = smaller(size - start, CHUNK_SIZE + sizeof offset + sizeof marker);
        if (length < sizeof offset || !file_read(file, start, length, &chunk))
            break;
        const uint8_t *found =
            memmem(chunk.data + sizeof offset, length - sizeof offset, marker, sizeof marker);
        if (found) {
            memcpy(&offset, found - sizeof offset, sizeof offset);
            break;
        }
    }
    buffer_free(&chunk);
    return offset;
}

void bundle_open(struct bundle *bundle, struct span executable)
{
    size_t size = 0;
    bundle->file = file_open_beside(executable, path_base_name(executable), "", &size);
    bundle->is_open = bundle->file >= 0;
    uint64_t offset = bundle->is_open ? find_manifest(bundle->file, size) : 0;
    if (!offset || offset >= size ||
        !file_read(bundle->file, offset, smaller(size - offset, LARGEST_MANIFEST),
                   &bundle->manifest))
        bundle_close(bundle);
}

void bundle_close(struct bundle *bundle)
{
    if (bundle->is_open)
        (void)close(bundle->file);
    buffer_free(&bundle->manifest);
    *bundle = (struct bundle){0};
}

static bool is_named(struct span path, struct span stem, const char *extension)
{
    struct reader reader = reader_of(path);
    return span_equals(reader_take(&reader, stem.size), stem) &&
           span_is(reader_take(&reader, reader_left(&reader)), extension);
}

struct bundled_file {
    uint64_t offset;
    uint64_t size;
    uint64_t deflated_size; // 0 if the file is not compressed
};

static bool find_file(const struct bundle *bundle, struct span stem, const char *extension,
                      struct bundled_file *file)
{
    struct reader manifest = reader_of(buffer_span(&bundle->manifest));
    if (reader_u32(&manifest) != BUNDLE_VERSION)
        return false;
    (void)reader_u32(&manifest); // minor version
    uint32_t count = reader_u32(&manifest);
    (void)reader_counted(&manifest); // the bundle's id
    (void)reader_take(&manifest, SETTINGS_SIZE);
    for (; count && !manifest.failed; count--) {
        file->offset = reader_u64(&manifest);
        file->size = reader_u64(&manifest);
        file->deflated_size = reader_u64(&manifest);
        (void)reader_u8(&manifest); // the kind of file
        if (is_named(reader_counted(&manifest), stem, extension))
            return true;
    }
    return false;
}

bool bundle_has(const struct bundle *bundle, struct span stem, const char *extension)
{
    return find_file(bundle, stem, extension, &(struct bundled_file){0});
}

bool bundle_read(const struct bundle *bundle, struct span stem, const char *extension, size_t limit,
                 struct buffer *out)
{
    struct bundled_file file;
    if (!find_file(bundle, stem, extension, &file) || file.size > limit ||
        file.deflated_size > limit)
        return false;
    if (!file.deflated_size)
        return file_read(bundle->file, file.offset, file.size, out);
    struct buffer deflated = {0};
    bool is_read = file_read(bundle->file, file.offset, file.deflated_size, &deflated) &&
                   file_inflate(buffer_span(&deflated), file.size, out);
    buffer_free(&deflated);
    return is_read;
}
