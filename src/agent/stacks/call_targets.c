// The agent has no disassembler. It tries every offset whose bytes could be a call, and the CLI,
// which has one, uses the addresses that real instructions refer to. No such address is ever passed
// to the runtime, whose look-up by address crashes on some that are not code.
#include "agent/stacks/call_targets.h"

#include "agent/core/agent.h"
#include "agent/core/degradation.h"
#include "agent/jit/literals.h"
#include "agent/runtime/code.h"
#include "agent/runtime/naming.h"
#include "base/reader.h"
#include "record/body_parts.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    CALL_RELATIVE = 0xE8,
    JUMP_RELATIVE = 0xE9,
    CALL_THROUGH_CELL = 0x15FF,
    JUMP_THROUGH_CELL = 0x25FF,
    LOAD_RAX = 0xB848,
    STUB_PAGE_SIZE = 0x4000,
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
    if (address > INT64_MAX - size)
        return false;
    // EIO only means that nothing is mapped there.
    ssize_t copied = pread(search->memory, into, size, (off_t)address);
    if (copied < 0 && errno != EIO)
        degradation_note(DEGRADATION_CODE_READING);
    return copied == (ssize_t)size;
}

static bool was_resolved(const struct search *search, function_id function)
{
    const struct buffer *known = search->source ? &search->source->resolutions : NULL;
    for (size_t i = 0; known && i < known->size / sizeof(struct resolution); i++)
        if (((const struct resolution *)known->data)[i].method == function)
            return true;
    return false;
}

// A method's entry stub jumps through a cell one page on, and loads the method's id from the cell
// after that. Only bytes that are exactly such a stub vouch for the id.
static function_id function_behind_stub(struct search *search, uint64_t address)
{
    // jmp [cell]; mov r10, [cell + 8]
    static const uint8_t entry_stub[] = {0xFF, 0x25, 0xFA, 0x3F, 0x00, 0x00, 0x4C,
                                         0x8B, 0x15, 0xFB, 0x3F, 0x00, 0x00};
    uint8_t bytes[sizeof entry_stub];
    function_id function = 0;
    clr_bool is_dynamic = 0;
    if (address % sizeof function || !peek(search, address, bytes, sizeof bytes) ||
        memcmp(bytes, entry_stub, sizeof bytes) != 0 ||
        !peek(search, address + STUB_PAGE_SIZE + sizeof function, &function, sizeof function) ||
        !function || clr_is_function_dynamic(agent.info, function, &is_dynamic) != S_OK)
        return 0;
    // Any other dynamic method may have been freed.
    return !is_dynamic || was_resolved(search, function) ? function : 0;
}

static function_id function_behind_cell(struct search *search, uint64_t address)
{
    function_id function = function_behind_stub(search, address - STUB_PAGE_SIZE);
    uint64_t target = 0;
    if (function || address % sizeof target || !peek(search, address, &target, sizeof target))
        return function;
    return code_function_at(target);
}

static function_id function_behind_code(struct search *search, uint64_t address)
{
    function_id function = code_function_at(address);
    return function ? function : function_behind_stub(search, address);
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
        call_target_append(search->out,
                           &(struct call_target){address, recordable_name(buffer_span(&name))});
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

function_id call_target_before(uintptr_t return_address)
{
    struct search search = {.memory = -1};
    uint8_t call[6];
    function_id function = 0;
    if (peek(&search, return_address - sizeof call, call, sizeof call)) {
        struct reader reader = reader_of((struct span){call, sizeof call});
        unsigned opcode = reader_u16(&reader);
        uint64_t address = return_address + (uint64_t)(int32_t)reader_u32(&reader);
        if (opcode == CALL_THROUGH_CELL)
            function = function_behind_cell(&search, address);
        else if (opcode >> 8 == CALL_RELATIVE)
            function = function_behind_code(&search, address);
    }
    if (search.memory >= 0)
        (void)close(search.memory);
    return function;
}

uintptr_t call_context_before(uintptr_t return_address)
{
    // mov r10, [cell]; jmp [another cell]
    static const uint8_t load_context[] = {0x4C, 0x8B, 0x15};
    struct search search = {.memory = -1};
    uint8_t call[6] = {0};
    uint8_t stub[sizeof load_context + sizeof(int32_t)];
    uintptr_t context = 0;
    (void)peek(&search, return_address - sizeof call, call, sizeof call);
    struct reader reader = reader_of((struct span){call, sizeof call});
    unsigned opcode = reader_u16(&reader);
    uint64_t address = return_address + (uint64_t)(int32_t)reader_u32(&reader);
    bool is_call = opcode == CALL_THROUGH_CELL ? peek(&search, address, &address, sizeof address)
                                               : opcode >> 8 == CALL_RELATIVE;
    if (is_call && peek(&search, address, stub, sizeof stub) &&
        memcmp(stub, load_context, sizeof load_context) == 0) {
        int32_t displacement = 0;
        memcpy(&displacement, stub + sizeof load_context, sizeof displacement);
        (void)peek(&search, address + sizeof stub + (uint64_t)displacement, &context,
                   sizeof context);
    }
    if (search.memory >= 0)
        (void)close(search.memory);
    return context;
}
