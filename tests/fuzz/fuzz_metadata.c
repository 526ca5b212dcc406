// A file as an assembly in both layouts, and as a single-file program.
#include "analysis/source/pdb_search.h"
#include "analysis/source/program_files.h"
#include "analysis/source/projects.h"
#include "cil/check_scope.h"
#include "metadata/debug_directory.h"
#include "metadata/lookup.h"
#include "metadata/names.h"
#include "metadata/ready_to_run.h"
#include "metadata/references.h"
#include "support/fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    MOST_ROWS = 64 // of each table; more would only slow the search
};

static void name_row(const struct image *image, uint32_t token)
{
    struct naming naming = {.scope = &image->scope};
    struct buffer name = {0}, signature = {0};
    (void)name_type(&naming, token, &name);
    REQUIRE(name.size <= NAME_MAX_BYTES);
    buffer_clear(&name);
    (void)name_field(&naming, token, &name);
    REQUIRE(name.size <= NAME_MAX_BYTES);
    buffer_clear(&name);
    (void)name_method(&naming, token, &name, &signature);
    REQUIRE(name.size <= NAME_MAX_BYTES && signature.size <= NAME_MAX_BYTES);
    fuzz_touch(lookup_member_name(image, token));
    buffer_free(&name);
    buffer_free(&signature);
}

static void read_method(const struct image *image, uint32_t token)
{
    fuzz_touch(lookup_parameter_name(image, token, token % 3));
    (void)lookup_attribute(image, token, "AsyncStateMachineAttribute");
    (void)ready_to_run_has_method(image, token);
    struct builder builder = {0};
    uint32_t type = reference_type(&builder, image, tables_owner(&image->tables, token));
    (void)reference_method(&builder, image, token, type);
    builder_free(&builder);
    struct method_body body;
    struct il_fault fault;
    struct span bytes = image_at(image, tables_cell(&image->tables, token, COLUMN_METHOD_DEF_RVA));
    fuzz_touch(bytes);
    if (method_body_read(bytes, &body))
        (void)il_check_in_scope(image, &image->scope, token, &body, &fault);
}

static void read_table(const struct image *image, enum table_id table)
{
    const struct tables *tables = &image->tables;
    uint32_t count = tables_row_count(tables, table);
    for (uint32_t row = 1; count && row <= count + 1 && row <= MOST_ROWS; row++) {
        uint32_t token = token_of(table, row);
        name_row(image, token);
        if (table == TABLE_METHOD_DEF)
            read_method(image, token);
    }
    uint32_t last = token_of(table, count);
    for (unsigned column = 0; count && column <= SCHEMA_MAX_COLUMNS; column++) {
        (void)tables_reference(tables, last, column);
        fuzz_touch(tables_string(tables, last, column));
        fuzz_touch(tables_blob(tables, last, column));
        fuzz_touch(tables_guid(tables, last, column));
    }
}

static void read_image(const struct image *image)
{
    fuzz_touch(image_assembly_name(image));
    fuzz_touch(image_mvid(image));
    (void)image_entry_point(image);
    struct debug_directory debug = debug_directory_read(image);
    fuzz_touch(debug.pdb_path);
    fuzz_touch(debug.embedded_pdb);
    for (unsigned table = 0; table < TABLE_COUNT; table++)
        read_table(image, table);
    struct buffer text = {0};
    for (uint32_t offset = 0; offset < 16; offset++)
        (void)image->scope.calls->literal(&image->scope, token_of(TABLE_USER_STRING, offset),
                                          &text);
    buffer_free(&text);
    (void)lookup_method(image, lookup_type(image, "Shop", "Program"), "Main", "()");
    (void)lookup_field(image, lookup_type(image, "Shop", "Cart`1"), "Total", "decimal");
    (void)lookup_type_reference(image, "System", "Object");
    (void)lookup_signature(image, span_of("\7\1\10"));
}

static int open_input(const void *file, UNUSED const char *path)
{
    return dup(*(const int *)file);
}

static void touch_project(UNUSED void *state, struct span assembly)
{
    fuzz_touch(assembly);
}

// Every path leads to the input.
static void search_files(struct span input, const uint8_t pdb_id[PDB_ID_SIZE])
{
    int file = memfd_create("input", 0);
    REQUIRE(write(file, input.data, input.size) == (ssize_t)input.size);
    file_open_through(open_input, &file);
    struct bundle bundle = {0};
    struct pdb_search search = {0};
    struct record_image image = {
        .name = span_of("App"), .path = span_of("/App.dll"), .pdb_id = {pdb_id, PDB_ID_SIZE}};
    bundle_open(&bundle, span_of("/App"));
    (void)pdb_search_find(&search, &image, &bundle);
    struct buffer trouble = {0};
    projects_list(image.path, &bundle, touch_project, NULL, &trouble);
    buffer_free(&trouble);
    pdb_search_free(&search);
    bundle_close(&bundle);
    file_open_through(NULL, NULL);
    (void)close(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct image image;
    struct debug_directory debug = {0};
    if (image_open(&image, data, size, IMAGE_MAPPED))
        read_image(&image);
    if (image_open(&image, data, size, IMAGE_FLAT)) {
        read_image(&image);
        debug = debug_directory_read(&image);
    }
    search_files((struct span){data, size}, debug.pdb_id);
    return 0;
}
