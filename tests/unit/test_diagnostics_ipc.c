#include "diagnostics/ipc.h"
#include "diagnostics/runtime.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cmocka.h>

static void strings_become_counted_utf16(void **state)
{
    (void)state;
    struct buffer out = {0};
    assert_true(ipc_append_string(&out, "a\xC3\xA9\xE7\xA8\x8B\xF0\x9D\x84\x9E"));
    const uint16_t expected[] = {6, 0, 'a', 0xE9, 0x7A0B, 0xD834, 0xDD1E, 0};
    assert_int_equal(out.size, sizeof expected);
    assert_memory_equal(out.data, expected, sizeof expected);
    const char *const wrong[] = {"\x80", "\xC3", "\xC0\xAF", "\xED\xA0\x80", "\xF4\x90\x80\x80"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(ipc_append_string(&out, wrong[i]));
    buffer_free(&out);
}

static void guids_have_the_runtimes_byte_order(void **state)
{
    (void)state;
    struct buffer out = {0};
    assert_true(ipc_append_guid(&out, "{04030201-0605-0807-090a-0B0C0D0E0F10}"));
    for (size_t i = 0; i < 16; i++)
        assert_int_equal(out.data[i], i + 1);
    assert_false(ipc_append_guid(&out, "{04030201-0605"));
    assert_false(ipc_append_guid(&out, "{04030201-0605-0807-090a-0B0C0D0E0F10}x"));
    buffer_free(&out);
}

static struct buffer make_process_info(void)
{
    struct buffer out = {0};
    buffer_append(&out, (const uint8_t[24]){0}, 24);
    const char *const texts[] = {"dotnet Shop.dll", "Linux", "an architecture with a long name",
                                 "Shop", "10.0.12+abc"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        ipc_append_string(&out, texts[i]);
    return out;
}

static void process_info_is_read_whole_or_not_at_all(void **state)
{
    (void)state;
    struct buffer info = make_process_info();
    struct runtime_facts facts;
    for (size_t size = 0; size < info.size; size++)
        assert_false(runtime_decode_facts((struct span){info.data, size}, &facts));
    assert_true(runtime_decode_facts(buffer_span(&info), &facts));
    assert_string_equal(facts.version, "10.0.12");
    assert_string_equal(facts.entry_assembly, "Shop");
    assert_string_equal(facts.architecture, "an architecture");
    assert_int_equal(facts.major, 10);
    buffer_free(&info);
}

static void corrupt_process_info_gives_terminated_texts(void **state)
{
    (void)state;
    unsigned seed = 9;
    for (int round = 0; round < 5000; round++) {
        struct buffer info = make_process_info();
        info.data[(size_t)rand_r(&seed) % info.size] = (uint8_t)rand_r(&seed);
        struct runtime_facts facts;
        memset(&facts, 'x', sizeof facts);
        runtime_decode_facts(buffer_span(&info), &facts);
        assert_non_null(memchr(facts.version, 0, sizeof facts.version));
        assert_non_null(memchr(facts.architecture, 0, sizeof facts.architecture));
        assert_non_null(memchr(facts.entry_assembly, 0, sizeof facts.entry_assembly));
        buffer_free(&info);
    }
}

// Returns the status, or -1.
static int64_t receive(const char *bytes, size_t size)
{
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends), 0);
    assert_int_equal(write(ends[1], bytes, size), size);
    close(ends[1]);
    struct ipc_reply reply = {0};
    bool is_read =
        ipc_receive(&(struct target){.process = -1}, ends[0], 60, &reply, &(struct error){""});
    close(ends[0]);
    buffer_free(&reply.payload);
    return is_read ? (int64_t)reply.status : -1;
}

static void replies_are_checked(void **state)
{
    (void)state;
    const char refusal[] = "DOTNET_IPC_V1\0\x18\0\xFF\xFF\0\0\x6A\x13\x13\x80";
    assert_int_equal(receive(refusal, 24), 0x8013136A);
    for (size_t size = 0; size < 24; size++)
        assert_int_equal(receive(refusal, size), -1);
    assert_int_equal(receive("DOTNET_IPC_V1\0\x14\0\xFF\0\0\0", 20), 0);
    assert_int_equal(receive("DOTNET_IPC_V2\0\x14\0\xFF\0\0\0", 20), -1);
    assert_int_equal(receive("DOTNET_IPC_V1\0\x13\0\xFF\0\0\0", 20), -1);
    assert_int_equal(receive("DOTNET_IPC_V1\0\x14\0\x02\0\0\0", 20), -1);
    // A refusal without a status must not pass for success.
    assert_int_equal(receive("DOTNET_IPC_V1\0\x14\0\xFF\xFF\0\0", 20), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strings_become_counted_utf16),
        cmocka_unit_test(guids_have_the_runtimes_byte_order),
        cmocka_unit_test(process_info_is_read_whole_or_not_at_all),
        cmocka_unit_test(corrupt_process_info_gives_terminated_texts),
        cmocka_unit_test(replies_are_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
