#include "cli/show/disassembly.h"

#include "base/arena.h"
#include "base/map.h"
#include "cli/show/zydis_library.h"
#include "record/body_parts.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    UNDECODED_LINE_BYTES = 8
};

static const struct zydis_library *zydis;

struct disassembly {
    const struct record_body *body;
    ZydisDecoder decoder;
    ZydisFormatter formatter;
    struct map names;  // address -> struct span
    struct map labels; // address -> its number, or 0 if no instruction starts there
    struct arena arena;
    size_t offset;
    struct span in_rax; // the method whose code or cell rax points to
};

struct decoded {
    uint64_t address;
    size_t size;
    bool is_valid;
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static void decode(const struct disassembly *disassembly, size_t offset, struct decoded *out)
{
    const uint8_t *bytes = disassembly->body->code.data + offset;
    size_t left = disassembly->body->code.size - offset;
    *out = (struct decoded){.address = disassembly->body->code_address + offset};
#ifdef HAS_ZYDIS_4
    ZyanStatus status = zydis->DecoderDecodeFull(&disassembly->decoder, bytes, left,
                                                 &out->instruction, out->operands);
#else
    ZyanStatus status =
        zydis->DecoderDecodeBuffer(&disassembly->decoder, bytes, left, &out->instruction);
    memcpy(out->operands, out->instruction.operands, sizeof out->operands);
#endif
    out->is_valid = ZYAN_SUCCESS(status);
    out->size = out->is_valid ? out->instruction.length : 1;
}

static bool format(const struct disassembly *disassembly, const struct decoded *decoded, char *text,
                   size_t size)
{
#ifdef HAS_ZYDIS_4
    return ZYAN_SUCCESS(zydis->FormatterFormatInstruction(
        &disassembly->formatter, &decoded->instruction, decoded->operands,
        decoded->instruction.operand_count_visible, text, size, decoded->address, NULL));
#else
    return ZYAN_SUCCESS(zydis->FormatterFormatInstruction(
        &disassembly->formatter, &decoded->instruction, text, size, decoded->address));
#endif
}

static void prepare_zydis(struct disassembly *disassembly)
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
    (void)zydis->DecoderInit(&disassembly->decoder, ZYDIS_MACHINE_MODE_LONG_64,
                             ZYDIS_STACK_WIDTH_64);
#else
    (void)zydis->DecoderInit(&disassembly->decoder, ZYDIS_MACHINE_MODE_LONG_64,
                             ZYDIS_ADDRESS_WIDTH_64);
#endif
    (void)zydis->FormatterInit(&disassembly->formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        (void)zydis->FormatterSetProperty(&disassembly->formatter, settings[i].property,
                                          settings[i].value);
}

static bool is_branch(const struct decoded *decoded)
{
    ZydisInstructionCategory category = decoded->instruction.meta.category;
    return decoded->is_valid &&
           (category == ZYDIS_CATEGORY_CALL || category == ZYDIS_CATEGORY_COND_BR ||
            category == ZYDIS_CATEGORY_UNCOND_BR);
}

// Where a branch leads, or the cell that it goes through. 0 if only a register tells.
static uint64_t branch_address(const struct decoded *decoded)
{
    ZyanU64 address = 0;
    return is_branch(decoded) &&
                   ZYAN_SUCCESS(zydis->CalcAbsoluteAddress(&decoded->instruction, decoded->operands,
                                                           decoded->address, &address))
               ? address
               : 0;
}

static uint64_t local_destination(const struct disassembly *disassembly,
                                  const struct decoded *decoded)
{
    uint64_t address =
        decoded->operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? branch_address(decoded) : 0;
    return address - disassembly->body->code_address < disassembly->body->code.size ? address : 0;
}

static bool place_labels(struct disassembly *disassembly)
{
    struct decoded decoded;
    for (size_t offset = 0; offset < disassembly->body->code.size; offset += decoded.size) {
        decode(disassembly, offset, &decoded);
        uint64_t destination = local_destination(disassembly, &decoded);
        if (destination && !map_insert(&disassembly->labels, destination))
            return false;
    }
    uint64_t count = 0;
    for (size_t offset = 0; offset < disassembly->body->code.size; offset += decoded.size) {
        decode(disassembly, offset, &decoded);
        struct map_slot *slot = map_find(&disassembly->labels, decoded.address);
        if (slot)
            slot->number = ++count;
    }
    return true;
}

static bool read_names(struct disassembly *disassembly)
{
    struct reader targets = reader_of(disassembly->body->call_targets);
    for (struct call_target target; call_target_next(&targets, &target);) {
        struct span *name = arena_allocate(&disassembly->arena, sizeof *name);
        if (!name || (target.address && !map_put(&disassembly->names, target.address, name)))
            return false;
        *name = target.name;
    }
    return true;
}

bool disassembly_can_decode(void)
{
    zydis = zydis_library_load();
    return zydis != NULL;
}

struct disassembly *disassembly_open(const struct record_body *body)
{
    struct disassembly *disassembly = calloc(1, sizeof *disassembly);
    if (!disassembly)
        return NULL;
    disassembly->body = body;
    if (!disassembly_can_decode())
        return disassembly;
    prepare_zydis(disassembly);
    if (read_names(disassembly) && place_labels(disassembly))
        return disassembly;
    disassembly_close(disassembly);
    return NULL;
}

void disassembly_close(struct disassembly *disassembly)
{
    if (!disassembly)
        return;
    map_free(&disassembly->names);
    map_free(&disassembly->labels);
    arena_free(&disassembly->arena);
    free(disassembly);
}

static struct span name_at(const struct disassembly *disassembly, uint64_t address)
{
    const struct span *name = map_get(&disassembly->names, address);
    return name ? *name : (struct span){0};
}

static unsigned label_at(const struct disassembly *disassembly, uint64_t address)
{
    const struct map_slot *slot = map_find(&disassembly->labels, address);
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
static struct span follow_target(struct disassembly *disassembly, const struct decoded *decoded)
{
    const ZydisDecodedOperand *operands = decoded->operands;
    struct span target = {0};
    if (is_branch(decoded)) {
        target =
            is_rax(operands) ? disassembly->in_rax : name_at(disassembly, branch_address(decoded));
        disassembly->in_rax = (struct span){0};
    } else if (changes_rax(decoded)) {
        if (decoded->instruction.mnemonic == ZYDIS_MNEMONIC_MOV &&
            operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
            target = name_at(disassembly, operands[1].imm.value.u);
        disassembly->in_rax = target;
    }
    return target;
}

static void take_undecoded(struct disassembly *disassembly, struct machine_instruction *line)
{
    const struct record_body *body = disassembly->body;
    size_t left = body->code.size - disassembly->offset;
    *line = (struct machine_instruction){
        .address = body->code_address + disassembly->offset,
        .bytes = {body->code.data + disassembly->offset,
                  left < UNDECODED_LINE_BYTES ? left : UNDECODED_LINE_BYTES},
        .text = "(not decoded)",
    };
    disassembly->offset += line->bytes.size;
}

bool disassembly_next(struct disassembly *disassembly, struct machine_instruction *instruction)
{
    if (disassembly->offset >= disassembly->body->code.size)
        return false;
    if (!zydis) {
        take_undecoded(disassembly, instruction);
        return true;
    }
    struct decoded decoded;
    decode(disassembly, disassembly->offset, &decoded);
    *instruction = (struct machine_instruction){
        .address = decoded.address,
        .bytes = {disassembly->body->code.data + disassembly->offset, decoded.size},
        .label = label_at(disassembly, decoded.address),
    };
    disassembly->offset += decoded.size;
    if (instruction->label || !decoded.is_valid)
        disassembly->in_rax = (struct span){0};
    if (!decoded.is_valid ||
        !format(disassembly, &decoded, instruction->text, sizeof instruction->text)) {
        (void)snprintf(instruction->text, sizeof instruction->text, "(bad)");
        return true;
    }
    instruction->mnemonic = zydis->MnemonicGetString(decoded.instruction.mnemonic);
    instruction->jumps_label = label_at(disassembly, local_destination(disassembly, &decoded));
    instruction->target = follow_target(disassembly, &decoded);
    return true;
}
