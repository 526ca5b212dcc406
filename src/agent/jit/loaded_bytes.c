#include "agent/jit/loaded_bytes.h"

#include "agent/core/once.h"
#include "agent/core/session_state.h"
#include "agent/journal/journal.h"
#include "base/hash.h"

#include <sha2.h>
#include <stdio.h>

enum {
    LARGEST_KEPT_MIB = 16, // one assembly must not overrun the spool of an attach
    PIECE_BYTES = 64 * 1024,
    // The native call that InternalLoad makes may be a frame of its own.
    LOADER_FRAMES = 2
};

// ReadOnlySpan<byte>
struct managed_span {
    const uint8_t *data;
    int32_t length;
};

// Where the span of the load that this thread is in lies on its stack.
struct noted_span {
    uintptr_t slot;
    uint64_t session;
};

static struct thread_part part = {.size = sizeof(struct noted_span)};

void loaded_bytes_init(void)
{
    thread_part_add(&part);
}

void loaded_bytes_note(struct thread *thread, uintptr_t slot)
{
    struct noted_span *noted = thread_part_of(thread, &part);
    *noted = (struct noted_span){slot, session_number()};
}

static bool is_inside_load(const struct definition *stack)
{
    for (size_t i = 0; stack && i < stack->need_count && i < LOADER_FRAMES; i++) {
        struct span encoded = stack->needs[i]->encoded;
        struct record record;
        if (record_take(&encoded, &record) &&
            span_is(record.function.name, "System.Runtime.Loader.AssemblyLoadContext.InternalLoad"))
            return true;
    }
    return false;
}

// InternalLoad keeps the bytes pinned while it runs. Empty unless it is sure to be running.
static struct span take_noted_span(struct thread *thread, const struct definition *stack)
{
    struct managed_span span;
    struct noted_span *noted = thread_part_of(thread, &part);
    uintptr_t slot = noted->slot;
    uintptr_t here = (uintptr_t)CURRENT_NATIVE_FRAME();
    noted->slot = 0;
    bool is_live = here >= thread->stack_low && slot > here && slot < thread->stack_high &&
                   thread->stack_high - slot >= sizeof span;
    if (!is_live || noted->session != session_number() || !is_inside_load(stack))
        return (struct span){0};
    memcpy(&span, (const void *)slot, sizeof span); // NOLINT(performance-no-int-to-ptr)
    return span.data && span.length > 0 ? (struct span){span.data, (size_t)span.length}
                                        : (struct span){0};
}

static bool is_source_of(struct span bytes, const struct module *module)
{
    struct image image;
    struct span mvid = image_mvid(&module->metadata);
    return mvid.size && image_open(&image, bytes.data, bytes.size, IMAGE_FLAT) &&
           span_equals(image_mvid(&image), mvid);
}

static void write_pieces(struct definition *image, struct span bytes)
{
    if (bytes.size > (size_t)LARGEST_KEPT_MIB * 1024 * 1024) {
        char text[128];
        (void)snprintf(
            text, sizeof text,
            "An assembly of %zu bytes is recorded only by its hash: the limit is %d MiB.",
            bytes.size, LARGEST_KEPT_MIB);
        journal_notice(0, text);
        return;
    }
    for (size_t offset = 0; offset < bytes.size; offset += PIECE_BYTES) {
        size_t left = bytes.size - offset;
        struct record_image_bytes piece = {
            image->id, offset, {bytes.data + offset, left < PIECE_BYTES ? left : PIECE_BYTES}};
        journal_write(&(struct record){.type = RECORD_IMAGE_BYTES, .image_bytes = piece},
                      &(struct journal_needs){.definitions = {image}});
    }
}

void loaded_bytes_record(struct module *module, struct thread *thread,
                         const struct definition *stack)
{
    static struct once written = ONCE_INITIALIZER;
    struct span bytes = take_noted_span(thread, stack);
    struct span encoded = module->image->encoded;
    struct record record;
    if (!bytes.size || !module->has_metadata || !is_source_of(bytes, module) ||
        !record_take(&encoded, &record))
        return;
    // The program may still write to its array, but the runtime runs its own copy.
    if (module->metadata.layout == IMAGE_FLAT)
        bytes.data = module->metadata.bytes.data;

    uint8_t digest[SHA256_DIGEST_LENGTH];
    SHA2_CTX context;
    SHA256Init(&context);
    SHA256Update(&context, bytes.data, bytes.size);
    SHA256Final(digest, &context);
    record.image.sha256 = (struct span){digest, sizeof digest};
    record.image.size = bytes.size;
    struct definition *image = definition_intern(&record, NULL, 0);
    if (!image)
        return;
    definition_release(module->image);
    module->image = image;
    // An assembly holds its literals.
    if (session_has(FEATURE_ASSEMBLIES) && !session_has(FEATURE_NO_STRINGS) &&
        once_is_first(&written, hash_key(record.image.sha256, 0)))
        write_pieces(image, bytes);
}
