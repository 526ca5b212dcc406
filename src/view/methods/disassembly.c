#include "view/methods/disassembly.h"

#include "arch/machines.h"
#include "base/arena.h"
#include "base/map.h"
#include "record/body_parts.h"
#include "view/methods/disassembler.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    UNDECODED_LINE_BYTES = 8
};

static const struct disassembler *const disassemblers[] = {&disassembler_x86_64,
                                                           &disassembler_arm64};

struct disassembly {
    const struct record_body *body;
    const struct disassembler *disassembler; // NULL if the code is not decoded
    csh capstone;
    cs_insn *instruction;
    struct map names;  // address -> struct span
    struct map labels; // address -> its number, or 0 if no instruction starts there
    struct arena arena;
    struct held_address held;
    size_t offset;
};

static const struct disassembler *find_disassembler(uint64_t machine)
{
    // With its process record lost, the format assumes the first release's only processor.
    for (size_t i = 0; i < COUNT_OF(disassemblers); i++)
        if (!machine || disassemblers[i]->machine == machine)
            return disassemblers[i];
    return NULL;
}

void disassembly_append_obstacle(uint64_t machine, struct buffer *out)
{
    if (!find_disassembler(machine))
        buffer_printf(out,
                      "Its machine code is not disassembled, because it is for %s, which jitledger "
                      "has no disassembler for.",
                      machine_name(machine <= UINT16_MAX ? (unsigned)machine : 0));
}

// Returns the size of what lies at `offset`. If that is no known instruction, `out` has none.
static size_t decode(const struct disassembly *disassembly, size_t offset, struct decoded *out)
{
    const struct record_body *body = disassembly->body;
    struct span rest = {body->code.data + offset, body->code.size - offset};
    *out = (struct decoded){.capstone = disassembly->capstone, .rest = rest};
    if (!disassembly->disassembler)
        return rest.size < UNDECODED_LINE_BYTES ? rest.size : UNDECODED_LINE_BYTES;
    uint64_t address = body->code_address + offset;
    if (cs_disasm_iter(out->capstone, &rest.data, &rest.size, &address, disassembly->instruction)) {
        out->instruction = disassembly->instruction;
        return out->instruction->size;
    }
    size_t size = disassembly->disassembler->measure(out->rest);
    return size ? size : 1;
}

static uint64_t local_destination(const struct disassembly *disassembly,
                                  const struct decoded *decoded)
{
    uint64_t address = decoded->instruction ? disassembly->disassembler->destination(decoded) : 0;
    return address - disassembly->body->code_address < disassembly->body->code.size ? address : 0;
}

static bool place_labels(struct disassembly *disassembly)
{
    const struct record_body *body = disassembly->body;
    struct decoded decoded;
    for (size_t offset = 0; offset < body->code.size;) {
        offset += decode(disassembly, offset, &decoded);
        uint64_t destination = local_destination(disassembly, &decoded);
        if (destination && !map_insert(&disassembly->labels, destination))
            return false;
    }
    uint64_t count = 0;
    for (size_t offset = 0; offset < body->code.size;
         offset += decode(disassembly, offset, &decoded)) {
        struct map_slot *slot = map_find(&disassembly->labels, body->code_address + offset);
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

static bool open_capstone(struct disassembly *disassembly)
{
    const struct disassembler *disassembler = disassembly->disassembler;
    if (cs_open(disassembler->architecture, disassembler->mode, &disassembly->capstone) !=
        CS_ERR_OK)
        return false;
    (void)cs_option(disassembly->capstone, CS_OPT_DETAIL, CS_OPT_ON);
    disassembly->instruction = cs_malloc(disassembly->capstone);
    return disassembly->instruction != NULL;
}

struct disassembly *disassembly_open(const struct record_body *body, uint64_t machine)
{
    struct disassembly *disassembly = malloc(sizeof *disassembly);
    if (!disassembly)
        return NULL;
    *disassembly = (struct disassembly){.body = body, .disassembler = find_disassembler(machine)};
    if (!disassembly->disassembler ||
        (open_capstone(disassembly) && read_names(disassembly) && place_labels(disassembly)))
        return disassembly;
    disassembly_close(disassembly);
    return NULL;
}

void disassembly_close(struct disassembly *disassembly)
{
    if (!disassembly)
        return;
    if (disassembly->instruction)
        cs_free(disassembly->instruction, 1);
    if (disassembly->capstone)
        (void)cs_close(&disassembly->capstone);
    map_free(&disassembly->names);
    map_free(&disassembly->labels);
    arena_free(&disassembly->arena);
    free(disassembly);
}

static unsigned label_at(const struct disassembly *disassembly, uint64_t address)
{
    const struct map_slot *slot = map_find(&disassembly->labels, address);
    return slot ? (unsigned)slot->number : 0;
}

static void describe(struct disassembly *disassembly, const struct decoded *decoded,
                     struct machine_instruction *out)
{
    const cs_insn *instruction = decoded->instruction;
    const struct disassembler *disassembler = disassembly->disassembler;
    const char *operands = instruction->op_str;
    const char *opening = strchr(operands, '['), *closing = strchr(operands, ']');
    // An address is easier to look up than a distance.
    uint64_t address = disassembler->relative_operand ? disassembler->relative_operand(decoded) : 0;
    if (address && opening && closing)
        (void)snprintf(out->text, sizeof out->text, "%s %.*s[0x%" PRIx64 "%s",
                       instruction->mnemonic, (int)(opening - operands), operands, address,
                       closing);
    else
        (void)snprintf(out->text, sizeof out->text, "%s%s%s", instruction->mnemonic,
                       *operands ? " " : "", operands);
    const struct span *name =
        map_get(&disassembly->names, disassembler->follow(decoded, &disassembly->held));
    if (name)
        out->target = *name;
}

bool disassembly_next(struct disassembly *disassembly, struct machine_instruction *instruction)
{
    if (disassembly->offset >= disassembly->body->code.size)
        return false;
    uint64_t address = disassembly->body->code_address + disassembly->offset;
    struct decoded decoded;
    size_t size = decode(disassembly, disassembly->offset, &decoded);
    disassembly->offset += size;
    *instruction = (struct machine_instruction){
        .address = address,
        .bytes = {decoded.rest.data, size},
        .text = "(not decoded)",
        .label = label_at(disassembly, address),
    };
    if (instruction->label || !decoded.instruction)
        disassembly->held = (struct held_address){0};
    if (decoded.instruction)
        describe(disassembly, &decoded, instruction);
    else if (disassembly->disassembler && size == 1)
        (void)snprintf(instruction->text, sizeof instruction->text, "(bad)");

    // A jump's destination is its last operand.
    unsigned label = label_at(disassembly, local_destination(disassembly, &decoded));
    const char *last = label ? strrchr(instruction->text, ' ') : NULL;
    if (last)
        (void)snprintf(instruction->labelled_text, sizeof instruction->labelled_text, "%.*s L%u",
                       (int)(last - instruction->text), instruction->text, label);
    else
        memcpy(instruction->labelled_text, instruction->text, sizeof instruction->text);
    return true;
}
