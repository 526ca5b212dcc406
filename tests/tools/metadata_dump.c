// Prints what src/metadata reads from assemblies and portable PDBs, in the same form as
// tests/programs/MetadataOracle.cs. Usage: metadata_dump FILE...
#include "metadata/image.h"
#include "metadata/names.h"
#include "metadata/signature.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static struct span map_file(const char *path)
{
    int file = open(path, O_RDONLY);
    if (file < 0)
        return (struct span){0};
    struct stat status = {0};
    void *data = MAP_FAILED;
    if (fstat(file, &status) == 0)
        data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    (void)close(file);
    return data == MAP_FAILED ? (struct span){0} : (struct span){data, (size_t)status.st_size};
}

static void dump_layout(const struct tables *tables)
{
    const uint8_t *first = NULL;
    for (unsigned id = 0; id < TABLE_COUNT; id++) {
        const struct table *table = &tables->table[id];
        if (table->row_count == 0)
            continue;
        first = first ? first : table->rows;
        printf("table %02x\t%u rows of %u bytes at %td\n", id, table->row_count,
               table->offsets[table->column_count], table->rows - first);
    }
}

static bool is_field(const struct tables *tables, uint32_t token)
{
    if (token_table(token) != TABLE_MEMBER_REF)
        return token_table(token) == TABLE_FIELD;
    struct reader signature = reader_of(tables_blob(tables, token, COLUMN_MEMBER_REF_SIGNATURE));
    return reader_u8(&signature) == SIGNATURE_FIELD;
}

static void dump_names(const struct image *image, enum table_id table)
{
    struct naming naming = {.scope = &image->scope};
    struct buffer name = {0};
    struct buffer signature = {0};
    for (uint32_t row = 1; row <= tables_row_count(&image->tables, table); row++) {
        uint32_t token = token_of(table, row);
        buffer_clear(&name);
        buffer_clear(&signature);
        bool complete = false;
        if (table == TABLE_TYPE_DEF || table == TABLE_TYPE_REF || table == TABLE_TYPE_SPEC)
            complete = name_type(&naming, token, &name);
        else if (is_field(&image->tables, token))
            complete = name_field(&naming, token, &name);
        else
            complete = name_method(&naming, token, &name, &signature);
        printf("%08x\t%s%s%s\n", token, buffer_text(&name), buffer_text(&signature),
               complete ? "" : "\tincomplete");
    }
    buffer_free(&name);
    buffer_free(&signature);
}

static void dump_image(const struct image *image)
{
    static const enum table_id NAMED[] = {TABLE_TYPE_REF,   TABLE_TYPE_DEF,   TABLE_FIELD,
                                          TABLE_METHOD_DEF, TABLE_MEMBER_REF, TABLE_TYPE_SPEC,
                                          TABLE_METHOD_SPEC};
    struct span name = image_assembly_name(image);
    struct span mvid = image_mvid(image);
    printf("assembly\t%.*s\nmvid\t", (int)name.size, name.data ? (const char *)name.data : "");
    for (size_t i = 0; i < mvid.size; i++)
        printf("%02X", mvid.data[i]);
    printf("\nentry point\t%08x\n", image_entry_point(image));
    printf("ReadyToRun\t%s\n", image->has_ready_to_run_code ? "True" : "False");
    dump_layout(&image->tables);
    for (size_t i = 0; i < COUNT_OF(NAMED); i++)
        dump_names(image, NAMED[i]);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        struct span file = map_file(argv[i]);
        if (!file.data) {
            perror(argv[i]);
            return 1;
        }
        printf("file\t%s\n", argv[i]);
        struct image image;
        struct tables pdb;
        if (image_open(&image, file.data, file.size, IMAGE_FLAT))
            dump_image(&image);
        else if (tables_open(&pdb, file))
            dump_layout(&pdb);
        else
            printf("no metadata\n");
        (void)munmap((void *)file.data, file.size);
    }
    return 0;
}
