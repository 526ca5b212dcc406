// What a runtime sends on its diagnostics socket: a reply, or a rundown's stream of events. How the
// stream is cut into pieces must not change what is read from it.
#include "diagnostics/ipc.h"
#include "diagnostics/rundown.h"
#include "diagnostics/rundown_signature.h"
#include "diagnostics/runtime.h"
#include "support/fuzz.h"

static void read_reply(struct span input)
{
    struct reader reader = reader_of(input);
    size_t size = 0;
    bool is_refusal = false;
    if (!ipc_decode_header(reader_take(&reader, IPC_HEADER_BYTES), &size, &is_refusal))
        return;
    REQUIRE(size <= UINT16_MAX);
    struct runtime_facts facts;
    memset(&facts, 'x', sizeof facts);
    (void)runtime_decode_facts(reader_take(&reader, reader_left(&reader)), &facts);
    REQUIRE(memchr(facts.version, 0, sizeof facts.version));
    REQUIRE(memchr(facts.architecture, 0, sizeof facts.architecture));
    REQUIRE(memchr(facts.entry_assembly, 0, sizeof facts.entry_assembly));
}

static bool collect(void *list, const struct rundown_method *method)
{
    buffer_append_u64(list, method->address);
    buffer_append_counted(list, method->name);
    buffer_append_counted(list, method->signature);
    return true;
}

// Gives the methods, and then the complaint if there is one.
static struct buffer read_rundown(struct span input, size_t step)
{
    struct buffer list = {0};
    struct rundown rundown;
    struct error error;
    rundown_init(&rundown, collect, &list);
    for (struct reader reader = reader_of(input); reader_left(&reader);) {
        size_t size = reader_left(&reader) < step ? reader_left(&reader) : step;
        if (!rundown_push(&rundown, reader_take(&reader, size)))
            break;
    }
    if (!rundown_check(&rundown, &error))
        buffer_append_text(&list, error.message);
    rundown_free(&rundown);
    return list;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span input = {data, size};
    read_reply(input);
    struct buffer whole = read_rundown(input, size), pieces = read_rundown(input, 1 + size % 97);
    REQUIRE(span_equals(buffer_span(&whole), buffer_span(&pieces)));
    // Inside a stream, a signature is UTF-16 and within two lengths, which few mutations survive.
    rundown_translate_signature(input, &whole);
    buffer_free(&whole);
    buffer_free(&pieces);
    return 0;
}
