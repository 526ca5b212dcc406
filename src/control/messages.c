#include "control/messages.h"

#include "base/codec.h"

// Writes or reads the fields, as the codec directs. Returns false for an unknown type.
static bool fields(struct codec *c, struct message *m)
{
    switch (m->type) {
    case MESSAGE_HELLO:
        codec_number(c, &m->hello.protocol);
        codec_number(c, &m->hello.format);
        codec_bytes(c, &m->hello.version);
        codec_number(c, &m->hello.pid);
        codec_number(c, &m->hello.state);
        codec_number(c, &m->hello.is_notification_only);
        return true;
    case MESSAGE_START:
        codec_number(c, &m->start.features);
        codec_number(c, &m->start.pid);
        codec_number(c, &m->start.max_bytes);
        return true;
    case MESSAGE_STARTED:
        codec_number(c, &m->started.is_joined);
        codec_number(c, &m->started.features);
        codec_number(c, &m->started.pid);
        codec_number(c, &m->started.started_unix_ns);
        codec_bytes(c, &m->started.recording);
        return true;
    case MESSAGE_LIST:
        codec_choice(c, &m->scope, EARLIER_SCOPES);
        return true;
    case MESSAGE_LISTED:
        codec_number(c, &m->listed.wants_rundown);
        codec_bytes(c, &m->listed.missing);
        return true;
    case MESSAGE_COLLECT:
        codec_number(c, &m->patience_ns);
        return true;
    case MESSAGE_COLLECTING:
        codec_number(c, &m->collecting.goes_on);
        codec_number(c, &m->collecting.wait_ns);
        codec_number(c, &m->collecting.pause_ns);
        return true;
    case MESSAGE_EARLIER:
        codec_bytes(c, &m->earlier);
        return true;
    case MESSAGE_REFUSED:
        codec_bytes(c, &m->refusal);
        return true;
    case MESSAGE_PROBE:
        codec_bytes(c, &m->probe.patterns);
        codec_number(c, &m->probe.only_lists);
        codec_number(c, &m->probe.only_counts);
        codec_number(c, &m->probe.slower_than_ns);
        codec_number(c, &m->probe.limit);
        codec_number(c, &m->probe.duration_ns);
        codec_number(c, &m->probe.placing_ns);
        codec_number(c, &m->probe.tree_depth);
        codec_bytes(c, &m->probe.tree_into);
        return true;
    case MESSAGE_PROBED:
        codec_number(c, &m->probed.set);
        codec_number(c, &m->probed.matched);
        codec_bytes(c, &m->probed.unmatched);
        return true;
    case MESSAGE_WALK:
    case MESSAGE_UNPROBE:
    case MESSAGE_STOP:
    case MESSAGE_DONE:
        return true;
    }
    return false;
}

void message_encode(const struct message *message, struct buffer *out)
{
    size_t start = out->size;
    struct message copy = *message;
    buffer_append_u32(out, 0);
    buffer_append_varint(out, message->type);
    (void)fields(&(struct codec){.out = out}, &copy);
    out->failed |= out->size - start > CONTROL_MAX_MESSAGE;
    uint32_t size = (uint32_t)(out->size - start - sizeof size);
    if (!out->failed)
        memcpy(out->data + start, &size, sizeof size);
}

enum message_decoding message_decode(struct span bytes, struct message *message, size_t *size)
{
    struct reader frame = reader_of(bytes);
    uint32_t payload_size = reader_u32(&frame);
    if (payload_size > CONTROL_MAX_MESSAGE - sizeof payload_size)
        return MESSAGE_TOO_LARGE;
    struct codec codec = {.in = reader_of(reader_take(&frame, payload_size))};
    if (frame.failed)
        return MESSAGE_INCOMPLETE;

    *size = frame.offset;
    uint64_t type = reader_varint(&codec.in);
    if (codec.in.failed || type > UINT8_MAX)
        return MESSAGE_MALFORMED;
    message->type = (enum message_type)type;
    if (!fields(&codec, message))
        return MESSAGE_UNKNOWN_TYPE;
    return codec.in.failed ? MESSAGE_MALFORMED : MESSAGE_DECODED;
}

void earlier_method_append(struct buffer *list, const struct earlier_method *method)
{
    buffer_append_varint(list, method->function);
    buffer_append_varint(list, method->module);
    buffer_append_varint(list, method->address);
    buffer_append_varint(list, method->code_bytes);
    buffer_append_counted(list, method->name);
    buffer_append_counted(list, method->signature);
}

bool earlier_method_next(struct reader *list, struct earlier_method *method)
{
    if (!reader_left(list))
        return false;
    method->function = reader_varint(list);
    method->module = reader_varint(list);
    method->address = reader_varint(list);
    method->code_bytes = reader_varint(list);
    method->name = reader_counted(list);
    method->signature = reader_counted(list);
    return !list->failed;
}
