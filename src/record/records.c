#include "record/records.h"

#include "base/hash.h"
#include "base/reader.h"

enum {
    CHECKSUM_SIZE = 4,
    LONGEST_PREFIX = 6
};

// One description of each record's fields serves both directions.
struct codec {
    struct buffer *out; // NULL when decoding
    struct reader in;
};

// A field that a shorter, older record lacks reads as 0 or empty.
static inline void number(struct codec *codec, uint64_t *field)
{
    if (codec->out)
        buffer_append_varint(codec->out, *field);
    else
        *field = reader_left(&codec->in) ? reader_varint(&codec->in) : 0;
}

static inline void choice(struct codec *codec, uint64_t *field, uint64_t count)
{
    number(codec, field);
    if (*field >= count)
        codec->in.failed = true;
}

static inline void bytes(struct codec *codec, struct span *field)
{
    if (codec->out)
        buffer_append_counted(codec->out, *field);
    else
        *field = reader_left(&codec->in) ? reader_counted(&codec->in) : (struct span){0};
}

static void compilation_fields(struct codec *c, struct record_compilation *r)
{
    number(c, &r->id);
    choice(c, &r->kind, KIND_COUNT);
    choice(c, &r->status, STATUS_COUNT);
    choice(c, &r->origin, ORIGIN_COUNT);
    number(c, &r->flags);
    choice(c, &r->tier, TIER_COUNT);
    number(c, &r->image);
    number(c, &r->token);
    number(c, &r->collectible_module);
    number(c, &r->il_bytes);
    number(c, &r->address);
    number(c, &r->code_bytes);
    number(c, &r->start_ns);
    number(c, &r->jit_ns);
    number(c, &r->nested_ns);
    number(c, &r->thread);
    number(c, &r->jit_stack);
    number(c, &r->body);
    bytes(c, &r->name);
    bytes(c, &r->signature);
    number(c, &r->creator);
    number(c, &r->shape);
    number(c, &r->epoch);
    bytes(c, &r->pattern);
}

static void body_fields(struct codec *c, struct record_body *r)
{
    number(c, &r->hash);
    bytes(c, &r->il);
    number(c, &r->flags);
    number(c, &r->max_stack);
    number(c, &r->arguments);
    bytes(c, &r->locals);
    bytes(c, &r->clauses);
    bytes(c, &r->tokens);
    number(c, &r->code_address);
    bytes(c, &r->code);
    bytes(c, &r->call_targets);
}

static bool fields(struct codec *c, struct record *r)
{
    switch (r->type) {
    case RECORD_PROCESS:
        number(c, &r->process.segment);
        number(c, &r->process.pid);
        number(c, &r->process.started_unix_ns);
        number(c, &r->process.features);
        bytes(c, &r->process.runtime);
        bytes(c, &r->process.agent);
        bytes(c, &r->process.command);
        return true;
    case RECORD_IMAGE:
        number(c, &r->image.id);
        number(c, &r->image.flags);
        bytes(c, &r->image.name);
        bytes(c, &r->image.path);
        bytes(c, &r->image.mvid);
        bytes(c, &r->image.pdb_id);
        bytes(c, &r->image.pdb_path);
        return true;
    case RECORD_FUNCTION:
        number(c, &r->function.id);
        number(c, &r->function.image);
        number(c, &r->function.token);
        bytes(c, &r->function.name);
        return true;
    case RECORD_STACK:
        number(c, &r->stack.id);
        number(c, &r->stack.truncated);
        bytes(c, &r->stack.frames);
        return true;
    case RECORD_BODY:
        body_fields(c, &r->body);
        return true;
    case RECORD_COMPILATION:
        compilation_fields(c, &r->compilation);
        return true;
    case RECORD_FREE:
        number(c, &r->free.compilation);
        number(c, &r->free.time_ns);
        choice(c, &r->free.kind, KIND_COUNT);
        number(c, &r->free.code_bytes);
        number(c, &r->free.creator);
        number(c, &r->free.epoch);
        number(c, &r->free.address);
        return true;
    case RECORD_MODULE_LOAD:
        number(c, &r->module_load.id);
        number(c, &r->module_load.image);
        number(c, &r->module_load.time_ns);
        number(c, &r->module_load.creator);
        number(c, &r->module_load.epoch);
        bytes(c, &r->module_load.context);
        return true;
    case RECORD_MODULE_UNLOAD:
        number(c, &r->module_unload.id);
        number(c, &r->module_unload.image);
        number(c, &r->module_unload.time_ns);
        number(c, &r->module_unload.method_bytes);
        number(c, &r->module_unload.stub_bytes);
        number(c, &r->module_unload.creator);
        number(c, &r->module_unload.epoch);
        return true;
    case RECORD_COLLECTION:
        number(c, &r->collection.time_ns);
        choice(c, &r->collection.generation, 3);
        number(c, &r->collection.induced);
        return true;
    case RECORD_LOSS:
        number(c, &r->loss.time_ns);
        number(c, &r->loss.compilations);
        number(c, &r->loss.other_records);
        number(c, &r->loss.error);
        return true;
    case RECORD_END:
        number(c, &r->end.time_ns);
        return true;
    case RECORD_NOTICE:
        number(c, &r->notice.time_ns);
        number(c, &r->notice.features_off);
        bytes(c, &r->notice.text);
        return true;
    case RECORD_COLLECTED:
        number(c, &r->collected.time_ns);
        number(c, &r->collected.epoch);
        return true;
    case RECORD_MEMORY:
        number(c, &r->memory.time_ns);
        number(c, &r->memory.resident_bytes);
        return true;
    case RECORD_LINE:
        number(c, &r->line.function);
        number(c, &r->line.il_offset);
        number(c, &r->line.line);
        bytes(c, &r->line.file);
        return true;
    case RECORD_PROJECT:
        bytes(c, &r->project.assembly);
        return true;
    }
    return false;
}

static uint32_t checksum(const uint8_t *data, size_t size)
{
    return (uint32_t)hash_bytes((struct span){data, size}, 0);
}

void record_encode(const struct record *record, struct buffer *out)
{
    // The length precedes the payload, so the payload is written past room for the longest prefix.
    size_t start = out->size;
    struct record copy = *record;
    (void)buffer_extend(out, LONGEST_PREFIX);
    (void)fields(&(struct codec){.out = out}, &copy);
    size_t payload_size = out->size - start - LONGEST_PREFIX;
    if (out->failed || payload_size > RECORD_MAX_PAYLOAD) {
        out->failed = true;
        return;
    }

    struct buffer prefix = buffer_in(out->data + start, LONGEST_PREFIX);
    buffer_append_u8(&prefix, RECORD_MARKER);
    buffer_append_u8(&prefix, (uint8_t)record->type);
    buffer_append_varint(&prefix, payload_size);
    memmove(prefix.data + prefix.size, prefix.data + LONGEST_PREFIX, payload_size);
    buffer_truncate(out, start + prefix.size + payload_size);
    buffer_append_u32(out, checksum(out->data + start, out->size - start));
}

enum record_decoding record_decode(struct span bytes, struct record *record, size_t *size)
{
    struct reader frame = reader_of(bytes);
    if (reader_u8(&frame) != RECORD_MARKER)
        return frame.failed ? DECODED_TOO_FEW_BYTES : DECODED_DAMAGED;
    uint8_t type = reader_u8(&frame);
    uint64_t payload_size = reader_varint(&frame);
    if (payload_size > RECORD_MAX_PAYLOAD || frame.offset > LONGEST_PREFIX)
        return DECODED_DAMAGED;
    struct span payload = reader_take(&frame, payload_size);
    uint32_t expected = reader_u32(&frame);
    if (frame.failed)
        return DECODED_TOO_FEW_BYTES;
    if (expected != checksum(bytes.data, frame.offset - CHECKSUM_SIZE))
        return DECODED_DAMAGED;

    *size = frame.offset;
    record->type = type;
    struct codec codec = {.in = reader_of(payload)};
    if (!fields(&codec, record))
        return DECODED_UNKNOWN_TYPE;
    return codec.in.failed ? DECODED_DAMAGED : DECODED;
}
