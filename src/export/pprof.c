// A gzipped pprof profile. Protocol buffers that follow each other read as one, so each string,
// function, location and sample is written as a profile of its own, as soon as it is known.
#include "base/hash.h"
#include "base/text.h"
#include "export/stack_costs.h"

#include <pprof.pb-c.h>
#include <zlib.h>

enum {
    ONLY_MAPPING = 1,
    GZIP_WINDOW_BITS = 15 + 16,
    GZIP_MEMORY_LEVEL = 8,
    GZIP_CHUNK = 16 * 1024
};

struct pprof {
    struct export_job *job;
    size_t measures; // how many of the weights it holds
    z_stream gzip;
    struct buffer packed; // not yet compressed
    struct map strings;   // these three give a number from 1 to each hash
    struct map functions;
    struct map locations;
    struct buffer text; // these two are scratch
    struct buffer ids;
};

static void compress_packed(struct pprof *pprof, int flush)
{
    struct buffer *out = &pprof->job->output->pending;
    out->failed |= pprof->packed.failed;
    pprof->gzip.next_in = pprof->packed.data;
    pprof->gzip.avail_in = (uInt)pprof->packed.size;
    do {
        uint8_t chunk[GZIP_CHUNK];
        pprof->gzip.next_out = chunk;
        pprof->gzip.avail_out = sizeof chunk;
        (void)deflate(&pprof->gzip, flush); // it allocates nothing, so it cannot fail
        buffer_append(out, chunk, sizeof chunk - pprof->gzip.avail_out);
    } while (!pprof->gzip.avail_out);
    buffer_truncate(&pprof->packed, 0);
}

static void put(struct pprof *pprof, Pprof__Profile part)
{
    part.base = (ProtobufCMessage)PROTOBUF_C_MESSAGE_INIT(&pprof__profile__descriptor);
    uint8_t *room = buffer_extend(&pprof->packed, pprof__profile__get_packed_size(&part));
    if (room)
        (void)pprof__profile__pack(&part, room);
}

// Gives the key its number. True if the key is new, so that the caller must write what it stands
// for.
static bool assign(struct pprof *pprof, struct map *numbers, uint64_t key, uint64_t *number)
{
    struct map_slot *slot = map_insert(numbers, key);
    bool is_new = slot && !slot->number;
    if (is_new)
        slot->number = numbers->count;
    pprof->packed.failed |= !slot;
    *number = slot ? slot->number : 0;
    return is_new;
}

// pprof prints strings as they are, so they are escaped here.
static int64_t string_of(struct pprof *pprof, struct span text)
{
    uint64_t index = 0;
    if (text.size && assign(pprof, &pprof->strings, hash_key(text, 0), &index)) {
        struct buffer safe = {0};
        text_append_safe(&safe, text);
        pprof->packed.failed |= safe.failed;
        ProtobufCBinaryData string = {safe.size, safe.data};
        put(pprof, (Pprof__Profile){.n_strings = 1, .strings = &string});
        buffer_free(&safe);
    }
    return (int64_t)index;
}

static uint64_t function_of(struct pprof *pprof, const struct source_frame *frame)
{
    Pprof__Function function = PPROF__FUNCTION__INIT;
    function.name = string_of(pprof, frame->method.size ? frame->method : span_of("?"));
    function.file = string_of(pprof, frame->file);
    uint64_t key = hash_key(frame->file, (uint64_t)function.name);
    if (assign(pprof, &pprof->functions, key, &function.id))
        put(pprof,
            (Pprof__Profile){.n_functions = 1, .functions = &(Pprof__Function *){&function}});
    return function.id;
}

static uint64_t location_of(struct pprof *pprof, const struct source_frame *frame)
{
    Pprof__Line line = PPROF__LINE__INIT;
    line.function = function_of(pprof, frame);
    line.number = (int64_t)frame->line;
    Pprof__Location location = PPROF__LOCATION__INIT;
    location.mapping = ONLY_MAPPING;
    location.n_lines = 1;
    location.lines = &(Pprof__Line *){&line};
    if (assign(pprof, &pprof->locations, line.function << 32 | (uint32_t)frame->line, &location.id))
        put(pprof,
            (Pprof__Profile){.n_locations = 1, .locations = &(Pprof__Location *){&location}});
    return location.id;
}

static enum reduction write_sample(void *state, const struct stack_cost *cost)
{
    struct pprof *pprof = state;
    buffer_clear(&pprof->ids);
    for (size_t i = 0; i < cost->frame_count; i++)
        buffer_append_u64(&pprof->ids, location_of(pprof, &cost->frames[i]));
    buffer_clear(&pprof->text);
    if (cost->origin)
        stack_costs_name_frame(&cost->origin->site, &pprof->text);
    if (pprof->ids.failed || pprof->text.failed)
        return REDUCE_OUT_OF_MEMORY;

    Pprof__Label pid = PPROF__LABEL__INIT;
    pid.name = string_of(pprof, span_of("pid"));
    pid.number = (int64_t)cost->pid;
    Pprof__Label site = PPROF__LABEL__INIT;
    site.name = string_of(pprof, span_of("site"));
    site.text = string_of(pprof, buffer_span(&pprof->text));
    int64_t values[WEIGHT_KINDS];
    memcpy(values, cost->weights, sizeof values);

    Pprof__Sample sample = PPROF__SAMPLE__INIT;
    sample.n_locations = cost->frame_count;
    sample.locations = (uint64_t *)pprof->ids.data;
    sample.n_values = pprof->measures;
    sample.values = values;
    sample.n_labels = cost->origin ? 2 : 1;
    sample.labels = (Pprof__Label *[]){&pid, &site};
    put(pprof, (Pprof__Profile){.n_samples = 1, .samples = &(Pprof__Sample *){&sample}});
    compress_packed(pprof, Z_NO_FLUSH);
    return export_row_done(pprof->job);
}

static void write_measures(struct pprof *pprof)
{
    static const char *const names[WEIGHT_KINDS][2] = {
        [WEIGHT_COUNT] = {"compilations", "count"}, [WEIGHT_TIME] = {"jit_time", "nanoseconds"},
        [WEIGHT_BYTES] = {"code_bytes", "bytes"},   [WEIGHT_LIVE_BYTES] = {"live_bytes", "bytes"},
        [WEIGHT_CPU] = {"cpu", "nanoseconds"},
    };
    for (size_t i = 0; i < pprof->measures; i++) {
        Pprof__Measure measure = PPROF__MEASURE__INIT;
        measure.name = string_of(pprof, span_of(names[i][0]));
        measure.unit = string_of(pprof, span_of(names[i][1]));
        put(pprof, (Pprof__Profile){.n_measures = 1, .measures = &(Pprof__Measure *){&measure}});
    }
    enum export_weight first = pprof->measures > WEIGHT_CPU ? WEIGHT_CPU : WEIGHT_COUNT;
    put(pprof, (Pprof__Profile){.default_measure = string_of(pprof, span_of(names[first][0]))});
}

static void write_head(struct pprof *pprof)
{
    const struct export_job *job = pprof->job;
    const struct recorded_process *first = &job->view.recording->processes[0];
    uint64_t start_ns = job->view.survey.processes->start_ns;
    if (job->view.selection.since_ns > start_ns)
        start_ns = job->view.selection.since_ns;
    uint64_t end_ns = job->view.survey.end_ns;
    if (job->view.selection.until_ns && job->view.selection.until_ns < end_ns)
        end_ns = job->view.selection.until_ns;

    // A mapping that claims to have its names keeps pprof from looking for a binary to read them
    // from.
    Pprof__Mapping mapping = PPROF__MAPPING__INIT;
    mapping.id = ONLY_MAPPING;
    mapping.has_functions = mapping.has_files = mapping.has_lines = true;
    const Pprof__Profile head = {
        .n_mappings = 1,
        .mappings = &(Pprof__Mapping *){&mapping},
        .n_strings = 1,
        .strings = &(ProtobufCBinaryData){0, (uint8_t[1]){0}},
        .start_unix_ns = (int64_t)(first->started_unix_ns - first->offset_ns + start_ns),
        .duration_ns = end_ns > start_ns ? (int64_t)(end_ns - start_ns) : 0,
    };
    put(pprof, head);
    write_measures(pprof);
}

static bool write_pprof(struct export_job *job, struct error *error)
{
    if (!view_survey(&job->view, error))
        return false;
    struct pprof pprof = {.job = job};
    if (deflateInit2(&pprof.gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
                     GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        return error_out_of_memory(error);
    struct cpu_profile cpu = {0};
    bool done =
        cpu_profile_read(&cpu, job->view.recording, &job->view.selection, &job->view.survey, error);
    pprof.measures = cpu.sampled.size ? WEIGHT_KINDS : WEIGHT_CPU;
    write_head(&pprof);
    done = done && stack_costs_read(job, write_sample, &pprof, error) &&
           stack_costs_offer_cpu(&cpu, write_sample, &pprof, error);
    cpu_profile_free(&cpu);
    if (done)
        compress_packed(&pprof, Z_FINISH);
    (void)deflateEnd(&pprof.gzip);
    map_free(&pprof.strings);
    map_free(&pprof.functions);
    map_free(&pprof.locations);
    buffer_free(&pprof.packed);
    buffer_free(&pprof.text);
    buffer_free(&pprof.ids);
    return done;
}

const struct export_format export_pprof = {
    .name = "pprof",
    .summary = "a profile by creator stack, for 'go tool pprof'",
    .traits = EXPORT_IS_BINARY,
    .row_noun = "sample",
    .write = write_pprof,
};
