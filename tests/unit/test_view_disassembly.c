// Listings of machine code, with their labels and the names of what they call.
#include "record/body_parts.h"
#include "view/methods/disassembly.h"

#include <elf.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define CODE(type, ...)                                          \
    ((struct span){(const uint8_t *)(const type[]){__VA_ARGS__}, \
                   sizeof((const type[]){__VA_ARGS__})})

enum {
    START = 0x10000
};

static void expect_listing(uint64_t machine, struct span code, const char *expected)
{
    struct buffer targets = {0}, text = {0};
    call_target_append(&targets, &(struct call_target){0x7F0012345678, span_of("Far")});
    call_target_append(&targets, &(struct call_target){START + 0x1000, span_of("Near")});
    const struct record_body body = {
        .code = code, .code_address = START, .call_targets = buffer_span(&targets)};
    struct disassembly *disassembly = disassembly_open(&body, machine);
    for (struct machine_instruction next; disassembly_next(disassembly, &next);) {
        if (next.label)
            buffer_printf(&text, "L%u: ", next.label);
        buffer_append_text(&text, next.labelled_text);
        if (next.target.size)
            buffer_printf(&text, " ; %.*s", (int)next.target.size, next.target.data);
        buffer_append_u8(&text, '\n');
    }
    disassembly_close(disassembly);
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&targets);
    buffer_free(&text);
}

static void x64_calls_are_named_until_rax_changes(UNUSED void **state)
{
#define LOAD_FAR 0x48, 0xB8, 0x78, 0x56, 0x34, 0x12, 0x00, 0x7F, 0, 0
    expect_listing(EM_X86_64,
                   CODE(uint8_t, 0xE8, 0xFB, 0x0F, 0, 0, 0xFF, 0x15, 0xF5, 0x0F, 0, 0, LOAD_FAR,
                        0xFF, 0x10, LOAD_FAR, 0xB0, 0x01, 0xFF, 0xD0, 0x75, 0xFC, 0x06),
                   "call 0x11000 ; Near\n"
                   "call qword ptr [0x11000] ; Near\n"
                   "movabs rax, 0x7f0012345678 ; Far\n"
                   "call qword ptr [rax] ; Far\n"
                   "movabs rax, 0x7f0012345678 ; Far\n"
                   "mov al, 1\n"
                   "L1: call rax\n"
                   "jne L1\n"
                   "(bad)\n");
}

static void x64_stays_in_step_after_a_vector_instruction_that_is_too_new(UNUSED void **state)
{
    // vpdpbusd ymm0, ymm1, [rax + rbx + 0x1234]; vaddph zmm0, zmm1, [rbp + 0x40];
    // vcmpph k1, zmm0, [rip], 5
    expect_listing(EM_X86_64,
                   CODE(uint8_t, 0xC4, 0xE2, 0x75, 0x50, 0x84, 0x18, 0x34, 0x12, 0, 0, 0xC3, 0x62,
                        0xF5, 0x74, 0x48, 0x58, 0x45, 0x01, 0xC3, 0x62, 0xF3, 0x7C, 0x48, 0xC2,
                        0x0D, 0, 0, 0, 0, 0x05, 0xC3),
                   "(not decoded)\nret\n(not decoded)\nret\n(not decoded)\nret\n");
}

static void arm64_calls_are_named_and_jumps_keep_their_operands(UNUSED void **state)
{
    expect_listing(EM_AARCH64,
                   CODE(uint32_t, 0x94000400, 0xD28ACF01, 0xF2A24681, 0xF2CFE001, 0xF9400021,
                        0xD63F0020, 0x34FFFF60, 0x37180040, 0x54FFFF01, 0xFFFFFFFF),
                   "L1: bl #0x11000 ; Near\n"
                   "L2: mov x1, #0x5678\n"
                   "movk x1, #0x1234, lsl #16\n"
                   "movk x1, #0x7f00, lsl #32\n"
                   "ldr x1, [x1]\n"
                   "blr x1 ; Far\n"
                   "cbz w0, L2\n"
                   "tbnz w0, #3, L3\n"
                   "b.ne L1\n"
                   "L3: (not decoded)\n");
}

static void code_of_another_processor_is_left_as_bytes(UNUSED void **state)
{
    const uint64_t machines[] = {EM_ARM, UINT64_C(1) << 32 | EM_X86_64};
    const char *const names[] = {"it is for arm32", "another processor"};
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        expect_listing(machines[i], span_of("\xC3"), "(not decoded)\n");
        struct buffer note = {0};
        disassembly_append_obstacle(machines[i], &note);
        assert_non_null(strstr(buffer_text(&note), names[i]));
        buffer_free(&note);
    }
}

static void any_bytes_are_listed_once_and_in_order(UNUSED void **state)
{
    uint64_t seed = 1;
    for (size_t round = 0; round < 400; round++) {
        uint8_t bytes[101];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (uint8_t)((seed = seed * 6364136223846793005U + 1) >> 56);
        const struct record_body body = {.code = {bytes, sizeof bytes}, .code_address = seed};
        struct disassembly *disassembly =
            disassembly_open(&body, round % 2 ? EM_X86_64 : EM_AARCH64);
        size_t size = 0;
        for (struct machine_instruction next; disassembly_next(disassembly, &next);
             size += next.bytes.size)
            assert_ptr_equal(next.bytes.data, bytes + size);
        assert_int_equal(size, sizeof bytes);
        disassembly_close(disassembly);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(x64_calls_are_named_until_rax_changes),
        cmocka_unit_test(x64_stays_in_step_after_a_vector_instruction_that_is_too_new),
        cmocka_unit_test(arm64_calls_are_named_and_jumps_keep_their_operands),
        cmocka_unit_test(code_of_another_processor_is_left_as_bytes),
        cmocka_unit_test(any_bytes_are_listed_once_and_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
