#include "os/own_memory.h"
#include "os/own_process.h"
#include "os/own_socket.h"
#include "support/synthetic.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <unistd.h>

static void a_read_stops_where_a_mapping_ends(UNUSED void **state)
{
    size_t page = own_page_bytes();
    uint8_t *pages = sparse_pages_new(2 * page);
    uint8_t copy[8] = {0};
    struct memory_reader reader = {0};
    assert_int_equal(munmap(pages + page, page), 0);
    pages[page - 1] = 42;
    uintptr_t end = (uintptr_t)pages + page;

    assert_int_equal(memory_reader_copy(&reader, end - 1, copy, sizeof copy), 1);
    assert_int_equal(copy[0], 42);
    assert_int_equal(memory_reader_copy(&reader, end, copy, 1), MEMORY_UNMAPPED);
    assert_int_equal(memory_reader_copy(&reader, UINT64_MAX, copy, 1), MEMORY_UNMAPPED);
    memory_reader_close(&reader);

    sparse_pages_clear(pages, page);
    assert_int_equal(pages[page - 1], 0);
}

static void only_large_mappings_of_generated_code_count(UNUSED void **state)
{
    const size_t size = 1 << 20;
    int wanted = memfd_create("wanted", 0), other = memfd_create("other", 0);
    uint64_t before = own_generated_code_bytes("wanted", 0);
    void *mappings[] = {
        mmap(NULL, size, PROT_READ | PROT_EXEC, MAP_SHARED, wanted, 0),
        mmap(NULL, size, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
        mmap(NULL, size, PROT_READ, MAP_SHARED, wanted, 0),
        mmap(NULL, size, PROT_READ | PROT_EXEC, MAP_SHARED, other, 0),
    };
    assert_int_equal(own_generated_code_bytes("wanted", 0) - before, 2 * size);
    assert_int_equal(own_generated_code_bytes("wanted", size), 0);
    for (size_t i = 0; i < COUNT_OF(mappings); i++)
        assert_int_equal(munmap(mappings[i], size), 0);
    close(wanted);
    close(other);
}

static void a_command_line_that_does_not_fit_ends_in_dots(UNUSED void **state)
{
    uint8_t text[PATH_MAX];
    assert_true(own_command_line(text, sizeof text) > 8);
    assert_string_equal((const char *)text, program_invocation_name);
    assert_int_equal(own_command_line(text, 8), 8);
    assert_string_equal((const char *)text + 4, "...");
}

static void a_descriptor_that_the_program_reused_is_left_open(void **state)
{
    const struct synthetic *made = *state;
    struct own_socket listening = {0}, client = {0};
    assert_int_equal(own_socket_listen(&listening, made->root, "socket", 1), 0);
    assert_true(own_socket_is_intact(&listening));
    assert_false(own_socket_accept(&listening, &client));

    int folder = open(made->root, O_RDONLY | O_DIRECTORY);
    int reused = dup2(folder, listening.descriptor);
    assert_false(own_socket_is_intact(&listening));
    own_socket_close(&listening);
    assert_int_equal(unlinkat(reused, "socket", 0), 0);
    close(reused);
    close(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYNTHETIC_TEST(a_read_stops_where_a_mapping_ends),
        SYNTHETIC_TEST(only_large_mappings_of_generated_code_count),
        SYNTHETIC_TEST(a_command_line_that_does_not_fit_ends_in_dots),
        SYNTHETIC_TEST(a_descriptor_that_the_program_reused_is_left_open),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
