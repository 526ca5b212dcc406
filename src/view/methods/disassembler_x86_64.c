// Disassembles x86-64 in Intel syntax with Zydis, labels the targets of jumps, and names the
// methods that are called. All that readers know of this processor is here.
#include "base/arena.h"
#include "base/map.h"
#include "record/body_parts.h"
#include "view/methods/disassembler.h"
#include "view/methods/zydis_library.h"

#include <stdio.h>
#include <stdlib.h>

static const struct zydis_library *zydis;

struct x86_code {
    const struct record_body *body;
    ZydisDecoder decoder;
    ZydisFormatter formatter;
    struct map names;  // address -> struct span
    struct map labels; // address -> its number, or 0 if no instruction starts there
    struct arena arena;
    struct span in_rax; // the method whose code or cell rax points to
};

struct decoded {
    uint64_t address;
    size_t size;
    bool is_valid;
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static void decode(const struct x86_code *code, size_t offset, struct decoded *out)
{
    const uint8_t *bytes = code->body->code.data + offset;
    size_t left = code->body->code.size - offset;
    *out = (struct decoded){.address = code->body->code_address + offset};
#ifdef HAS_ZYDIS_4
    ZyanStatus status =
        zydis->DecoderDecodeFull(&code->decoder, bytes, left, &out->instruction, out->operands);
#else
    ZyanStatus status = zydis->DecoderDecodeBuffer(&code->decoder, bytes, left, &out->instruction);
    memcpy(out->operands, out->instruction.operands, sizeof out->operands);
#endif
    out->is_valid = ZYAN_SUCCESS(status);
    out->size = out->is_valid ? out->instruction.length : 1;
}

static bool format(const struct x86_code *code, const struct decoded *decoded, char *text,
                   size_t size)
{
#ifdef HAS_ZYDIS_4
    return ZYAN_SUCCESS(zydis->FormatterFormatInstruction(
        &code->formatter, &decoded->instruction, decoded->operands,
        decoded->instruction.operand_count_visible, text, size, decoded->address, NULL));
#else
    return ZYAN_SUCCESS(zydis->FormatterFormatInstruction(&code->formatter, &decoded->instruction,
                                                          text, size, decoded->address));
#endif
}

static void prepare_zydis(struct x86_code *code)
{
    static const struct {
        ZydisFormatterProperty property;
        ZyanUPointer value;
    } settings[] = {
        {ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE},
        {ZYDIS_FORMATTER_PROP_FORCE_SIZE, ZYAN_TRUE},
        {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED},
        {ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED},
        {ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED},
    };
#ifdef HAS_ZYDIS_4
    (void)zydis->DecoderInit(&code->decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
#else
    (void)zydis->DecoderInit(&code->decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_ADDRESS_WIDTH_64);
#endif
    (void)zydis->FormatterInit(&code->formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        (void)zydis->FormatterSetProperty(&code->formatter, settings[i].property,
                                          settings[i].value);
}

static bool is_branch(const struct decoded *decoded)
{
    ZydisInstructionCategory category = decoded->instruction.meta.category;
    return decoded->is_valid &&
           (category == ZYDIS_CATEGORY_CALL || category == ZYDIS_CATEGORY_COND_BR ||
            category == ZYDIS_CATEGORY_UNCOND_BR);
}

// The address that a branch leads to, or that of the cell which it jumps through. It is 0 if the
// address is in a register.
static uint64_t branch_address(const struct decoded *decoded)
{
    ZyanU64 address = 0;
    return is_branch(decoded) &&
                   ZYAN_SUCCESS(zydis->CalcAbsoluteAddress(&decoded->instruction, decoded->operands,
                                                           decoded->address, &address))
               ? address
               : 0;
}

static uint64_t local_destination(const struct x86_code *code, const struct decoded *decoded)
{
    uint64_t address =
        decoded->operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? branch_address(decoded) : 0;
    return address - code->body->code_address < code->body->code.size ? address : 0;
}

static bool place_labels(struct x86_code *code)
{
    struct decoded decoded;
    for (size_t offset = 0; offset < code->body->code.size; offset += decoded.size) {
        decode(code, offset, &decoded);
        uint64_t destination = local_destination(code, &decoded);
        if (destination && !map_insert(&code->labels, destination))
            return false;
    }
    uint64_t count = 0;
    for (size_t offset = 0; offset < code->body->code.size; offset += decoded.size) {
        decode(code, offset, &decoded);
        struct map_slot *slot = map_find(&code->labels, decoded.address);
        if (slot)
            slot->number = ++count;
    }
    return true;
}

static bool read_names(struct x86_code *code)
{
    struct reader targets = reader_of(code->body->call_targets);
    for (struct call_target target; call_target_next(&targets, &target);) {
        struct span *name = arena_allocate(&code->arena, sizeof *name);
        if (!name || (target.address && !map_put(&code->names, target.address, name)))
            return false;
        *name = target.name;
    }
    return true;
}

static bool load(const char *path)
{
    zydis = zydis_library_load(path);
    return zydis != NULL;
}

static void close_code(void *state)
{
    struct x86_code *code = state;
    map_free(&code->names);
    map_free(&code->labels);
    arena_free(&code->arena);
    free(code);
}

static void *open_code(const struct record_body *body)
{
    struct x86_code *code = calloc(1, sizeof *code);
    if (!code)
        return NULL;
    code->body = body;
    prepare_zydis(code);
    if (read_names(code) && place_labels(code))
        return code;
    close_code(code);
    return NULL;
}

static struct span name_at(const struct x86_code *code, uint64_t address)
{
    const struct span *name = map_get(&code->names, address);
    return name ? *name : (struct span){0};
}

static unsigned label_at(const struct x86_code *code, uint64_t address)
{
    const struct map_slot *slot = map_find(&code->labels, address);
    return slot ? (unsigned)slot->number : 0;
}

// Whether the operand is rax or [rax].
static bool is_rax(const ZydisDecodedOperand *operand)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return operand->reg.value == ZYDIS_REGISTER_RAX;
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.base == ZYDIS_REGISTER_RAX &&
           operand->mem.index == ZYDIS_REGISTER_NONE && operand->mem.disp.value == 0;
}

static bool changes_rax(const struct decoded *decoded)
{
    for (size_t i = 0; i < decoded->instruction.operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE &&
            zydis->RegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value) ==
                ZYDIS_REGISTER_RAX)
            return true;
    }
    return false;
}

// A far method is reached in two steps: its address goes into rax, and then rax is called.
static struct span follow_target(struct x86_code *code, const struct decoded *decoded)
{
    const ZydisDecodedOperand *operands = decoded->operands;
    struct span target = {0};
    if (is_branch(decoded)) {
        target = is_rax(operands) ? code->in_rax : name_at(code, branch_address(decoded));
        code->in_rax = (struct span){0};
    } else if (changes_rax(decoded)) {
        if (decoded->instruction.mnemonic == ZYDIS_MNEMONIC_MOV &&
            operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
            target = name_at(code, operands[1].imm.value.u);
        code->in_rax = target;
    }
    return target;
}

static void decode_next(void *state, size_t offset, struct machine_instruction *instruction)
{
    struct x86_code *code = state;
    struct decoded decoded;
    decode(code, offset, &decoded);
    *instruction = (struct machine_instruction){
        .address = decoded.address,
        .bytes = {code->body->code.data + offset, decoded.size},
        .label = label_at(code, decoded.address),
    };
    if (instruction->label || !decoded.is_valid)
        code->in_rax = (struct span){0};
    if (!decoded.is_valid || !format(code, &decoded, instruction->text, sizeof instruction->text)) {
        (void)snprintf(instruction->text, sizeof instruction->text, "(bad)");
        return;
    }
    instruction->mnemonic = zydis->MnemonicGetString(decoded.instruction.mnemonic);
    instruction->jumps_label = label_at(code, local_destination(code, &decoded));
    instruction->target = follow_target(code, &decoded);
}

const struct disassembler disassembler_x86_64 = {
    .machine = "x64",
    .library_file = ZYDIS_FILE,
    .library_name = "Zydis",
    .load = load,
    .open = open_code,
    .decode = decode_next,
    .close = close_code,
};
