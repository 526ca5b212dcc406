#include "view/methods/disassembly.h"

#include "arch/machines.h"

#include <stdlib.h>

enum {
    UNDECODED_LINE_BYTES = 8
};

static const struct disassembler *const disassemblers[] = {&disassembler_x86_64};

static library_finder *find_shipped;
static struct {
    bool was_tried, is_loaded;
} libraries[COUNT_OF(disassemblers)];

struct disassembly {
    const struct record_body *body;
    const struct disassembler *disassembler; // NULL if the code is not decoded
    void *state;
    size_t offset;
};

void disassembly_prefer_shipped(library_finder *find)
{
    find_shipped = find;
}

static const char *name_of(uint64_t machine)
{
    return machine_name(machine <= UINT16_MAX ? (unsigned)machine : 0);
}

// The machine's index in `disassemblers`, or their count if it has none.
static size_t index_of(uint64_t machine)
{
    // The process record was lost. The format then assumes the first release's only processor.
    if (!machine)
        return 0;
    size_t i = 0;
    while (i < COUNT_OF(disassemblers) && strcmp(disassemblers[i]->machine, name_of(machine)) != 0)
        i++;
    return i;
}

static bool load(size_t index)
{
    if (!libraries[index].was_tried) {
        char path[PATH_MAX];
        bool is_shipped = find_shipped && find_shipped(disassemblers[index]->library_file, path);
        libraries[index].was_tried = true;
        libraries[index].is_loaded = disassemblers[index]->load(is_shipped ? path : NULL);
    }
    return libraries[index].is_loaded;
}

void disassembly_append_obstacle(uint64_t machine, struct buffer *out)
{
    size_t index = index_of(machine);
    if (index == COUNT_OF(disassemblers))
        buffer_printf(out,
                      "Its machine code is not disassembled, because it is for %s, which jitledger "
                      "has no disassembler for.",
                      name_of(machine));
    else if (!load(index))
        buffer_printf(out,
                      "Its machine code is not disassembled, because %s could not be loaded. "
                      "Install %s, or put that file beside the agent.",
                      disassemblers[index]->library_file, disassemblers[index]->library_name);
}

struct disassembly *disassembly_open(const struct record_body *body, uint64_t machine)
{
    struct disassembly *disassembly = calloc(1, sizeof *disassembly);
    if (!disassembly)
        return NULL;
    disassembly->body = body;
    size_t index = index_of(machine);
    if (index == COUNT_OF(disassemblers) || !load(index))
        return disassembly;
    disassembly->disassembler = disassemblers[index];
    disassembly->state = disassemblers[index]->open(body);
    if (disassembly->state)
        return disassembly;
    free(disassembly);
    return NULL;
}

void disassembly_close(struct disassembly *disassembly)
{
    if (disassembly && disassembly->disassembler)
        disassembly->disassembler->close(disassembly->state);
    free(disassembly);
}

static struct machine_instruction undecoded_at(const struct record_body *body, size_t offset)
{
    size_t left = body->code.size - offset;
    return (struct machine_instruction){
        .address = body->code_address + offset,
        .bytes = {body->code.data + offset,
                  left < UNDECODED_LINE_BYTES ? left : UNDECODED_LINE_BYTES},
        .text = "(not decoded)",
    };
}

bool disassembly_next(struct disassembly *disassembly, struct machine_instruction *instruction)
{
    if (disassembly->offset >= disassembly->body->code.size)
        return false;
    if (disassembly->disassembler)
        disassembly->disassembler->decode(disassembly->state, disassembly->offset, instruction);
    else
        *instruction = undecoded_at(disassembly->body, disassembly->offset);
    disassembly->offset += instruction->bytes.size;
    return true;
}
