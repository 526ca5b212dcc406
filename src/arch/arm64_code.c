#include "arch/arm64_code.h"

#include <string.h>

// An instruction is of a form if it has these bits under the mask. The rest are its operands.
struct form {
    uint32_t mask, bits;
};

static const struct form jump_direct = {0xFC000000, 0x14000000};   // b
static const struct form call_direct = {0xFC000000, 0x94000000};   // bl
static const struct form jump_register = {0xFFFFFC1F, 0xD61F0000}; // br
static const struct form call_register = {0xFFFFFC1F, 0xD63F0000}; // blr
static const struct form branch_or_system = {0x1C000000, 0x14000000};
static const struct form hint = {0xFFFFF01F, 0xD503201F};          // nop, autiasp and the like
static const struct form move_zeroing = {0xFF800000, 0xD2800000};  // movz x
static const struct form move_inverted = {0xFF800000, 0x92800000}; // movn x
static const struct form move_keeping = {0xFF800000, 0xF2800000};  // movk x
static const struct form page_address = {0x9F000000, 0x90000000};  // adrp
static const struct form add_constant = {0xFFC00000, 0x91000000};  // add x, x, #n
static const struct form load_cell = {0xFFFFFC00, 0xF9400000};     // ldr x, [x]
static const struct form load_literal = {0xFF000000, 0x58000000};  // ldr x, label
static const struct form load_pair = {0x3A400000, 0x28400000};     // ldp
static const struct form load_barrier = {0xFFFFFFFF, 0xD50339BF};  // dmb ishld

enum {
    // The runtime passes a virtual call's cell in x11. Precompiled code passes every call's there.
    CELL_REGISTER = 11,
    HIDDEN_ARGUMENT_REGISTER = 12,
    // Other arguments may be set up, or a frame be left, between an address and its call.
    MOST_INSTRUCTIONS_TO_CALL = 12,
    PAGE_ADDRESS_BITS = 12, // whatever the size of the system's pages
};

// Past the end this gives 0, which is no instruction.
static uint32_t word_at(struct span code, size_t offset)
{
    uint32_t word = 0;
    if (offset < code.size && code.size - offset >= sizeof word)
        memcpy(&word, code.data + offset, sizeof word);
    return word;
}

static bool is(uint32_t word, struct form form)
{
    return (word & form.mask) == form.bits;
}

static uint64_t field(uint32_t word, unsigned lowest, unsigned bits)
{
    return word >> lowest & ((1U << bits) - 1);
}

static uint64_t signed_field(uint32_t word, unsigned lowest, unsigned bits)
{
    uint64_t sign = UINT64_C(1) << (bits - 1);
    return (field(word, lowest, bits) ^ sign) - sign;
}

static uint64_t destination_of(uint32_t word)
{
    return field(word, 0, 5);
}

static uint64_t source_of(uint32_t word)
{
    return field(word, 5, 5);
}

// A move sets 16 bits of its register. This puts a value in their place.
static uint64_t placed(uint32_t move, uint64_t value)
{
    return value << 16 * field(move, 21, 2);
}

// Reads the instructions at `offset` that build one constant. Returns their size, or 0.
static size_t read_constant(struct span code, size_t offset, uint64_t address, uint64_t *value)
{
    uint32_t first = word_at(code, offset);
    size_t size = ARM64_INSTRUCTION_BYTES;
    uint32_t next = word_at(code, offset + size);
    if (is(first, page_address)) {
        uint64_t pages = signed_field(first, 5, 19) << 2 | field(first, 29, 2);
        *value = ((((address + offset) >> PAGE_ADDRESS_BITS) + pages) << PAGE_ADDRESS_BITS) +
                 field(next, 10, 12);
        return is(next, add_constant) && source_of(next) == destination_of(first) &&
                       destination_of(next) == destination_of(first)
                   ? 2 * size
                   : 0;
    }
    if (!is(first, move_zeroing) && !is(first, move_inverted))
        return 0;
    *value = placed(first, field(first, 5, 16)) ^ (is(first, move_inverted) ? UINT64_MAX : 0);
    while (is(next, move_keeping) && destination_of(next) == destination_of(first) &&
           size < sizeof *value / 2 * ARM64_INSTRUCTION_BYTES) {
        *value = (*value & ~placed(next, 0xFFFF)) | placed(next, field(next, 5, 16));
        size += ARM64_INSTRUCTION_BYTES;
        next = word_at(code, offset + size);
    }
    // One move alone makes a number, not an address.
    return size > ARM64_INSTRUCTION_BYTES ? size : 0;
}

// It errs towards true: a store names its register in the same place as a load.
static bool may_change(uint32_t word, uint64_t holder)
{
    if (is(word, branch_or_system))
        return !is(word, hint);
    return destination_of(word) == holder || (is(word, load_pair) && field(word, 10, 5) == holder);
}

// Follows the constant that `load` has built to the call that uses it. Its size is 0 if none does.
static struct arch_reference follow(struct span code, size_t offset, struct arch_reference load)
{
    uint64_t holder = destination_of(word_at(code, offset));
    bool is_cell = false;
    uint32_t size = load.size;
    for (int i = 0; i < MOST_INSTRUCTIONS_TO_CALL; i++) {
        uint32_t word = word_at(code, offset + size);
        size += ARM64_INSTRUCTION_BYTES;
        bool reads_it = source_of(word) == holder;
        if (reads_it && (is(word, call_register) || is(word, jump_register)))
            return (struct arch_reference){
                {load.target.address, .may_be_code = !is_cell, .may_be_cell = is_cell}, size, true};
        if (reads_it && !is_cell && is(word, load_cell)) {
            is_cell = true;
            holder = destination_of(word);
        } else if (!word || may_change(word, holder)) {
            break;
        }
    }
    return (struct arch_reference){0};
}

static struct arch_reference direct_reference(uint32_t word, uint64_t address)
{
    uint64_t distance = signed_field(word, 0, 26) * ARM64_INSTRUCTION_BYTES;
    return (struct arch_reference){
        {address + distance, .may_be_code = true}, ARM64_INSTRUCTION_BYTES, true};
}

struct arch_reference arm64_reference_at(struct span code, size_t offset, uint64_t address)
{
    uint32_t first = offset % ARM64_INSTRUCTION_BYTES ? 0 : word_at(code, offset);
    if (is(first, call_direct) || is(first, jump_direct))
        return direct_reference(first, address + offset);
    struct arch_reference load = {.target.may_be_code = true};
    load.size = first ? (uint32_t)read_constant(code, offset, address, &load.target.address) : 0;
    bool is_precompiled = is(first, page_address);
    bool may_dispatch = destination_of(first) == CELL_REGISTER;
    if (!load.size || (may_dispatch && !is_precompiled))
        return (struct arch_reference){0};
    struct arch_reference call = follow(code, offset, load);
    call.target.may_dispatch = call.size && may_dispatch;
    // What else precompiled code refers to is data of its image.
    return call.size || is_precompiled ? call : load;
}

struct arch_target arm64_last_call(struct span code, uint64_t address)
{
    uint32_t last = word_at(code, code.size - ARM64_INSTRUCTION_BYTES);
    bool is_call = is(last, call_direct) || is(last, call_register);
    for (size_t offset = 0; is_call && offset < code.size; offset += ARM64_INSTRUCTION_BYTES) {
        struct arch_reference reference = arm64_reference_at(code, offset, address);
        if (reference.is_call && offset + reference.size == code.size)
            return reference.target;
    }
    return (struct arch_target){0};
}

// The cell that instruction number `index` loads into that register, or 0.
static uint64_t literal_cell(struct span code, size_t index, uint64_t address, uint64_t holder)
{
    uint32_t word = word_at(code, index * ARM64_INSTRUCTION_BYTES);
    return is(word, load_literal) && destination_of(word) == holder
               ? address + (index + signed_field(word, 5, 19)) * ARM64_INSTRUCTION_BYTES
               : 0;
}

static bool jumps_to(struct span code, size_t index, uint64_t holder)
{
    uint32_t word = word_at(code, index * ARM64_INSTRUCTION_BYTES);
    return is(word, jump_register) && source_of(word) == holder;
}

uint64_t arm64_entry_stub_method_cell(struct span code, uint64_t address)
{
    // ldr x11, cell; br x11; since .NET 10 a barrier; ldr x12, cell + 8
    size_t index = 2;
    index += is(word_at(code, index * ARM64_INSTRUCTION_BYTES), load_barrier);
    uint64_t cell = literal_cell(code, 0, address, CELL_REGISTER);
    uint64_t method_cell = literal_cell(code, index, address, HIDDEN_ARGUMENT_REGISTER);
    return cell && jumps_to(code, 1, CELL_REGISTER) && method_cell == cell + sizeof cell
               ? method_cell
               : 0;
}

uint64_t arm64_context_stub_cell(struct span code, uint64_t address)
{
    // ldr x10, target; ldr x12, cell; br x10. The loads also come in the other order.
    uint64_t cell = literal_cell(code, 1, address, HIDDEN_ARGUMENT_REGISTER);
    return cell ? cell : literal_cell(code, 0, address, HIDDEN_ARGUMENT_REGISTER);
}

struct arch_reference arm64_first_jump(struct span code, uint64_t address)
{
    uint32_t first = word_at(code, 0);
    if (is(first, jump_direct))
        return direct_reference(first, address);
    // ldr xN, target; br xN
    bool is_far = is(first, load_literal) && jumps_to(code, 1, destination_of(first));
    return (struct arch_reference){.size = is_far ? 2 * ARM64_INSTRUCTION_BYTES : 0};
}
