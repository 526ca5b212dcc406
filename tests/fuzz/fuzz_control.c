// Messages on the control socket, with the lists and the probe patterns that they carry.
#include "control/messages.h"
#include "metadata/near_names.h"
#include "metadata/probe_pattern.h"
#include "support/fuzz.h"

static void match(const struct probe_pattern *pattern, struct span name, struct span signature)
{
    (void)probe_pattern_matches_assembly(pattern, name);
    (void)probe_pattern_may_match_type(pattern, name);
    (void)probe_pattern_matches(pattern, name, signature);
    (void)name_is_generated(name);
}

// The lines after the pattern are names and signatures to match it against.
static void read_pattern(struct span lines)
{
    struct probe_pattern pattern;
    struct error error = {""};
    if (!probe_pattern_parse(span_take_until(&lines, '\n'), &pattern, &error)) {
        REQUIRE(error.message[0]);
        return;
    }
    fuzz_touch(pattern.assembly);
    fuzz_touch(pattern.name);
    fuzz_touch(pattern.parameters);
    struct near_names near = {0};
    for (int i = 0; lines.size && i < 2 * NEAR_NAMES_MAX; i++) {
        struct span name = span_take_until(&lines, '\n');
        match(&pattern, name, span_take_until(&lines, '\n'));
        near_names_offer(&near, &pattern, name);
    }
    REQUIRE(near.count <= NEAR_NAMES_MAX);
    for (size_t i = 0; i < near.count; i++)
        REQUIRE(memchr(near.names[i], 0, NEAR_NAME_BYTES));
}

static void require_stable_encoding(const struct message *message)
{
    struct buffer first = {0}, second = {0};
    struct message decoded;
    size_t size = 0;
    message_encode(message, &first);
    REQUIRE(message_decode(buffer_span(&first), &decoded, &size) == MESSAGE_DECODED);
    message_encode(&decoded, &second);
    REQUIRE(size == first.size && span_equals(buffer_span(&first), buffer_span(&second)));
    buffer_free(&first);
    buffer_free(&second);
}

static void read_message(const struct message *message)
{
    require_stable_encoding(message);
    if (message->type == MESSAGE_PROBE)
        read_pattern(message->probe.patterns);
    if (message->type != MESSAGE_EARLIER)
        return;
    struct reader list = reader_of(message->earlier);
    for (struct earlier_method method; earlier_method_next(&list, &method);) {
        fuzz_touch(method.name);
        fuzz_touch(method.signature);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (struct span rest = {data, size};;) {
        struct message message;
        size_t taken = 0;
        enum message_decoding result = message_decode(rest, &message, &taken);
        if (result != MESSAGE_DECODED && result != MESSAGE_UNKNOWN_TYPE)
            break;
        REQUIRE(taken > 0 && taken <= rest.size);
        if (result == MESSAGE_DECODED)
            read_message(&message);
        rest = (struct span){rest.data + taken, rest.size - taken};
    }
    // Inside a message, a pattern is within two lengths, which few mutations survive.
    read_pattern((struct span){data, size});
    return 0;
}
