#include "analysis/audit/audit_reducer.h"

#include "analysis/audit/audit_calls.h"
#include "analysis/audit/audit_names.h"
#include "analysis/audit/audit_sites.h"
#include "base/hash.h"
#include "record/ledger.h"

#include <inttypes.h>
#include <stdio.h>

#define SHORTENED(name) (int)((name).size < 120 ? (name).size : 120), (const char *)(name).data

struct span audit_image_hash(const struct record_image *image, char text[SHA256_TEXT_SIZE])
{
    text[0] = '\0';
    for (size_t i = 0; image->sha256.size == SHA256_TEXT_SIZE / 2 && i < image->sha256.size; i++)
        (void)snprintf(text + 2 * i, 3, "%02x", image->sha256.data[i]);
    return span_of(text);
}

// Returns the group of the stack's site. With `is_interop`, the generator is "interop", because the
// runtime makes stubs itself, whichever library is on the stack.
static struct audit_group *group_of(struct audit_reader *reader, const struct event *event,
                                    uint64_t stack, bool is_interop)
{
    uint64_t key = hash_pair(stack, is_interop);
    struct audit_group *group = map_get(&reader->groups, key);
    if (group)
        return group;
    struct audit_group wanted;
    audit_site_describe(&wanted, event, stack);
    if (is_interop)
        wanted.fact.generator = wanted.stable.generator = span_of("interop");
    group = audit_group_add(reader->audit, &wanted);
    reader->audit->out_of_memory |= !map_put(&reader->groups, key, group);
    return group;
}

static void count_fact(struct audit *audit, struct audit_group *group, struct audit_entry wanted)
{
    struct audit_entry *entry = audit_entry_add(audit, group, &wanted);
    if (entry)
        entry->count++;
}

// Notes that the stack generated `what`. Returns the stack's group, or NULL when memory runs out.
static struct audit_group *note_made(struct audit_reader *reader, const struct event *event,
                                     uint64_t stack, bool is_interop, struct span what)
{
    struct audit_group *group = group_of(reader, event, stack, is_interop);
    if (!group)
        return NULL;
    if (!cursor_stack(event->cursor, stack) || !sites_origin(event->sites, stack))
        audit_gaps_add(&reader->audit->gaps, GAP_UNKNOWN_CREATOR,
                       "it is unknown what made '%.*s' in process %" PRIu64
                       ". Record from the start, with the hooks.",
                       SHORTENED(what), event->process->pid);
    count_fact(reader->audit, group,
               (struct audit_entry){.rule = RULE_NONE, .method = what, .detail = what});
    return group;
}

static void take_compilation(struct audit_reader *reader, const struct event *event)
{
    const struct record_compilation *row = &event->record->compilation;
    const struct record_image *image = event->image;
    // Skip what the agent caused, recompilations, and ordinary methods that came from a file. A
    // thunk calls only its own method, or native code that has a record of its own.
    if (row->origin == ORIGIN_AGENT || row->flags & (COMPILED_AGAIN | COMPILED_THUNK) ||
        (row->kind == KIND_METHOD && (image ? image->flags & IMAGE_ON_DISK : !row->creator)))
        return;
    if (row->kind == KIND_STUB) {
        struct audit_group *group = group_of(reader, event, row->creator, true);
        if (group)
            group->stubs++;
        return;
    }
    struct audit_method method = {
        .group = note_made(reader, event, row->creator, false, row->name),
        .name = row->name,
        .body = cursor_body(event->cursor, row->body),
        .is_emitted = row->kind == KIND_METHOD && image && image->flags & IMAGE_EMITTED,
        .has_code = row->status == STATUS_OK,
    };
    if (!method.group)
        return;
    if (row->kind == KIND_DYNAMIC)
        method.group->dynamic_methods++;
    else
        method.group->assembly_methods++;
    if (method.body ? !audit_calls_note(reader->audit, &method) : method.has_code)
        audit_gaps_add(&reader->audit->gaps, GAP_UNRESOLVED_TOKENS,
                       "it is unknown what '%.*s' calls in process %" PRIu64
                       ". See 'jitledger show REC %" PRIu64 "'.",
                       SHORTENED(row->name), event->process->pid,
                       recording_id(event->process, row->id));
}

static void take_module(struct audit_reader *reader, const struct event *event)
{
    const struct record_image *image = event->image;
    if (!image) {
        audit_gaps_add(&reader->audit->gaps, GAP_DAMAGED,
                       "process %" PRIu64 " loaded a module whose description is missing.",
                       event->process->pid);
        return;
    }
    bool is_emitted = image->flags & IMAGE_EMITTED;
    if (image->flags & IMAGE_ON_DISK || image_is_anonymous_host(image))
        return;
    struct audit_group *group =
        note_made(reader, event, event->record->module_load.creator, false, image->name);
    if (!group)
        return;
    group->emitted_assemblies += is_emitted;
    if (is_emitted)
        return;
    char text[SHA256_TEXT_SIZE];
    struct span hash = audit_image_hash(image, text);
    if (!hash.size)
        audit_gaps_add(&reader->audit->gaps, GAP_UNKNOWN_BYTES,
                       "the bytes that process %" PRIu64 " loaded as '%.*s' were not seen. "
                       "Record from the start, with the hooks.",
                       event->process->pid, SHORTENED(image->name));
    struct buffer detail = {0};
    struct buffer lasting_name = {0};
    if (!audit_name_append_without_guid(&lasting_name, image->name))
        buffer_truncate(&lasting_name, 0);
    buffer_append_span(&detail, image->name);
    buffer_printf(&detail, ", SHA-256 %s", hash.size ? text : "unknown");
    count_fact(reader->audit, group,
               (struct audit_entry){
                   .fact = {.kind = FACT_BYTES, .subject = image->name, .sha256 = hash},
                   .rule = RULE_ASSEMBLY_FROM_BYTES,
                   .detail = buffer_span(&detail),
                   .lasting_name = buffer_span(&lasting_name),
                   .size = image->size,
               });
    reader->audit->out_of_memory |= detail.failed || lasting_name.failed;
    buffer_free(&lasting_name);
    buffer_free(&detail);
}

static struct span without_folders(struct span path)
{
    size_t start = path.size;
    while (start && path.data[start - 1] != '/')
        start--;
    return start ? (struct span){path.data + start, path.size - start} : path;
}

static void take_native_target(struct audit_reader *reader, const struct event *event)
{
    const struct record_native_target *target = &event->record->native_target;
    struct buffer name = {0};
    buffer_append_span(&name, without_folders(target->library));
    buffer_append_text(&name, name.size ? "!" : "?!");
    buffer_append_span(&name, target->symbol.size ? target->symbol : span_of("?"));
    struct audit_entry entry = {
        .fact = {.kind = FACT_NATIVE, .subject = buffer_span(&name)},
        .rule = RULE_NONE,
        .detail = buffer_span(&name),
        .is_incidental = !target->is_from_pointer,
    };
    struct audit_group *group = target->is_from_pointer
                                    ? note_made(reader, event, target->stack, true, entry.detail)
                                    : group_of(reader, event, target->stack, true);
    if (group && (target->symbol.size || !target->is_from_pointer))
        count_fact(reader->audit, group, entry);
    if (group && target->is_from_pointer) {
        entry.fact.subject = span_of("pointer");
        entry.rule = RULE_RAW_POINTER;
        if (!target->symbol.size && !target->library.size)
            entry.detail = span_of("an address in no library");
        count_fact(reader->audit, group, entry);
    }
    reader->audit->out_of_memory |= name.failed;
    buffer_free(&name);
}

static enum reduction take(void *state, const struct event *event)
{
    struct audit_reader *reader = state;
    if (event->record->type == RECORD_COMPILATION)
        take_compilation(reader, event);
    else if (event->record->type == RECORD_MODULE_LOAD)
        take_module(reader, event);
    else
        take_native_target(reader, event);
    return reader->audit->out_of_memory ? REDUCE_OUT_OF_MEMORY : REDUCE_MORE;
}

static enum reduction end_process(void *state, const struct event *event)
{
    struct audit_reader *reader = state;
    audit_gaps_review_process(&reader->audit->gaps, reader->survey->last_process, event->cursor,
                              false);
    audit_reader_free(reader);
    return REDUCE_MORE;
}

struct reducer audit_reducer(struct audit_reader *reader)
{
    record_mask types = RECORDS_OF(RECORD_COMPILATION) | RECORDS_OF(RECORD_MODULE_LOAD) |
                        RECORDS_OF(RECORD_NATIVE_TARGET);
    return (struct reducer){reader, types, take, reader->survey ? end_process : NULL};
}

void audit_reader_free(struct audit_reader *reader)
{
    map_free(&reader->groups);
    reader->groups = (struct map){0};
}
