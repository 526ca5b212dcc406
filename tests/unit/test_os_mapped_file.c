#include "os/mapped_file.h"
#include "support/synthetic.h"

#include <stdio.h>
#include <unistd.h>

static void what_is_cut_from_a_mapped_file_reads_as_zeros(UNUSED void **state)
{
    enum {
        SIZE = 1 << 18
    };
    FILE *stream = tmpfile();
    assert_non_null(stream);
    int descriptor = fileno(stream);
    assert_int_equal(pwrite(descriptor, "a", 1, 0), 1);
    assert_int_equal(pwrite(descriptor, "z", 1, SIZE - 1), 1);
    struct mapped_file files[2];
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_true(mapped_file_open(&files[i], descriptor, SIZE));
    const volatile uint8_t *bytes = files[0].bytes.data;
    assert_int_equal(bytes[SIZE - 1], 'z');

    assert_int_equal(ftruncate(descriptor, 1), 0);
    assert_int_equal(bytes[0], 'a');
    assert_int_equal(bytes[SIZE - 1], 0);
    mapped_file_close(&files[0]);
    assert_int_equal(files[1].bytes.data[SIZE - 1], 0);
    mapped_file_close(&files[1]);
    (void)fclose(stream);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_cut_from_a_mapped_file_reads_as_zeros),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
