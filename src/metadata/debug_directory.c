#include "metadata/debug_directory.h"

#include "base/reader.h"

enum {
    ENTRY_CODE_VIEW = 2,
    ENTRY_EMBEDDED_PDB = 17,
    PORTABLE_MINOR_VERSION = 0x504D,
    CODE_VIEW_MAGIC = 0x53445352, // "RSDS"
    GUID_SIZE = 16,
};

static void read_code_view(struct span data, uint32_t stamp, struct debug_directory *directory)
{
    struct reader reader = reader_of(data);
    uint32_t magic = reader_u32(&reader);
    struct span guid = reader_take(&reader, GUID_SIZE);
    (void)reader_u32(&reader); // age
    struct span path = reader_take(&reader, reader_left(&reader));
    if (magic != CODE_VIEW_MAGIC || !guid.data || !path.data)
        return;
    memcpy(directory->pdb_id, guid.data, GUID_SIZE);
    memcpy(directory->pdb_id + GUID_SIZE, &stamp, sizeof stamp);
    directory->pdb_path = (struct span){path.data, strnlen((const char *)path.data, path.size)};
    directory->has_pdb = true;
}

struct debug_directory debug_directory_read(const struct image *image)
{
    struct debug_directory directory = {0};
    struct reader entries = reader_of(image_debug_directory(image));
    while (reader_left(&entries)) {
        (void)reader_u32(&entries); // characteristics
        uint32_t stamp = reader_u32(&entries);
        (void)reader_u16(&entries); // major version
        uint16_t minor_version = reader_u16(&entries);
        uint32_t type = reader_u32(&entries);
        uint32_t size = reader_u32(&entries);
        struct reader contents = reader_of(image_at(image, reader_u32(&entries)));
        (void)reader_u32(&entries); // the same place, as a file offset
        struct span data = reader_take(&contents, size);

        // A ReadyToRun image also has an entry for its native symbols, with another version.
        if (type == ENTRY_CODE_VIEW && minor_version == PORTABLE_MINOR_VERSION)
            read_code_view(data, stamp, &directory);
        else if (type == ENTRY_EMBEDDED_PDB)
            directory.embedded_pdb = data;
    }
    return directory;
}
