#include "cil/body.h"
#include "metadata/builder.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>

#include <cmocka.h>

// Past 16,383 rows, a reference to a TypeRef takes four bytes.
static void what_is_built_reads_back_with_narrow_and_wide_references(UNUSED void **state)
{
    for (uint32_t count = 3; count < 100000; count *= 6000) {
        struct builder builder = {0};
        uint32_t scope = builder_add(&builder, TABLE_ASSEMBLY_REF, (struct builder_row){0});
        for (uint32_t i = 0; i < 2 * count; i++) {
            char name[16];
            (void)snprintf(name, sizeof name, "T%u", i % count);
            struct builder_row row = {{scope, builder_string(&builder, span_of(name))}};
            assert_int_equal(builder_share(&builder, TABLE_TYPE_REF, row),
                             token_of(TABLE_TYPE_REF, i % count + 1));
        }
        uint32_t last = token_of(TABLE_TYPE_REF, count);
        uint32_t member =
            builder_add(&builder, TABLE_MEMBER_REF,
                        (struct builder_row){{last, 0, builder_blob(&builder, span_of("T0"))}});
        uint32_t address =
            builder_body(&builder, (struct builder_body){span_of("\x14\x26\x2A"), .max_stack = 1});
        uint32_t text = builder_user_string(&builder, span_of("abcd"));
        struct buffer file = {0};
        assert_true(builder_write(&builder, &file));

        struct image image;
        struct method_body body;
        assert_true(image_open(&image, file.data, file.size, IMAGE_FLAT));
        const struct tables *tables = &image.tables;
        assert_int_equal(tables_row_count(tables, TABLE_TYPE_REF), count);
        assert_int_equal(tables_reference(tables, member, COLUMN_MEMBER_REF_PARENT), last);
        assert_int_equal(tables_reference(tables, last, COLUMN_TYPE_REF_SCOPE), scope);
        assert_true(
            span_is(tables_string(tables, token_of(TABLE_TYPE_REF, 3), COLUMN_TYPE_NAME), "T2"));
        assert_true(span_is(tables_blob(tables, member, COLUMN_MEMBER_REF_SIGNATURE), "T0"));
        assert_true(span_is(tables_user_string(tables, text), "abcd"));
        assert_true(method_body_read(image_at(&image, address), &body));
        assert_true(span_is(body.code, "\x14\x26\x2A"));
        buffer_free(&file);
        builder_free(&builder);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_built_reads_back_with_narrow_and_wide_references),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
