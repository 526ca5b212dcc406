#include "record/records.h"

#include "base/codec.h"
#include "base/hash.h"

enum {
    CHECKSUM_SIZE = 4,
    LONGEST_PREFIX = 6,
    // The first release did not name its platform, and ran only on x86-64.
    FIRST_RELEASE_MACHINE = 62,
    FIRST_RELEASE_PAGE_BYTES = 4096,
};

static void compilation_fields(struct codec *c, struct record_compilation *r)
{
    codec_number(c, &r->id);
    codec_choice(c, &r->kind, KIND_COUNT);
    codec_choice(c, &r->status, STATUS_COUNT);
    codec_choice(c, &r->origin, ORIGIN_COUNT);
    codec_number(c, &r->flags);
    codec_choice(c, &r->tier, TIER_COUNT);
    codec_number(c, &r->image);
    codec_number(c, &r->token);
    codec_number(c, &r->collectible_module);
    codec_number(c, &r->il_bytes);
    codec_number(c, &r->address);
    codec_number(c, &r->code_bytes);
    codec_number(c, &r->start_ns);
    codec_number(c, &r->jit_ns);
    codec_number(c, &r->nested_ns);
    codec_number(c, &r->thread);
    codec_number(c, &r->jit_stack);
    codec_number(c, &r->body);
    codec_bytes(c, &r->name);
    codec_bytes(c, &r->signature);
    codec_number(c, &r->creator);
    codec_number(c, &r->shape);
    codec_number(c, &r->epoch);
    codec_bytes(c, &r->pattern);
}

static void body_fields(struct codec *c, struct record_body *r)
{
    codec_number(c, &r->hash);
    codec_bytes(c, &r->il);
    codec_number(c, &r->flags);
    codec_number(c, &r->max_stack);
    codec_number(c, &r->arguments);
    codec_bytes(c, &r->locals);
    codec_bytes(c, &r->clauses);
    codec_bytes(c, &r->tokens);
    codec_number(c, &r->code_address);
    codec_bytes(c, &r->code);
    codec_bytes(c, &r->call_targets);
}

static void process_fields(struct codec *c, struct record_process *r)
{
    codec_number(c, &r->segment);
    codec_number(c, &r->pid);
    codec_number(c, &r->started_unix_ns);
    codec_number(c, &r->features);
    codec_bytes(c, &r->runtime);
    codec_bytes(c, &r->agent);
    codec_bytes(c, &r->command);
    codec_number(c, &r->machine);
    codec_number(c, &r->page_bytes);
    if (!r->machine)
        r->machine = FIRST_RELEASE_MACHINE;
    if (!r->page_bytes)
        r->page_bytes = FIRST_RELEASE_PAGE_BYTES;
}

static void image_fields(struct codec *c, struct record_image *r)
{
    codec_number(c, &r->id);
    codec_number(c, &r->flags);
    codec_bytes(c, &r->name);
    codec_bytes(c, &r->path);
    codec_bytes(c, &r->mvid);
    codec_bytes(c, &r->pdb_id);
    codec_bytes(c, &r->pdb_path);
    codec_bytes(c, &r->sha256);
    codec_number(c, &r->size);
}

static void image_bytes_fields(struct codec *c, struct record_image_bytes *r)
{
    codec_number(c, &r->image);
    codec_number(c, &r->offset);
    codec_bytes(c, &r->bytes);
}

static void native_target_fields(struct codec *c, struct record_native_target *r)
{
    codec_number(c, &r->time_ns);
    codec_number(c, &r->stack);
    codec_bytes(c, &r->library);
    codec_bytes(c, &r->symbol);
    codec_number(c, &r->address);
    codec_number(c, &r->is_from_pointer);
}

static void function_fields(struct codec *c, struct record_function *r)
{
    codec_number(c, &r->id);
    codec_number(c, &r->image);
    codec_number(c, &r->token);
    codec_bytes(c, &r->name);
}

static void free_fields(struct codec *c, struct record_free *r)
{
    codec_number(c, &r->compilation);
    codec_number(c, &r->time_ns);
    codec_choice(c, &r->kind, KIND_COUNT);
    codec_number(c, &r->code_bytes);
    codec_number(c, &r->creator);
    codec_number(c, &r->epoch);
    codec_number(c, &r->address);
}

static void module_load_fields(struct codec *c, struct record_module_load *r)
{
    codec_number(c, &r->id);
    codec_number(c, &r->image);
    codec_number(c, &r->time_ns);
    codec_number(c, &r->creator);
    codec_number(c, &r->epoch);
    codec_bytes(c, &r->context);
    codec_number(c, &r->is_earlier);
}

static void module_unload_fields(struct codec *c, struct record_module_unload *r)
{
    codec_number(c, &r->id);
    codec_number(c, &r->image);
    codec_number(c, &r->time_ns);
    codec_number(c, &r->method_bytes);
    codec_number(c, &r->stub_bytes);
    codec_number(c, &r->creator);
    codec_number(c, &r->epoch);
}

static void loss_fields(struct codec *c, struct record_loss *r)
{
    codec_number(c, &r->time_ns);
    codec_number(c, &r->compilations);
    codec_number(c, &r->other_records);
    codec_number(c, &r->error);
}

static void line_fields(struct codec *c, struct record_line *r)
{
    codec_number(c, &r->function);
    codec_number(c, &r->il_offset);
    codec_number(c, &r->line);
    codec_bytes(c, &r->file);
}

static void checkpoint_fields(struct codec *c, struct record_checkpoint *r)
{
    codec_number(c, &r->time_ns);
    codec_number(c, &r->flags);
    codec_number(c, &r->highest_id);
    codec_bytes(c, &r->totals);
    codec_bytes(c, &r->ledger);
    codec_bytes(c, &r->startup);
    codec_bytes(c, &r->unfinished);
    codec_bytes(c, &r->notices);
}

static bool fields(struct codec *c, struct record *r)
{
    switch (r->type) {
    case RECORD_PROCESS:
        process_fields(c, &r->process);
        return true;
    case RECORD_PROBE:
        probe_fields(c, &r->probe);
        return true;
    case RECORD_PROBE_SET:
        probe_set_fields(c, &r->probe_set);
        return true;
    case RECORD_REJIT_ERROR:
        rejit_error_fields(c, &r->rejit_error);
        return true;
    case RECORD_SLOW_CALL:
        slow_call_fields(c, &r->slow_call);
        return true;
    case RECORD_IMAGE:
        image_fields(c, &r->image);
        return true;
    case RECORD_IMAGE_BYTES:
        image_bytes_fields(c, &r->image_bytes);
        return true;
    case RECORD_NATIVE_TARGET:
        native_target_fields(c, &r->native_target);
        return true;
    case RECORD_FUNCTION:
        function_fields(c, &r->function);
        return true;
    case RECORD_STACK:
        codec_number(c, &r->stack.id);
        codec_number(c, &r->stack.truncated);
        codec_bytes(c, &r->stack.frames);
        return true;
    case RECORD_BODY:
        body_fields(c, &r->body);
        return true;
    case RECORD_COMPILATION:
        compilation_fields(c, &r->compilation);
        return true;
    case RECORD_FREE:
        free_fields(c, &r->free);
        return true;
    case RECORD_MODULE_LOAD:
        module_load_fields(c, &r->module_load);
        return true;
    case RECORD_MODULE_UNLOAD:
        module_unload_fields(c, &r->module_unload);
        return true;
    case RECORD_COLLECTION:
        codec_number(c, &r->collection.time_ns);
        codec_choice(c, &r->collection.generation, 3);
        codec_number(c, &r->collection.induced);
        codec_number(c, &r->collection.pause_ns);
        return true;
    case RECORD_LOSS:
        loss_fields(c, &r->loss);
        return true;
    case RECORD_END:
        codec_number(c, &r->end.time_ns);
        codec_number(c, &r->end.is_detached);
        return true;
    case RECORD_NOTICE:
        codec_number(c, &r->notice.time_ns);
        codec_number(c, &r->notice.features_off);
        codec_bytes(c, &r->notice.text);
        codec_number(c, &r->notice.is_aside);
        return true;
    case RECORD_COLLECTED:
        codec_number(c, &r->collected.time_ns);
        codec_number(c, &r->collected.epoch);
        codec_number(c, &r->collected.is_finalized);
        return true;
    case RECORD_MEMORY:
        codec_number(c, &r->memory.time_ns);
        codec_number(c, &r->memory.resident_bytes);
        return true;
    case RECORD_LINE:
        line_fields(c, &r->line);
        return true;
    case RECORD_PROJECT:
        codec_bytes(c, &r->project.assembly);
        return true;
    case RECORD_DROPPED:
        codec_number(c, &r->dropped.first_unix_ns);
        codec_number(c, &r->dropped.processes);
        return true;
    case RECORD_CHECKPOINT:
        checkpoint_fields(c, &r->checkpoint);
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

__attribute__((noinline)) static enum record_decoding decode_any(struct span payload,
                                                                 struct record *record)
{
    struct codec codec = {.in = reader_of(payload)};
    if (!fields(&codec, record))
        return DECODED_UNKNOWN_TYPE;
    return codec.in.failed ? DECODED_DAMAGED : DECODED;
}

// Nearly all records are of these types. Flattened, their codec never leaves the registers.
__attribute__((flatten, noinline)) static enum record_decoding decode_common(struct span payload,
                                                                             struct record *record)
{
    struct codec codec = {.in = reader_of(payload)};
    if (record->type == RECORD_COMPILATION)
        compilation_fields(&codec, &record->compilation);
    else
        free_fields(&codec, &record->free);
    return codec.in.failed ? DECODED_DAMAGED : DECODED;
}

enum record_decoding record_decode(struct span bytes, struct record *record, size_t *size)
{
    return record_decode_unless(0, bytes, record, size);
}

__attribute__((flatten)) enum record_decoding
record_decode_unless(record_mask unwanted, struct span bytes, struct record *record, size_t *size)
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
    if (record_is_among(record, unwanted))
        return DECODED;
    if (type == RECORD_COMPILATION || type == RECORD_FREE)
        return decode_common(payload, record);
    return decode_any(payload, record);
}

bool record_take(struct span *records, struct record *record)
{
    size_t size = 0;
    if (record_decode(*records, record, &size) != DECODED)
        return false;
    *records = (struct span){records->data + size, records->size - size};
    return true;
}
