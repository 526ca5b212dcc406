// Writes the recording that the agent would make of a very long Storm.cs, and prints its totals.
// Usage: synthetic_recording FOLDER same|freed|live|ordinary COMPILATIONS
//
//   same      dynamic methods with one body, all freed
//   freed     every body differs, and all are freed
//   live      every body differs, and none is freed
//   ordinary  methods with metadata, each with a name of its own
#include "base/hash.h"
#include "record/checkpoint.h"
#include "record/frames.h"
#include "record/running_totals.h"
#include "record/start.h"
#include "record/writer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum variant {
    SAME,
    FREED,
    LIVE,
    ORDINARY,
    VARIANTS
};

enum {
    SEGMENT_BYTES = 16 << 20,
    WRITE_BYTES = 1 << 18,
    METHODS_PER_COLLECTION = 10000,
    METHODS_PER_SAMPLE = 1000,
    METHOD_NS = 100000,
    CODE_BYTES = 7,
    CODE_STRIDE = 128,
    FRAMES = 24,
    PID = 4242
};

// As in the agent, definitions of all types share one run of ids.
enum {
    PROGRAM_IMAGE = 1,
    HOST_IMAGE,
    CREATOR,
    // It makes only the last method, so that a reader cannot learn every site from the first rows.
    LATE_CREATOR,
    JIT_STACK,
    FIRST_FUNCTION
};

#define STARTED_UNIX_NS UINT64_C(1700000000000000000)
#define FIRST_ADDRESS UINT64_C(0x7F0000000000)

struct forge {
    enum variant variant;
    uint64_t count;
    struct writer writer;
    struct buffer pending;
    struct running_totals totals;
    struct ledger ledger;
    struct startup_share startup;
    uint64_t made;
    uint64_t freed;
    uint64_t epoch;
    bool segment_has_body;
    bool failed;
};

static uint64_t now_ns(const struct forge *forge)
{
    return forge->made * METHOD_NS;
}

static void put(struct forge *forge, const struct record *record)
{
    record_encode(record, &forge->pending);
    running_totals_apply(&forge->totals, record);
    forge->failed |= !ledger_apply(&forge->ledger, record, NULL);
}

static void flush(struct forge *forge)
{
    forge->failed |=
        forge->pending.failed || writer_append(&forge->writer, buffer_span(&forge->pending));
    buffer_clear(&forge->pending);
}

static void put_stack(struct forge *forge, uint64_t id)
{
    struct buffer frames = {0};
    for (uint64_t i = 0; i < FRAMES; i++)
        stack_frame_append(&frames, (struct stack_frame){FIRST_FUNCTION + i, (uint32_t)id, false});
    put(forge, &(struct record){.type = RECORD_STACK, .stack = {id, 0, buffer_span(&frames)}});
    buffer_free(&frames);
}

static void put_definitions(struct forge *forge)
{
    const struct record_image images[] = {
        {.id = PROGRAM_IMAGE, .flags = IMAGE_ON_DISK | IMAGE_ENTRY, .name = span_of("Storm")},
        {.id = HOST_IMAGE, .flags = IMAGE_EMITTED, .name = span_of("Anonymously Hosted")},
    };
    for (size_t i = 0; i < COUNT_OF(images); i++)
        put(forge, &(struct record){.type = RECORD_IMAGE, .image = images[i]});
    for (uint64_t i = 0; i < FRAMES; i++) {
        struct record_function function = {FIRST_FUNCTION + i,
                                           PROGRAM_IMAGE,
                                           0x06000001 + i,
                                           span_of(i ? "Storm.Descend" : "Storm.CompileOne"),
                                           0,
                                           0,
                                           0,
                                           {0}};
        put(forge, &(struct record){.type = RECORD_FUNCTION, .function = function});
    }
    for (uint64_t id = CREATOR; id <= JIT_STACK; id++)
        put_stack(forge, id);
}

static void put_checkpoint(struct forge *forge)
{
    struct buffer totals = {0};
    struct buffer ledger = {0};
    struct buffer startup = {0};
    running_totals_fields(&(struct codec){.out = &totals}, &forge->totals);
    checkpoint_store_ledger(&forge->ledger, &ledger);
    startup_share_append(&startup, forge->startup);
    struct record_checkpoint checkpoint = {
        .time_ns = now_ns(forge),
        .highest_id = forge->made,
        .totals = buffer_span(&totals),
        .ledger = buffer_span(&ledger),
        .startup = buffer_span(&startup),
    };
    put(forge, &(struct record){.type = RECORD_CHECKPOINT, .checkpoint = checkpoint});
    buffer_free(&totals);
    buffer_free(&ledger);
    buffer_free(&startup);
}

static void start_segment(struct forge *forge)
{
    struct record_process process = {
        .segment = forge->writer.segment + 1,
        .pid = PID,
        .started_unix_ns = STARTED_UNIX_NS,
        .features = FEATURE_HOOKS,
        .runtime = span_of("10.0.0"),
        .agent = span_of(JITLEDGER_VERSION),
    };
    put(forge, &(struct record){.type = RECORD_PROCESS, .process = process});
    forge->failed |= writer_start_segment(&forge->writer, buffer_span(&forge->pending)) != 0;
    buffer_clear(&forge->pending);
    put_definitions(forge);
    if (process.segment > 1)
        put_checkpoint(forge);
    forge->segment_has_body = false;
}

// The space of freed methods is used again.
static uint64_t address_of(const struct forge *forge, uint64_t id)
{
    bool is_freed = forge->variant == SAME || forge->variant == FREED;
    return FIRST_ADDRESS + (is_freed ? id % METHODS_PER_COLLECTION : id) * CODE_STRIDE;
}

static uint64_t creator_of(const struct forge *forge, uint64_t id)
{
    return id == forge->count ? LATE_CREATOR : CREATOR;
}

// Writes the body of `x => x + constant`, unless the segment has it. Returns its hash.
static uint64_t put_body(struct forge *forge, uint32_t constant, uint64_t address)
{
    uint8_t il[] = {0x03, 0x20, 0, 0, 0, 0, 0x58, 0x2A};
    uint8_t code[CODE_BYTES] = {0x8D, 0x86, 0, 0, 0, 0, 0xC3};
    memcpy(il + 2, &constant, sizeof constant);
    memcpy(code + 2, &constant, sizeof constant);
    struct record_body body = {
        .hash = hash_key((struct span){il, sizeof il}, 0),
        .il = {il, sizeof il},
        .flags = BODY_RETURNS_VALUE | BODY_SIGNATURE_KNOWN,
        .max_stack = 2,
        .arguments = 2,
        .code_address = address,
        .code = {code, sizeof code},
    };
    if (forge->variant != SAME || !forge->segment_has_body)
        put(forge, &(struct record){.type = RECORD_BODY, .body = body});
    forge->segment_has_body = true;
    return body.hash;
}

static void put_method(struct forge *forge)
{
    uint64_t id = ++forge->made;
    char name[64];
    struct record_compilation row = {
        .id = id,
        .il_bytes = 8,
        .address = address_of(forge, id),
        .code_bytes = CODE_BYTES,
        .start_ns = now_ns(forge) - METHOD_NS,
        .jit_ns = METHOD_NS / 4 + hash_pair(id, 0) % (METHOD_NS / 2),
        .thread = PID,
        .jit_stack = JIT_STACK,
        .signature = span_of("(System.Runtime.CompilerServices.Closure, int): int"),
        .epoch = forge->epoch,
    };
    if (forge->variant == ORDINARY) {
        (void)snprintf(name, sizeof name, "Storm.Rule%" PRIu64 ".Apply", id);
        row.image = PROGRAM_IMAGE;
        row.token = 0x06000000 + id % 0x1000000;
    } else {
        (void)snprintf(name, sizeof name, "lambda_method%" PRIu64, id);
        row.kind = KIND_DYNAMIC;
        row.image = HOST_IMAGE;
        row.body = put_body(forge, forge->variant == SAME ? 0 : (uint32_t)id, row.address);
        row.shape = hash_pair(0, 0);
        row.creator = creator_of(forge, id);
    }
    row.name = span_of(name);
    put(forge, &(struct record){.type = RECORD_COMPILATION, .compilation = row});
    if (compilation_is_plain(&row) && row.start_ns < LONGEST_START_NS)
        cost_add(&forge->startup.cost, cost_of(&row));
}

static void collect(struct forge *forge)
{
    uint64_t time_ns = now_ns(forge);
    put(forge, &(struct record){.type = RECORD_COLLECTION, .collection = {time_ns, 2, 0}});
    put(forge, &(struct record){.type = RECORD_COLLECTED,
                                .collected = {.time_ns = time_ns, .epoch = ++forge->epoch}});
    while ((forge->variant == SAME || forge->variant == FREED) && forge->freed < forge->made) {
        uint64_t id = ++forge->freed;
        struct record_free freed = {
            .compilation = id,
            .time_ns = time_ns,
            .kind = KIND_DYNAMIC,
            .code_bytes = CODE_BYTES,
            .creator = creator_of(forge, id),
            .epoch = forge->epoch - 1,
            .address = address_of(forge, id),
        };
        put(forge, &(struct record){.type = RECORD_FREE, .free = freed});
    }
}

static void write_recording(struct forge *forge)
{
    while (forge->made < forge->count && !forge->failed) {
        if (!forge->writer.segment || forge->writer.size >= SEGMENT_BYTES)
            start_segment(forge);
        put_method(forge);
        if (forge->made % METHODS_PER_SAMPLE == 0)
            put(forge, &(struct record){.type = RECORD_MEMORY, .memory = {now_ns(forge), 1 << 26}});
        if (forge->made % METHODS_PER_COLLECTION == 0 || forge->made == forge->count)
            collect(forge);
        if (forge->pending.size >= WRITE_BYTES)
            flush(forge);
    }
    put(forge, &(struct record){.type = RECORD_END, .end = {now_ns(forge), 0}});
    flush(forge);
}

static enum variant variant_named(const char *name)
{
    static const char *const names[VARIANTS] = {"same", "freed", "live", "ordinary"};
    enum variant variant = SAME;
    while (variant < VARIANTS && strcmp(names[variant], name) != 0)
        variant++;
    return variant;
}

int main(int argc, char **argv)
{
    struct forge forge = {
        .variant = argc == 4 ? variant_named(argv[2]) : VARIANTS,
        .count = argc == 4 ? strtoull(argv[3], NULL, 10) : 0,
        .startup.image = PROGRAM_IMAGE,
    };
    if (forge.variant == VARIANTS || !forge.count) {
        (void)fputs("Usage: synthetic_recording FOLDER same|freed|live|ordinary COUNT\n", stderr);
        return 2;
    }
    forge.failed = !writer_init(&forge.writer, argv[1], PID, STARTED_UNIX_NS) ||
                   writer_make_folder(&forge.writer) != 0;
    write_recording(&forge);
    writer_free(&forge.writer);
    ledger_free(&forge.ledger);
    buffer_free(&forge.pending);
    if (forge.failed) {
        (void)fprintf(stderr, "synthetic_recording: cannot write to %s\n", argv[1]);
        return 1;
    }
    uint64_t jit_ns = forge.totals.tiers[TIER_UNKNOWN].jit_ns;
    printf("{\"compilations\": %" PRIu64 ", \"jit_ns\": %" PRIu64 ", \"code_bytes\": %" PRIu64
           ", \"live_code_bytes\": %" PRIu64 "}\n",
           forge.made, jit_ns, forge.made * CODE_BYTES, (forge.made - forge.freed) * CODE_BYTES);
    return 0;
}
