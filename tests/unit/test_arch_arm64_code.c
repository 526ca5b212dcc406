// GNU objdump reads the words as the instructions in the comments.
#include "arch/arm64_code.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define CODE(...)                                                    \
    ((struct span){(const uint8_t *)(const uint32_t[]){__VA_ARGS__}, \
                   sizeof((const uint32_t[]){__VA_ARGS__})})
// mov x1, #0x5678; movk x1, #0x1234, lsl #16; movk x1, #0x7f00, lsl #32
#define FAR_INTO_X1 0xD28ACF01, 0xF2A24681, 0xF2CFE001
#define LOAD_X1 0xF9400021 // ldr x1, [x1]
#define CALL_X1 0xD63F0020 // blr x1
#define FAR UINT64_C(0x7F0012345678)
#define HERE UINT64_C(0x500000)

enum kind {
    NOTHING,
    LOAD,
    CALL_OF_CODE,
    CALL_THROUGH_CELL
};

static void expect(struct span code, enum kind kind, uint64_t address, uint32_t size)
{
    struct arch_reference reference = arm64_reference_at(code, 0, HERE);
    assert_int_equal(reference.size, size);
    assert_int_equal(reference.is_call, kind >= CALL_OF_CODE);
    assert_int_equal(reference.target.may_be_cell, kind == CALL_THROUGH_CELL);
    assert_int_equal(reference.target.may_be_code, kind == LOAD || kind == CALL_OF_CODE);
    assert_int_equal(reference.target.address, address);
}

static void calls_are_followed_from_their_first_instruction(UNUSED void **state)
{
    expect(CODE(0x94000400), CALL_OF_CODE, HERE + 0x1000, 4); // bl
    expect(CODE(0x17FFFFFF), CALL_OF_CODE, HERE - 4, 4);      // b
    expect(CODE(FAR_INTO_X1, CALL_X1), CALL_OF_CODE, FAR, 16);
    expect(CODE(FAR_INTO_X1, LOAD_X1, CALL_X1), CALL_THROUGH_CELL, FAR, 20);
    // A tail call: ldp x29, x30, [sp], #16; autiasp; br x1
    expect(CODE(FAR_INTO_X1, LOAD_X1, 0xA8C17BFD, 0xD50323BF, 0xD61F0020), CALL_THROUGH_CELL, FAR,
           28);
    // mov x1, #-1; movk x1, #0, lsl #48
    expect(CODE(0x92800001, 0xF2E00001, CALL_X1), CALL_OF_CODE, 0xFFFFFFFFFFFF, 12);
}

static void an_address_that_does_not_reach_the_call_is_only_loaded(UNUSED void **state)
{
    expect(CODE(FAR_INTO_X1), LOAD, FAR, 12);
    expect(CODE(FAR_INTO_X1, 0xD63F0040), LOAD, FAR, 12);                // blr x2
    expect(CODE(FAR_INTO_X1, LOAD_X1, LOAD_X1, CALL_X1), LOAD, FAR, 12); // two loads
    expect(CODE(FAR_INTO_X1, 0xF9402421, CALL_X1), LOAD, FAR, 12);       // ldr x1, [x1, #0x48]
    expect(CODE(FAR_INTO_X1, 0xA9400402, CALL_X1), LOAD, FAR, 12);       // ldp x2, x1, [x0]
    expect(CODE(FAR_INTO_X1, 0x94000400, CALL_X1), LOAD, FAR, 12);       // another call between
    expect(CODE(0xD28ACF01, CALL_X1), NOTHING, 0, 0);                    // a small number
}

static void virtual_calls_are_not_taken_for_direct_ones(UNUSED void **state)
{
    // mov x11, #0x5678; movk x11, #0x1234, lsl #16; ldr x1, [x11]
    expect(CODE(0xD28ACF0B, 0xF2A2468B, 0xF9400161, CALL_X1), NOTHING, 0, 0);
    // adrp x11, one page back; add x11, x11, #0x18; mov w0, #1; ldr x1, [x11]
    struct span precompiled = CODE(0xF0FFFFEB, 0x9100616B, 0x52800020, 0xF9400161, CALL_X1);
    expect(precompiled, CALL_THROUGH_CELL, HERE - 0x1000 + 0x18, 20);
    assert_true(arm64_last_call(precompiled, HERE).may_dispatch);
    assert_false(arm64_last_call(CODE(FAR_INTO_X1, LOAD_X1, CALL_X1), HERE).may_dispatch);
}

static void only_the_last_call_is_the_one_that_returns(UNUSED void **state)
{
    assert_int_equal(arm64_last_call(CODE(0x94000400, FAR_INTO_X1, CALL_X1), HERE).address, FAR);
    assert_int_equal(arm64_last_call(CODE(FAR_INTO_X1, CALL_X1, CALL_X1), HERE).address, 0);
    assert_int_equal(arm64_last_call(CODE(0x17FFFFFF), HERE).address, 0);
}

static void entry_stubs_are_known_for_pages_of_any_size(UNUSED void **state)
{
    const uint32_t jump = 0xD61F0160, barrier = 0xD50339BF; // br x11; dmb ishld
    // ldr x11, 16 KB on; and ldr x12, 8 bytes past that
    assert_int_equal(arm64_entry_stub_method_cell(CODE(0x5802000B, jump, 0x5802000C), HERE),
                     HERE + 0x4008);
    assert_int_equal(
        arm64_entry_stub_method_cell(CODE(0x5808000B, jump, barrier, 0x5807FFEC), HERE),
        HERE + 0x10008);
    assert_int_equal(
        arm64_entry_stub_method_cell(CODE(0x5802000B, jump, barrier, 0x5802000C), HERE), 0);
    assert_int_equal(arm64_entry_stub_method_cell(CODE(0x5802000B, CALL_X1, 0x5802000C), HERE), 0);
    // ldr x10; ldr x12; br x10
    assert_int_equal(arm64_context_stub_cell(CODE(0x5802004A, 0x5801FFEC, 0xD61F0140), HERE),
                     HERE + 0x4000);
    assert_int_equal(arm64_context_stub_cell(CODE(0x5802000B, jump, 0x5802000C), HERE), 0);
}

static void a_patch_starts_with_a_jump(UNUSED void **state)
{
    assert_int_equal(arm64_first_jump(CODE(0x14000010), HERE).target.address, HERE + 0x40);
    assert_int_equal(arm64_first_jump(CODE(0x58000049, 0xD61F0120), HERE).size, 8); // ldr x9; br x9
    assert_int_equal(arm64_first_jump(CODE(0x58000049), HERE).size, 0);
    assert_int_equal(arm64_first_jump(CODE(0xA9BF7BFD, 0x910003FD), HERE).size, 0); // a prologue
}

static void nothing_is_read_between_instructions_or_past_the_end(UNUSED void **state)
{
    struct span code = CODE(FAR_INTO_X1, LOAD_X1, CALL_X1);
    for (size_t size = 0; size < code.size; size++) {
        for (size_t offset = 0; offset <= size; offset++) {
            struct arch_reference cut =
                arm64_reference_at((struct span){code.data, size}, offset, HERE);
            assert_false(cut.is_call);
            assert_in_range(cut.size, 0, offset ? 0 : size);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_are_followed_from_their_first_instruction),
        cmocka_unit_test(an_address_that_does_not_reach_the_call_is_only_loaded),
        cmocka_unit_test(virtual_calls_are_not_taken_for_direct_ones),
        cmocka_unit_test(only_the_last_call_is_the_one_that_returns),
        cmocka_unit_test(entry_stubs_are_known_for_pages_of_any_size),
        cmocka_unit_test(a_patch_starts_with_a_jump),
        cmocka_unit_test(nothing_is_read_between_instructions_or_past_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
