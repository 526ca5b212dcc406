#include "analysis/source/pdb_search.h"

#include "analysis/source/program_files.h"
#include "base/hash.h"
#include "base/reader.h"
#include "metadata/debug_directory.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    LARGEST_PDB = 256 * 1024 * 1024,
    LARGEST_BUNDLED_ASSEMBLY = 256 * 1024 * 1024,
};

struct pdb {
    struct buffer bytes;
    struct tables tables;
};

// An imported trace gives only the id's GUID, and not the time stamp that follows it.
enum {
    PDB_GUID_SIZE = 16
};

static bool has_id(struct span whole, struct span wanted)
{
    return whole.size == PDB_ID_SIZE && span_equals((struct span){whole.data, wanted.size}, wanted);
}

static bool accept_pdb(struct pdb *pdb, struct span id)
{
    return tables_open(&pdb->tables, buffer_span(&pdb->bytes)) && has_id(pdb->tables.pdb_id, id);
}

static bool try_file(struct pdb *pdb, struct span id, struct span neighbour, struct span stem,
                     const char *extension)
{
    size_t size = 0;
    int file = file_open_beside(neighbour, stem, extension, &size);
    if (file < 0)
        return false;
    bool is_read = size <= LARGEST_PDB && file_read(file, 0, strlen("BSJB"), &pdb->bytes) &&
                   span_is(buffer_span(&pdb->bytes), "BSJB") &&
                   file_read(file, 0, size, &pdb->bytes);
    (void)close(file);
    return is_read && accept_pdb(pdb, id);
}

static bool inflate_pdb(struct span embedded, struct buffer *out)
{
    struct reader reader = reader_of(embedded);
    struct span magic = reader_take(&reader, strlen("MPDB"));
    uint32_t size = reader_u32(&reader);
    struct span deflated = reader_take(&reader, reader_left(&reader));
    return span_is(magic, "MPDB") && size <= LARGEST_PDB && file_inflate(deflated, size, out);
}

// Reads the compressed PDB that an assembly embeds. Most embed none, and some are large, so the
// file is mapped and not read whole. It stays mapped only while its headers are read, because a
// mapped file that is cut short raises SIGBUS.
static bool read_embedded(int file, size_t size, struct span id, struct buffer *out)
{
    uint8_t *base = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    if (base == MAP_FAILED)
        return false;
    struct image image;
    struct debug_directory debug = {0};
    if (image_open(&image, base, size, IMAGE_FLAT))
        debug = debug_directory_read(&image);
    size_t offset = debug.embedded_pdb.data ? (size_t)(debug.embedded_pdb.data - base) : 0;
    (void)munmap(base, size);
    return has_id((struct span){debug.pdb_id, PDB_ID_SIZE}, id) &&
           debug.embedded_pdb.size <= LARGEST_PDB &&
           file_read(file, offset, debug.embedded_pdb.size, out);
}

static bool try_embedded(struct pdb *pdb, struct span id, struct span neighbour, struct span stem,
                         const char *extension)
{
    size_t size = 0;
    int file = file_open_beside(neighbour, stem, extension, &size);
    if (file < 0)
        return false;
    struct buffer embedded = {0};
    bool is_found = read_embedded(file, size, id, &embedded) &&
                    inflate_pdb(buffer_span(&embedded), &pdb->bytes) && accept_pdb(pdb, id);
    buffer_free(&embedded);
    (void)close(file);
    return is_found;
}

static bool try_bundle(struct pdb *pdb, const struct record_image *record,
                       const struct bundle *bundle)
{
    struct buffer file = {0};
    struct image image;
    bool is_found = bundle_read(bundle, record->name, ".dll", LARGEST_BUNDLED_ASSEMBLY, &file) &&
                    image_open(&image, file.data, file.size, IMAGE_FLAT) &&
                    inflate_pdb(debug_directory_read(&image).embedded_pdb, &pdb->bytes) &&
                    accept_pdb(pdb, record->pdb_id);
    buffer_free(&file);
    return is_found;
}

static bool try_folder(struct pdb *pdb, const struct record_image *image, struct span neighbour)
{
    struct span given_name = path_base_name(image->pdb_path);
    return try_file(pdb, image->pdb_id, neighbour, given_name, "") ||
           try_file(pdb, image->pdb_id, neighbour, image->name, ".pdb");
}

static bool try_everywhere(struct pdb *pdb, const struct record_image *image, struct span program)
{
    struct span id = image->pdb_id;
    return try_folder(pdb, image, image->path) ||
           try_embedded(pdb, id, image->path, path_base_name(image->path), "") ||
           try_file(pdb, id, image->pdb_path, path_base_name(image->pdb_path), "") ||
           try_folder(pdb, image, program) || try_embedded(pdb, id, program, image->name, ".dll");
}

static void pdb_free(struct pdb *pdb)
{
    if (pdb)
        buffer_free(&pdb->bytes);
    free(pdb);
}

void pdb_search_free(struct pdb_search *search)
{
    for (struct map_slot *slot = NULL; (slot = map_next(&search->found, slot));)
        pdb_free(slot->pointer);
    map_free(&search->found);
    map_free(&search->searched);
}

const struct tables *pdb_search_find(struct pdb_search *search, const struct record_image *image,
                                     const struct bundle *bundle)
{
    if (image->pdb_id.size != PDB_ID_SIZE && image->pdb_id.size != PDB_GUID_SIZE)
        return NULL;
    uint64_t id = hash_key(image->pdb_id, 0);
    struct pdb *pdb = map_get(&search->found, id);
    if (pdb)
        return &pdb->tables;
    uint64_t place = hash_key(image->path, id);
    if (map_find(&search->searched, place) || !map_insert(&search->searched, place))
        return NULL;
    pdb = calloc(1, sizeof *pdb);
    bool is_found = pdb && (try_everywhere(pdb, image, search->program) ||
                            (bundle && try_bundle(pdb, image, bundle)));
    if (is_found && map_put(&search->found, id, pdb))
        return &pdb->tables;
    pdb_free(pdb);
    return NULL;
}
