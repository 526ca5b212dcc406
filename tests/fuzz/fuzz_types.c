// A body's types are checked, and its descriptions are turned into an assembly that must read back.
//
// The input is the IL and the clauses, each with its length as a varint, and then the descriptions.
#include "cil/check_types.h"
#include "export/dll_references.h"
#include "metadata/image.h"
#include "support/fuzz.h"

static void convert(struct span descriptions)
{
    struct builder builder = {0};
    struct reader list = reader_of(descriptions);
    for (struct description each; description_next(&list, &each);) {
        struct dll_references references = {.builder = &builder};
        if (each.token) {
            (void)dll_reference_token(&references, &each, span_of("Name"));
        } else {
            (void)dll_reference_locals(&references, &each);
            (void)dll_reference_own_signature(&references, &each);
        }
    }
    builder_begin_assembly(&builder, "Fuzzed");
    struct buffer file = {0};
    struct image image;
    REQUIRE(builder_write(&builder, &file) && image_open(&image, file.data, file.size, IMAGE_FLAT));
    buffer_free(&file);
    builder_free(&builder);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct reader input = reader_of((struct span){data, size});
    struct span code = reader_counted(&input);
    struct span clauses = reader_counted(&input);
    struct span descriptions = reader_take(&input, reader_left(&input));
    struct il_fault fault;
    if (il_check_types(code, clauses, descriptions, &fault) == IL_BROKEN)
        REQUIRE(fault.rule && fault.message[0] && fault.offset < code.size);
    convert(descriptions);
    return 0;
}
