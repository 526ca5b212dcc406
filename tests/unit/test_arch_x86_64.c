#include "arch/arch.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define BYTES(...) ((const uint8_t[]){__VA_ARGS__})
#define CODE(...) ((struct span){BYTES(__VA_ARGS__), sizeof BYTES(__VA_ARGS__)})

static void expect_target(struct arch_target target, uint64_t address, bool may_be_code,
                          bool may_be_cell)
{
    assert_int_equal(target.address, address);
    assert_int_equal(target.may_be_code, may_be_code);
    assert_int_equal(target.may_be_cell, may_be_cell);
}

static void calls_and_jumps_count_from_their_end(UNUSED void **state)
{
    // nop; call +16; jmp -16; call [rip + 256]; jmp [rip - 1]; mov rax, 0x807060504030201
    struct span code =
        CODE(0x90, 0xE8, 16, 0, 0, 0, 0xE9, 0xF0, 0xFF, 0xFF, 0xFF, 0xFF, 0x15, 0, 1, 0, 0, 0xFF,
             0x25, 0xFF, 0xFF, 0xFF, 0xFF, 0x48, 0xB8, 1, 2, 3, 4, 5, 6, 7, 8);
    uintptr_t start = (uintptr_t)code.data;
    expect_target(arch_target_at(code, 0), 0, false, false);
    expect_target(arch_target_at(code, 1), start + 6 + 16, true, false);
    expect_target(arch_target_at(code, 6), start + 11 - 16, true, false);
    expect_target(arch_target_at(code, 11), start + 17 + 256, false, true);
    expect_target(arch_target_at(code, 17), start + 23 - 1, false, true);
    expect_target(arch_target_at(code, 23), 0x807060504030201, true, true);
}

static void an_instruction_that_is_cut_short_has_no_target(UNUSED void **state)
{
    const struct span cut[] = {CODE(0xE8, 1, 0, 0), CODE(0xFF), CODE(0xFF, 0x15, 1, 0, 0),
                               CODE(0x48, 0xB8, 1, 2, 3, 4, 5, 6, 7)};
    for (size_t i = 0; i < COUNT_OF(cut); i++)
        expect_target(arch_target_at(cut[i], 0), 0, false, false);
}

static void the_call_before_a_return_address_is_found(UNUSED void **state)
{
    expect_target(arch_call_before(BYTES(0x90, 0xE8, 0xF0, 0xFF, 0xFF, 0xFF), 0x1000), 0xFF0, true,
                  false);
    expect_target(arch_call_before(BYTES(0xFF, 0x15, 0x20, 0, 0, 0), 0x1000), 0x1020, false, true);
    struct arch_target through_register =
        arch_call_before(BYTES(0x90, 0x90, 0x90, 0x90, 0xFF, 0xD0), 0x1000);
    assert_false(through_register.may_be_code || through_register.may_be_cell);
}

static struct arch_frame_shape shape_of(struct span prologue)
{
    uint8_t bytes[ARCH_PROLOGUE_BYTES] = {0};
    memcpy(bytes, prologue.data, prologue.size);
    return arch_frame_shape_of(bytes);
}

static void a_prologue_tells_where_the_return_address_lies(UNUSED void **state)
{
    // push rbp
    assert_true(shape_of(CODE(0x55, 0x48, 0x8B, 0xEC)).has_frame_pointer);
    // push rax
    assert_int_equal(shape_of(CODE(0x50, 0xFF, 0x15)).bytes, 16);
    // push r15; push rbx; sub rsp, 24
    assert_int_equal(shape_of(CODE(0x41, 0x57, 0x53, 0x48, 0x83, 0xEC, 24)).bytes, 48);
    // vzeroupper; sub rsp, 0x108
    assert_int_equal(shape_of(CODE(0xC5, 0xF8, 0x77, 0x48, 0x81, 0xEC, 8, 1, 0, 0)).bytes, 0x110);
    const struct span unknown[] = {
        CODE(0x48, 0x8B, 0x45, 0, 0x50),                // an OSR frame: mov rax, [rbp]; push rax
        CODE(0xE9, 1, 2, 3, 4),                         // another library's patch
        CODE(0x53, 0x4C, 0x8D, 0x9C, 0x24, 0, 0, 0, 0), // a frame of many pages
    };
    for (size_t i = 0; i < COUNT_OF(unknown); i++)
        assert_false(shape_of(unknown[i]).has_frame_pointer || shape_of(unknown[i]).bytes);
}

static void references_in_a_copy_count_from_its_address(UNUSED void **state)
{
    // call +16; mov rax, 1; call [rax]; mov r11, 2
    struct span code = CODE(0xE8, 16, 0, 0, 0, 0x48, 0xB8, 1, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0x10, 0x49,
                            0xBB, 2, 0, 0, 0, 0, 0, 0, 0);
    struct arch_reference near = arch_reference_at(code, 0, 0x1000);
    struct arch_reference far = arch_reference_at(code, 5, 0x1000);
    struct arch_reference load = arch_reference_at(code, 17, 0x1000);
    expect_target(near.target, 0x1015, true, false);
    expect_target(far.target, 1, false, true);
    expect_target(load.target, 2, true, false);
    assert_true(near.is_call && near.size == 5 && far.is_call && far.size == 12 && !load.is_call);
    assert_int_equal(arch_reference_at((struct span){code.data, code.size - 1}, 17, 0).size, 0);
}

static void only_an_exact_entry_stub_leads_to_a_method(UNUSED void **state)
{
    uint8_t stub[] = {0xFF, 0x25, 0xFA, 0x3F, 0, 0, 0x4C, 0x8B, 0x15, 0xFB, 0x3F, 0, 0};
    assert_int_equal(arch_entry_stub_method_cell(stub, 0x10000), 0x10000 + sizeof stub + 0x3FFB);
    for (size_t i = 0; i < sizeof stub; i++) {
        stub[i] ^= 1;
        assert_int_equal(arch_entry_stub_method_cell(stub, 0x10000), 0);
        stub[i] ^= 1;
    }
}

static void a_context_stub_loads_r10_and_no_other_register(UNUSED void **state)
{
    assert_int_equal(
        arch_context_stub_cell(BYTES(0x4C, 0x8B, 0x15, 0xF0, 0xFF, 0xFF, 0xFF), 0x1000),
        0x1000 + 7 - 16);
    assert_int_equal(arch_context_stub_cell(BYTES(0x48, 0x8B, 0x05, 0x10, 0, 0, 0), 0x1000), 0);
}

static void each_form_of_patch_is_a_jump(UNUSED void **state)
{
    const uint8_t *direct = BYTES(0xE9, 16, 0, 0, 0);
    struct arch_jump jump = arch_jump_at(direct, 1);
    assert_true(jump.size == 5 && jump.is_direct && jump.operand == (uintptr_t)direct + 21);

    const uint8_t *through_cell = BYTES(0xFF, 0x25, 2, 0, 0, 0);
    jump = arch_jump_at(through_cell, 6);
    assert_true(jump.size == 6 && !jump.is_direct && jump.operand == (uintptr_t)through_cell + 8);

    jump = arch_jump_at(BYTES(0x48, 0xB8, 1, 2, 3, 4, 5, 6, 7, 8, 0xFF, 0xE0), 12);
    assert_true(jump.size == 12 && !jump.is_direct && !jump.operand);
}

static void ordinary_code_is_no_jump_and_is_not_read_past_its_end(UNUSED void **state)
{
    assert_int_equal(arch_jump_at(BYTES(0xC3), 1).size, 0);
    assert_int_equal(arch_jump_at(BYTES(0xFF, 0xE0), 2).size, 0);
    assert_int_equal(arch_jump_at(BYTES(0x48, 0xB8, 1, 2, 3, 4, 5, 6, 7, 8, 0xC3), 11).size, 0);
}

static void a_context_gives_its_stack_pointer_only_if_it_holds_one(UNUSED void **state)
{
    uint64_t context[20] = {[19] = 0x7000};
    const uint8_t *bytes = (const uint8_t *)context;
    assert_int_equal(arch_context_stack_pointer((struct span){bytes, sizeof context}), 0x7000);
    assert_int_equal(arch_context_stack_pointer((struct span){bytes, sizeof context - 1}), 0);
    assert_int_equal(arch_context_stack_pointer((struct span){NULL, sizeof context}), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_and_jumps_count_from_their_end),
        cmocka_unit_test(an_instruction_that_is_cut_short_has_no_target),
        cmocka_unit_test(the_call_before_a_return_address_is_found),
        cmocka_unit_test(a_prologue_tells_where_the_return_address_lies),
        cmocka_unit_test(references_in_a_copy_count_from_its_address),
        cmocka_unit_test(only_an_exact_entry_stub_leads_to_a_method),
        cmocka_unit_test(a_context_stub_loads_r10_and_no_other_register),
        cmocka_unit_test(each_form_of_patch_is_a_jump),
        cmocka_unit_test(ordinary_code_is_no_jump_and_is_not_read_past_its_end),
        cmocka_unit_test(a_context_gives_its_stack_pointer_only_if_it_holds_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
