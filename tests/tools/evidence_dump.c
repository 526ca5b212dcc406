// Prints what a recording holds for an audit, as lines of tab-separated fields.
#include "record/cursor.h"
#include "record/frames.h"

#include <stdio.h>

static void print_text(struct span text)
{
    printf("\t%.*s", (int)text.size, text.size ? (const char *)text.data : "");
}

static void print_hex(struct span bytes)
{
    putchar('\t');
    for (size_t i = 0; i < bytes.size; i++)
        printf("%02x", bytes.data[i]);
}

static void print_stack(const struct cursor *cursor, uint64_t id)
{
    const struct record_stack *stack = cursor_stack(cursor, id);
    struct reader frames = reader_of(stack ? stack->frames : (struct span){0});
    for (struct stack_frame frame; stack_frame_next(&frames, &frame);)
        print_text(cursor_function(cursor, frame.function)->name);
}

static void print_record(const struct cursor *cursor, const struct record *record)
{
    if (record->type == RECORD_MODULE_LOAD) {
        const struct record_image *image = cursor_image(cursor, record->module_load.image);
        if (image->flags & (IMAGE_ON_DISK | IMAGE_EMITTED))
            return;
        printf("load\t%llu", (unsigned long long)image->size);
        print_hex(image->sha256);
    } else if (record->type == RECORD_IMAGE_BYTES) {
        printf("piece\t%llu", (unsigned long long)record->image_bytes.offset);
        print_hex(cursor_image(cursor, record->image_bytes.image)->sha256);
        print_hex(record->image_bytes.bytes);
    } else if (record->type == RECORD_NATIVE_TARGET) {
        const struct record_native_target *target = &record->native_target;
        printf("%s\t%llu", target->is_from_pointer ? "pointer" : "import",
               (unsigned long long)target->address);
        print_text(target->library);
        print_text(target->symbol);
        print_stack(cursor, target->stack);
    } else {
        return;
    }
    putchar('\n');
}

int main(int argc, char **argv)
{
    struct cursor *cursor = argc == 2 ? cursor_open(argv[1], CURSOR_KEEP_BODIES) : NULL;
    if (!cursor) {
        (void)fputs("usage: evidence_dump PROCESS_FOLDER\n", stderr);
        return 2;
    }
    for (struct record record; cursor_next(cursor, &record);)
        print_record(cursor, &record);
    cursor_close(cursor);
    return 0;
}
