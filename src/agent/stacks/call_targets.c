// The agent has no disassembler. It tries every offset whose bytes could be a call, and the CLI,
// which has one, uses the addresses that real instructions refer to. The runtime's look-up by
// address crashes on some that are not code, so it gets none that is not shown to start a method.
#include "agent/stacks/call_targets.h"

#include "agent/core/degradation.h"
#include "agent/core/profiler.h"
#include "agent/runtime/code.h"
#include "agent/runtime/name_cache.h"
#include "agent/runtime/naming.h"
#include "base/hash.h"
#include "clr/internals.h"
#include "record/body_parts.h"

enum {
    MOST_CANDIDATES = 1024,
    MOST_UNWIND_ENTRIES = 1024,
    CODE_ALIGNMENT = 4,
};

struct search {
    const struct dynamic_info *info;
    struct span code;
    struct memory_reader memory; // a candidate may point anywhere
    bool asks_runtime;
    bool has_followed_cell;
    struct map seen;
    struct buffer *out;
};

static bool peek(struct search *search, uint64_t address, void *into, size_t size)
{
    ssize_t copied = memory_reader_copy(&search->memory, address, into, size);
    if (copied == MEMORY_UNREADABLE)
        degradation_note(DEGRADATION_CODE_READING);
    return copied == (ssize_t)size;
}

// An entry stub holds its method's id. Only bytes that are exactly such a stub vouch for that id.
static function_id function_behind_stub(struct search *search, uint64_t address)
{
    uint8_t bytes[ARCH_ENTRY_STUB_BYTES];
    function_id function = 0;
    clr_bool is_dynamic = 0;
    if (address % sizeof function || !peek(search, address, bytes, sizeof bytes))
        return 0;
    uint64_t cell = arch_entry_stub_method_cell(bytes, address);
    if (!cell || !peek(search, cell, &function, sizeof function) || !function ||
        clr_is_function_dynamic(profiler_info(), function, &is_dynamic) != S_OK)
        return 0;
    // A dynamic method is sure to be alive only if the code that is being searched refers to it.
    return !is_dynamic || dynamic_info_refers_to(search->info, function) ? function : 0;
}

static function_id function_behind_code(struct search *search, uint64_t address)
{
    function_id function = code_function_at(address);
    return function ? function : function_behind_stub(search, address);
}

static bool has_code_header(struct search *search, uint64_t start)
{
    uintptr_t header = 0;
    struct {
        function_id method;
        uint32_t unwind_entries;
    } fields;
    uint8_t first_byte = 0;
    return !profiler_runtime()->is_unknown &&
           peek(search, start - sizeof header, &header, sizeof header) && header &&
           peek(search, header + CLR_CODE_HEADER_METHOD_OFFSET, &fields, sizeof fields) &&
           fields.method % sizeof fields.method == 0 &&
           fields.unwind_entries - 1 < MOST_UNWIND_ENTRIES &&
           peek(search, fields.method, &first_byte, sizeof first_byte);
}

// A virtual method's cell points straight at its code, which may be precompiled or older than the
// recording.
static function_id function_starting_at(struct search *search, uint64_t start)
{
    function_id function = 0;
    clr_bool is_dynamic = 1;
    bool is_code =
        start % CODE_ALIGNMENT == 0 && (modules_contain(start) || has_code_header(search, start));
    if (is_code && clr_get_function_from_ip3(profiler_info(), start, &function, NULL) == S_OK)
        (void)clr_is_function_dynamic(profiler_info(), function, &is_dynamic);
    return is_dynamic ? 0 : function;
}

static function_id function_behind_cell(struct search *search, uint64_t address)
{
    // A page of entry stubs is followed by one of their cells.
    uint64_t distance =
        own_page_bytes() > CLR_STUB_PIECE_BYTES ? own_page_bytes() : CLR_STUB_PIECE_BYTES;
    function_id function = function_behind_stub(search, address - distance);
    uint64_t target = 0;
    if (function || address % sizeof target || !peek(search, address, &target, sizeof target))
        return function;
    search->has_followed_cell = true;
    function = function_behind_code(search, target);
    return function || !search->asks_runtime ? function : function_starting_at(search, target);
}

static function_id function_behind(struct search *search, struct arch_target target)
{
    function_id function = target.may_be_code ? function_behind_code(search, target.address) : 0;
    return !function && target.may_be_cell ? function_behind_cell(search, target.address)
                                           : function;
}

// Reading memory through the kernel takes system calls, and generated code calls the same few
// methods again and again. So an address is remembered if it stands for its method for as long as
// that is loaded. The contents of a cell may change, and a dynamic method's stub is used again.
static void name_target(struct search *search, struct arch_target target, struct buffer *name)
{
    uint64_t key = hash_pair(target.address, target.may_be_cell ? NAME_OF_CELL : NAME_OF_CODE);
    if (name_cache_find(key, name))
        return;
    search->has_followed_cell = false;
    function_id function = function_behind(search, target);
    struct function_facts facts =
        function ? name_function(function, name, NULL) : (struct function_facts){0};
    if (!facts.module)
        buffer_clear(name);
    else if (!facts.is_dynamic && !facts.collectible && !search->has_followed_cell && !name->failed)
        name_cache_add(key, buffer_span(name));
}

static void try_target(struct search *search, struct arch_target target)
{
    uint64_t address = target.address;
    bool is_own = address - (uintptr_t)search->code.data < search->code.size;
    if (is_own || map_find(&search->seen, address) || !map_insert(&search->seen, address))
        return;
    uint8_t storage[192];
    struct buffer name = buffer_in(storage, sizeof storage);
    name_target(search, target, &name);
    if (name.size)
        call_target_append(search->out,
                           &(struct call_target){address, recordable_name(buffer_span(&name))});
    buffer_free(&name);
}

void call_targets_find(struct span code, const struct dynamic_info *info, struct buffer *out)
{
    struct search search = {.info = info, .code = code, .out = out};
    for (size_t offset = 0; offset < code.size && search.seen.count < MOST_CANDIDATES; offset++) {
        struct arch_target target = arch_target_at(code, offset);
        if (target.may_be_code || target.may_be_cell)
            try_target(&search, target);
    }
    memory_reader_close(&search.memory);
    map_free(&search.seen);
}

static struct arch_target read_call_before(struct search *search, uintptr_t return_address)
{
    uint8_t call[ARCH_CALL_BYTES];
    return peek(search, return_address - sizeof call, call, sizeof call)
               ? arch_call_before(call, return_address)
               : (struct arch_target){0};
}

function_id call_target_function(struct memory_reader *memory, struct arch_target target)
{
    struct search search = {.memory = *memory, .asks_runtime = true};
    function_id function = function_behind(&search, target);
    *memory = search.memory;
    return function;
}

uintptr_t call_context_before(uintptr_t return_address)
{
    struct search search = {0};
    uint8_t stub[ARCH_CONTEXT_STUB_BYTES];
    uintptr_t context = 0;
    struct arch_target call = read_call_before(&search, return_address);
    uint64_t address = call.address;
    bool is_call =
        call.may_be_cell ? peek(&search, address, &address, sizeof address) : call.may_be_code;
    uint64_t cell = is_call && peek(&search, address, stub, sizeof stub)
                        ? arch_context_stub_cell(stub, address)
                        : 0;
    if (cell)
        (void)peek(&search, cell, &context, sizeof context);
    memory_reader_close(&search.memory);
    return context;
}
