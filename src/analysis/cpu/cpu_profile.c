// Addresses are reused, so the compilations and the samples are merged in order of time. Code
// cannot run before its record is written, so all samples before a compilation's end belong to
// earlier owners.
#include "analysis/cpu/cpu_profile.h"

#include "analysis/cpu/code_owners.h"
#include "base/hash.h"
#include "record/layout.h"
#include "record/regex_names.h"
#include "record/sample_file.h"

#include <inttypes.h>

enum {
    DEEPEST = 1024 // the kernel's default is 127 frames
};

// The reading of one process.
struct charging {
    struct cpu_profile *profile;
    const struct selection *selection;
    const struct recorded_process *process;
    struct sample_file file;
    size_t charged; // how many of its samples
    struct code_owners owners;
    struct map codes, nodes; // the index plus one, by a hash
    struct buffer name;
    bool failed;
};

// Returns the index plus one. The code is made from `origin`, which may be NULL, and
// `charging->name`.
static uint32_t code_of(struct charging *charging, const struct origin *origin, bool is_generated,
                        bool is_named_by_site)
{
    struct cpu_profile *profile = charging->profile;
    struct span name = buffer_span(&charging->name);
    struct map_slot *slot =
        map_insert(&charging->codes, hash_key(name, origin ? origin->site_key : 0));
    charging->failed |= !slot || charging->name.failed;
    if (!slot || slot->number)
        return slot ? (uint32_t)slot->number : 0;
    struct cpu_code code = {charging->process,
                            {.method = arena_copy(&profile->arena, name)},
                            is_generated,
                            origin != NULL,
                            .self_ns = 0};
    if (origin) {
        code.origin =
            (struct origin){origin->site, origin->site_key, origin->generator,
                            .generator_name = arena_copy(&profile->arena, origin->generator_name)};
        charging->failed |= !source_frame_keep(&code.origin.site, &profile->arena) ||
                            !code.origin.generator_name.data;
    }
    if (is_named_by_site) {
        code.frame.file = code.origin.site.file;
        code.frame.line = code.origin.site.line;
    }
    buffer_append(&profile->codes, &code, sizeof code);
    charging->failed |= !code.frame.method.data || profile->codes.failed;
    slot->number = cpu_profile_code_count(profile);
    return (uint32_t)slot->number;
}

static uint32_t code_of_label(struct charging *charging, struct span label)
{
    buffer_clear(&charging->name);
    bool has_brackets = span_starts_with(label, "[");
    buffer_append_text(&charging->name, has_brackets ? "" : "[");
    buffer_append_span(&charging->name, label);
    buffer_append_text(&charging->name, has_brackets ? "" : "]");
    return code_of(charging, NULL, false, false);
}

static uint32_t code_of_compilation(struct charging *charging, const struct event *event)
{
    const struct record_compilation *compiled = &event->record->compilation;
    const struct origin *origin =
        compiled->kind == KIND_STUB ? NULL : sites_origin(event->sites, compiled->creator);
    bool is_named_by_site = origin && compiled->kind == KIND_DYNAMIC;
    buffer_clear(&charging->name);
    buffer_append_text(&charging->name, is_named_by_site ? "[code of " : "");
    buffer_append_span(&charging->name, is_named_by_site ? origin->site.method
                                                         : text_before_pattern(compiled->name));
    buffer_append_text(&charging->name, is_named_by_site ? "]" : "");
    return code_of(charging, origin, origin || compiled->kind == KIND_DYNAMIC, is_named_by_site);
}

// 0 for unknown code.
static uint32_t code_at(struct charging *charging, uint64_t place)
{
    if (!sample_place_is_library(place))
        return code_owners_find(&charging->owners, place >> 1);
    return code_of_label(charging,
                         ((const struct span *)charging->file.libraries.data)[place >> 1]);
}

static uint32_t node_of(struct charging *charging, uint32_t caller, uint32_t code)
{
    struct cpu_profile *profile = charging->profile;
    struct map_slot *slot =
        code ? map_insert(&charging->nodes, (uint64_t)caller << 32 | code) : NULL;
    if (slot && !slot->number) {
        buffer_append(&profile->nodes, &(struct cpu_node){caller, code - 1, 0},
                      sizeof(struct cpu_node));
        slot->number = cpu_profile_node_count(profile);
    }
    charging->failed |= !slot || profile->nodes.failed;
    return slot ? (uint32_t)slot->number : 0;
}

// Native code that keeps no frame pointer puts noise on the chain, so unknown callers are left out.
static void charge(struct charging *charging, const struct sample *sample)
{
    const struct sample_frame *frames = (const struct sample_frame *)charging->file.frames.data;
    uint32_t codes[DEEPEST], node = 0;
    size_t depth = 0;
    for (uint32_t frame = sample->frame, steps = 0; frame && steps < DEEPEST;
         frame = frames[frame - 1].caller, steps++) {
        uint32_t code = code_at(charging, frames[frame - 1].place);
        if (code || !depth)
            codes[depth++] =
                code ? code : code_of_label(charging, span_of("stubs and unknown code"));
    }
    while (depth && !charging->failed)
        node = node_of(charging, node, codes[--depth]);
    if (charging->failed || !node)
        return;
    struct cpu_profile *profile = charging->profile;
    uint64_t ns = sample->interval_us * UINT64_C(1000);
    cpu_profile_node(profile, node - 1)->self_ns += ns;
    cpu_profile_code(profile, cpu_profile_node(profile, node - 1)->code)->self_ns += ns;
    profile->total_ns += ns;
    profile->samples++;
    profile->longest_interval_ns =
        ns > profile->longest_interval_ns ? ns : profile->longest_interval_ns;
}

static enum reduction charge_until(struct charging *charging, uint64_t time_ns)
{
    const struct sample *samples = (const struct sample *)charging->file.samples.data;
    size_t count = charging->file.samples.size / sizeof *samples;
    for (; charging->charged < count && samples[charging->charged].time_ns < time_ns &&
           !charging->failed;
         charging->charged++)
        if (selection_has_time(
                charging->selection,
                recording_time(charging->process, samples[charging->charged].time_ns)))
            charge(charging, &samples[charging->charged]);
    return charging->failed ? REDUCE_OUT_OF_MEMORY : REDUCE_MORE;
}

static enum reduction take(void *state, const struct event *event)
{
    struct charging *charging = state;
    const struct record *record = event->record;
    const struct record_compilation *compiled = &record->compilation;
    if (record->type == RECORD_FREE) {
        enum reduction result = charge_until(charging, record->free.time_ns);
        code_owners_release(&charging->owners, record->free.address, record->free.code_bytes,
                            record->free.compilation);
        return result;
    }
    if (!code_owners_care_for(&charging->owners, compiled->address, compiled->code_bytes))
        return REDUCE_MORE;
    // Code from before an attach has no time of its own.
    (void)charge_until(charging, compiled->origin == ORIGIN_EARLIER
                                     ? 0
                                     : compiled->start_ns + compiled->jit_ns + compiled->nested_ns);
    code_owners_claim(&charging->owners, compiled->address, compiled->code_bytes, compiled->id,
                      code_of_compilation(charging, event));
    return charging->failed ? REDUCE_OUT_OF_MEMORY : REDUCE_MORE;
}

static bool keep_process(struct charging *charging, const struct recorded_process *process)
{
    struct recorded_process *kept = arena_allocate(&charging->profile->arena, sizeof *kept);
    if (kept) {
        *kept = *process;
        kept->folder = NULL;
    }
    charging->process = kept;
    buffer_append_u64(&charging->profile->sampled, process->ordinal);
    return kept && !charging->profile->sampled.failed;
}

static bool read_process(struct charging *charging, const struct recording *recording, size_t index,
                         int file, struct survey *survey)
{
    struct recording one = {recording->path, recording->processes + index, .process_count = 1};
    const struct reducer reducer = {
        charging, RECORDS_OF(RECORD_COMPILATION) | RECORDS_OF(RECORD_FREE), take, NULL};
    struct pass pass = {&one, *charging->selection, CURSOR_SKIP_BODIES, &reducer, 1};
    pass.selection.since_ns = 0; // older code still runs
    bool done = sample_file_read(&charging->file, file) && keep_process(charging, one.processes) &&
                code_owners_open(&charging->owners, &charging->file) &&
                pass_run_again(&pass, &(struct error){0}) &&
                charge_until(charging, UINT64_MAX) == REDUCE_MORE;
    charging->profile->lost += charging->file.lost;
    if (charging->file.is_damaged)
        survey_warn(survey,
                    "the CPU samples of process %" PRIu64
                    " are damaged, so the later ones are missing.",
                    one.processes->pid);
    sample_file_free(&charging->file);
    code_owners_free(&charging->owners);
    map_free(&charging->codes);
    map_free(&charging->nodes);
    buffer_free(&charging->name);
    return done;
}

bool cpu_profile_read(struct cpu_profile *profile, const struct recording *recording,
                      const struct selection *selection, struct survey *survey, struct error *error)
{
    for (size_t i = 0; i < recording->process_count; i++) {
        const struct recorded_process *process = &recording->processes[i];
        int file = selection_has_pid(selection, process->pid)
                       ? folder_open_file(process->folder, CPU_FILE)
                       : -1;
        if (file >= 0 &&
            !read_process(&(struct charging){.profile = profile, .selection = selection}, recording,
                          i, file, survey))
            return error_out_of_memory(error);
    }
    if (profile->lost)
        survey_warn(survey,
                    "%" PRIu64 " CPU samples were lost, because jitledger fell behind. The times "
                    "are too low by that many milliseconds.",
                    profile->lost);
    return true;
}

void cpu_profile_free(struct cpu_profile *profile)
{
    buffer_free(&profile->codes);
    buffer_free(&profile->nodes);
    buffer_free(&profile->sampled);
    arena_free(&profile->arena);
}

size_t cpu_profile_busiest(const struct cpu_profile *profile, size_t *order, size_t most)
{
    size_t count = 0;
    for (size_t i = 0; i < cpu_profile_code_count(profile); i++) {
        uint64_t ns = cpu_profile_code(profile, i)->self_ns;
        size_t place = count;
        while (place && cpu_profile_code(profile, order[place - 1])->self_ns < ns)
            place--;
        if (!ns || place == most)
            continue;
        count += count < most;
        memmove(order + place + 1, order + place, (count - place - 1) * sizeof *order);
        order[place] = i;
    }
    return count;
}
