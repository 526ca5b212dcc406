// The agent has no disassembler. It tries every offset whose bytes could be a call, and the CLI,
// which has one, uses the addresses that real instructions refer to.
#include "agent/call_targets.h"

#include "agent/agent.h"
#include "agent/naming.h"
#include "base/reader.h"
#include "record/body_parts.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    CALL_RELATIVE = 0xE8,
    JUMP_RELATIVE = 0xE9,
    CALL_THROUGH_CELL = 0x15FF,
    JUMP_THROUGH_CELL = 0x25FF,
    LOAD_RAX = 0xB848,
    MOST_CANDIDATES = 1024,
};

struct search {
    const struct source *source;
    struct span code;
    int memory; // a candidate may point anywhere, so it is read through the kernel
    bool has_tried_to_open;
    struct map seen;
    struct buffer *out;
};

static bool peek(struct search *search, uint64_t address, void *into, size_t size)
{
    if (!search->has_tried_to_open)
        search->memory = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
    search->has_tried_to_open = true;
    return search->memory >= 0 && address <= INT64_MAX &&
           pread(search->memory, into, size, (off_t)address) == (ssize_t)size;
}

static function_id function_starting_at(uint64_t address)
{
    function_id function = 0, before = 0;
    rejit_id version = 0;
    if (!address || clr_get_function_from_ip3(agent.info, address, &function, &version) != S_OK)
        return 0;
    bool is_inside =
        clr_get_function_from_ip3(agent.info, address - 1, &before, &version) == S_OK &&
        before == function;
    return is_inside ? 0 : function;
}

// A method's entry cell holds its current code, and next to that its id, which names it even
// before it has any code. That id is trusted only if the JIT was told of it.
static function_id function_behind_cell(struct search *search, uint64_t address)
{
    uint64_t cell[2] = {0};
    if (address % sizeof cell[0] || !peek(search, address, cell, sizeof cell))
        return 0;
    const struct buffer *known = search->source ? &search->source->resolutions : NULL;
    for (size_t i = 0; known && cell[1] && i < known->size / sizeof(struct resolution); i++)
        if (((const struct resolution *)known->data)[i].method == cell[1])
            return cell[1];
    return function_starting_at(cell[0]);
}

static function_id function_behind_code(struct search *search, uint64_t address)
{
    function_id function = function_starting_at(address);
    uint8_t stub[6];
    if (function || !peek(search, address, stub, sizeof stub))
        return function;
    struct reader reader = reader_of((struct span){stub, sizeof stub});
    if (reader_u16(&reader) != JUMP_THROUGH_CELL)
        return 0;
    return function_behind_cell(search,
                                address + sizeof stub + (uint64_t)(int32_t)reader_u32(&reader));
}

static void try_address(struct search *search, uint64_t address, bool may_be_code, bool may_be_cell)
{
    bool is_own = address - (uintptr_t)search->code.data < search->code.size;
    if (is_own || map_find(&search->seen, address) || !map_insert(&search->seen, address))
        return;
    function_id function = may_be_code ? function_behind_code(search, address) : 0;
    if (!function && may_be_cell)
        function = function_behind_cell(search, address);
    if (!function)
        return;
    struct buffer name = {0};
    if (name_function(function, &name, NULL).module)
        call_target_append(search->out, &(struct call_target){address, buffer_span(&name)});
    buffer_free(&name);
}

static void try_offset(struct search *search, size_t offset)
{
    struct reader reader = reader_of(search->code);
    reader_seek(&reader, offset);
    unsigned opcode = reader_u8(&reader);
    bool is_direct = opcode == CALL_RELATIVE || opcode == JUMP_RELATIVE;
    if (!is_direct)
        opcode |= (unsigned)reader_u8(&reader) << 8;

    if (is_direct || opcode == CALL_THROUGH_CELL || opcode == JUMP_THROUGH_CELL) {
        uint64_t displacement = (uint64_t)(int32_t)reader_u32(&reader);
        if (!reader.failed)
            try_address(search, (uintptr_t)reader.data + reader.offset + displacement, is_direct,
                        !is_direct);
    } else if (opcode == LOAD_RAX) {
        try_address(search, reader_u64(&reader), true, true);
    }
}

void call_targets_find(struct span code, const struct source *source, struct buffer *out)
{
    struct search search = {.source = source, .code = code, .memory = -1, .out = out};
    for (size_t offset = 0; offset < code.size && search.seen.count < MOST_CANDIDATES; offset++)
        try_offset(&search, offset);
    if (search.memory >= 0)
        (void)close(search.memory);
    map_free(&search.seen);
}
