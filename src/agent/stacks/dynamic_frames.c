#include "agent/stacks/dynamic_frames.h"

#include "agent/core/lock.h"
#include "agent/core/profiler.h"
#include "agent/stacks/code_mentions.h"
#include "base/map.h"
#include "base/utf16.h"
#include "cil/decode.h"
#include "clr/internals.h"
#include "metadata/framework.h"
#include "metadata/signature.h"
#include "record/regex_names.h"

#include <stdlib.h>

enum {
    MOST_METHODS = 64 * 1024,
    // Each distinct frame makes new stacks, which are never freed. So past this many, frames are
    // recorded without a name or mentions, and are all alike.
    MOST_DISTINCT_FRAMES = 4096,
    MOST_INLINEES = 24, // the first are kept, and the JIT asks about the outermost first
};

// A live method that inlined code which makes calls, or that has been seen on a stack.
struct known_method {
    bool was_on_a_stack;
    bool lists_inlinees;
    size_t inlinee_count;
    struct mention inlinees[];
};

static pthread_mutex_t known_lock = PTHREAD_MUTEX_INITIALIZER;
static struct map known_methods; // by function
static struct map distinct;      // a set of the ids of the frames' definitions
static atomic_bool has_known;
static atomic_bool has_lost_inlinees;

static const void *memory_at(uintptr_t address)
{
    return (const void *)address; // NOLINT(performance-no-int-to-ptr)
}

// Where the frame's own return address lies, or 0 unless that is on the stack between the two.
static uintptr_t return_slot(const struct walked_frame *inner, struct arch_frame_shape shape,
                             const struct walked_frame *outer)
{
    uintptr_t slot = shape.has_frame_pointer
                         ? inner->fp + offsetof(struct native_frame, return_address)
                         : inner->sp + shape.bytes - ARCH_CALL_PUSHES_BYTES;
    bool is_between = inner->sp && outer->sp && slot >= inner->sp &&
                      slot < outer->sp - ARCH_CALL_PUSHES_BYTES && slot % sizeof slot == 0;
    return is_between && (!shape.has_frame_pointer || inner->fp >= inner->sp) ? slot : 0;
}

bool dynamic_frame_may_lie_between(const struct walked_frame *inner, struct arch_frame_shape shape,
                                   const struct walked_frame *outer)
{
    return return_slot(inner, shape, outer) != 0;
}

static bool note_on_stack(function_id function)
{
    lock(&known_lock);
    has_known = true;
    struct known_method *method = map_get(&known_methods, function);
    if (!method && (method = calloc(1, sizeof *method)) &&
        !map_put(&known_methods, function, method)) {
        free(method);
        method = NULL;
    }
    if (method)
        method->was_on_a_stack = true;
    unlock(&known_lock);
    return method != NULL;
}

static bool read_method(struct dynamic_frame *found)
{
    function_id function = found->walked.function;
    struct clr_code_range ranges[2] = {0};
    struct span signature = {0};
    uint32_t count = 0;
    uint32_t signature_size = 0;
    if (clr_get_code_info2(profiler_info(), function, COUNT_OF(ranges), &count, ranges) < 0 ||
        found->walked.ip - ranges[0].start > ranges[0].size)
        return false;
    // A name that does not fit is cut, and the call then fails although it gave all the rest.
    (void)clr_get_dynamic_function_info(profiler_info(), function, &found->module, &signature.data,
                                        &signature_size, DYNAMIC_NAME_UNITS, &count, found->name);
    found->signature_size =
        signature_size < DYNAMIC_SIGNATURE_BYTES ? signature_size : DYNAMIC_SIGNATURE_BYTES;
    if (signature.data)
        memcpy(found->signature, signature.data, found->signature_size);
    found->code = ranges[0];
    uint8_t prologue[ARCH_PROLOGUE_BYTES] = {0};
    memcpy(prologue, memory_at(ranges[0].start),
           ranges[0].size < sizeof prologue ? ranges[0].size : sizeof prologue);
    found->shape = arch_frame_shape_of(prologue);
    return true;
}

// The address that is passed to the runtime is the return address of a frame that it has walked,
// found by that method's own prologue. So it lies in live code, managed or native.
bool dynamic_frame_find(const struct walked_frame *inner, struct arch_frame_shape shape,
                        const struct walked_frame *outer, struct dynamic_frame *found)
{
    uintptr_t slot = return_slot(inner, shape, outer);
    if (!slot)
        return false;
    struct walked_frame caller = {.sp = slot + sizeof slot, .fp = inner->fp};
    memcpy(&caller.ip, memory_at(slot), sizeof caller.ip);
    caller.ip = arch_code_address(caller.ip);
    if (shape.has_frame_pointer)
        memcpy(&caller.fp, memory_at(inner->fp), sizeof caller.fp);
    clr_bool is_dynamic = 0;
    if (!caller.ip || caller.ip == outer->ip ||
        clr_get_function_from_ip3(profiler_info(), caller.ip - 1, &caller.function, NULL) != S_OK ||
        clr_is_function_dynamic(profiler_info(), caller.function, &is_dynamic) != S_OK ||
        !is_dynamic)
        return false;
    *found = (struct dynamic_frame){.walked = caller};
    return read_method(found) && note_on_stack(caller.function);
}

bool dynamic_frame_is_stub(const struct dynamic_frame *frame)
{
    for (size_t i = 0; i < strlen(CLR_IL_STUB_PREFIX); i++)
        if (frame->name[i] != (clr_char)CLR_IL_STUB_PREFIX[i])
            return false;
    return true;
}

// Generators number their methods. Without the number, the methods of one line give one stack.
static struct span plain_name(struct span name)
{
    name = text_before_pattern(name);
    while (name.size && name.data[name.size - 1] >= '0' && name.data[name.size - 1] <= '9')
        name.size--;
    return name;
}

// Returns whether the method's inlinees are known. A launched agent has seen every compilation, so
// there a method without a list inlined nothing of interest.
static bool add_inlinees(function_id function, struct buffer *mentions)
{
    lock(&known_lock);
    const struct known_method *method = map_get(&known_methods, function);
    bool is_listed = method && method->lists_inlinees;
    for (size_t i = 0; is_listed && i < method->inlinee_count; i++)
        mention_append(mentions, method->inlinees[i]);
    unlock(&known_lock);
    return is_listed || (method && !profiler_is_attached() && !profiler_is_notification_only() &&
                         !has_lost_inlinees);
}

static struct definition *define(const struct record *record, struct definition *image)
{
    lock(&known_lock);
    bool has_room = distinct.count < MOST_DISTINCT_FRAMES;
    unlock(&known_lock);
    if (!has_room)
        return definition_intern(
            &(struct record){.type = RECORD_FUNCTION, .function.name = span_of("(dynamic method)")},
            NULL, 0);
    struct definition *definition = definition_intern(record, &image, 1);
    lock(&known_lock);
    (void)map_insert(&distinct, definition_id(definition));
    unlock(&known_lock);
    return definition;
}

static bool takes_objects(const struct dynamic_frame *frame)
{
    struct reader reader = reader_of((struct span){frame->signature, frame->signature_size});
    struct method_signature signature;
    bool is_read = signature_read_method(&reader, &signature) && signature.parameter_count;
    // The return type comes first, so this skips all but the last parameter.
    for (uint32_t i = 0; is_read && i < signature.parameter_count; i++)
        is_read = signature_skip_type(&reader);
    return is_read && signature_read_element(&reader) == ELEMENT_SZARRAY &&
           signature_read_element(&reader) == ELEMENT_OBJECT;
}

struct named_frame dynamic_frame_name(const struct dynamic_frame *frame)
{
    struct buffer name = {0};
    struct code_mentions mentions = {0};
    utf16_to_utf8(&name, frame->name, utf16_length(frame->name, DYNAMIC_NAME_UNITS));
    bool lists_inlinees = add_inlinees(frame->walked.function, &mentions.encoded);
    code_mentions_scan_signature(&mentions, (struct span){frame->signature, frame->signature_size});
    code_mentions_scan(&mentions, frame->code, frame->walked.ip);

    struct definition *image = module_retain_image(frame->module);
    struct record record = {
        .type = RECORD_FUNCTION,
        .function = {.image = definition_id(image),
                     .name = plain_name(buffer_span(&name)),
                     .flags = FUNCTION_DESCRIBED | (lists_inlinees ? FUNCTION_LISTS_INLINEES : 0U) |
                              (takes_objects(frame) ? FUNCTION_TAKES_OBJECTS : 0U) |
                              (mentions.is_direct ? 0U : FUNCTION_CALLS_INDIRECTLY),
                     .mentions = buffer_span(&mentions.encoded)},
    };
    struct named_frame named = {
        .function = name.failed || mentions.encoded.failed ? NULL : define(&record, image),
        .shape = frame->shape,
        .can_be_freed = true,
    };
    named.frame = (struct stack_frame){definition_id(named.function), IL_OFFSET_UNKNOWN, false};
    definition_release(image);
    code_mentions_free(&mentions);
    buffer_free(&name);
    return named;
}

// Most inlinees are getters and the like, which cannot have led to another frame.
static bool makes_calls(const struct module *module, uint32_t method)
{
    struct method_body body;
    if (!module_method_body(module, method, &body))
        return false;
    struct reader il = reader_of(body.code);
    for (struct instruction instruction; instruction_next(&il, &instruction);)
        if (instruction.opcode->operand == OPERAND_METHOD)
            return true;
    return false;
}

void dynamic_frames_note_inlinees(function_id function, const struct method_ref *inlinees,
                                  size_t count)
{
    struct mention kept[MOST_INLINEES];
    size_t kept_count = 0;
    for (size_t i = 0; i < count && kept_count < MOST_INLINEES; i++) {
        const struct module *module = module_find(inlinees[i].module);
        if (module && module != modules_core_library() &&
            !assembly_is_of_framework(image_assembly_name(&module->metadata)) &&
            mention_of(module, inlinees[i].token, MENTION_OFFERED, &kept[kept_count]))
            kept_count += makes_calls(module, inlinees[i].token);
    }
    if (!kept_count)
        return;
    struct known_method *method = malloc(sizeof *method + kept_count * sizeof *kept);
    if (method) {
        *method = (struct known_method){.lists_inlinees = true, .inlinee_count = kept_count};
        memcpy(method->inlinees, kept, kept_count * sizeof *kept);
    }
    lock(&known_lock);
    has_known = true;
    // Two threads may compile one method at once, and then the first list stays.
    bool is_known = map_find(&known_methods, function) != NULL;
    bool is_added = method && !is_known && known_methods.count < MOST_METHODS &&
                    map_put(&known_methods, function, method);
    unlock(&known_lock);
    if (!is_added && !is_known)
        has_lost_inlinees = true;
    if (!is_added)
        free(method);
}

void dynamic_frames_forget(function_id function)
{
    if (!has_known)
        return;
    lock(&known_lock);
    struct known_method *method = map_remove(&known_methods, function);
    unlock(&known_lock);
    if (method && method->was_on_a_stack)
        stack_cache_note_freed_code();
    free(method);
}
