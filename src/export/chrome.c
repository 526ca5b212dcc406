// Chrome's trace events, one to a line. Their times are microseconds from the start of the
// recording.
#include "analysis/common/words.h"
#include "base/hash.h"
#include "base/text.h"
#include "export/stack_costs.h"
#include "record/checkpoint.h"
#include "record/cost.h"

#include <inttypes.h>

enum {
    MOST_CODE_SAMPLES = 10000, // of one process
    FIRST_SPARE_PID = 1 << 22  // Linux gives out only lower ones
};

// The process being read.
struct track {
    const struct process_summary *summary;
    uint64_t pid; // the id that the trace gives it
    struct map named_threads;
    struct ledger ledger; // covers the process from its start, also before the selection
    uint64_t changed_ns;  // when the ledger last changed
    uint64_t next_sample_ns;
    uint64_t sampled_bytes;
    bool has_sample;
    bool has_changed; // since the last sample
};

struct trace {
    struct export_job *job;
    struct buffer *out;
    const struct process_summary *next_summary;
    struct map pids;
    uint64_t spare_pids_used;
    struct track track;
    struct buffer name; // scratch
};

// Safe text has no control characters, which leaves JSON two characters to escape.
static void put_text(struct buffer *out, const char *key, struct span text)
{
    uint8_t storage[256];
    struct buffer safe = buffer_in(storage, sizeof storage);
    text_append_safe(&safe, text);
    buffer_printf(out, "\"%s\":\"", key);
    for (size_t i = 0; i < safe.size; i++) {
        if (safe.data[i] == '"' || safe.data[i] == '\\')
            buffer_append_u8(out, '\\');
        buffer_append_u8(out, safe.data[i]);
    }
    buffer_append_u8(out, '"');
    out->failed |= safe.failed;
    buffer_free(&safe);
}

static void add_text(struct buffer *out, const char *key, struct span text)
{
    if (text.size) {
        buffer_append_u8(out, ',');
        put_text(out, key, text);
    }
}

static void add_number(struct buffer *out, const char *key, uint64_t number)
{
    buffer_printf(out, ",\"%s\":%" PRIu64, key, number);
}

static void add_time(struct buffer *out, const char *key, uint64_t ns)
{
    buffer_printf(out, ",\"%s\":%" PRIu64 ".%03" PRIu64, key, ns / 1000, ns % 1000);
}

// Leaves the event open for more fields.
static void begin_event(struct trace *trace, char phase, struct span name, uint64_t thread,
                        uint64_t time_ns)
{
    buffer_printf(trace->out, "%s\n{\"ph\":\"%c\",", trace->job->rows++ ? "," : "", phase);
    put_text(trace->out, "name", name);
    add_number(trace->out, "pid", trace->track.pid);
    add_number(trace->out, "tid", thread);
    add_time(trace->out, "ts", time_ns);
}

static struct buffer *begin_name(struct trace *trace)
{
    buffer_clear(&trace->name);
    return &trace->name;
}

static struct span end_name(struct trace *trace)
{
    trace->out->failed |= trace->name.failed;
    return buffer_span(&trace->name);
}

static void write_title(struct trace *trace, const char *of, uint64_t thread, struct span title)
{
    begin_event(trace, 'M', span_of(of), thread, 0);
    buffer_append_text(trace->out, ",\"args\":{");
    put_text(trace->out, "name", title);
    buffer_append_text(trace->out, "}}");
}

static void write_counter(struct trace *trace, const char *name, uint64_t time_ns, uint64_t bytes)
{
    begin_event(trace, 'C', span_of(name), trace->track.pid, time_ns);
    buffer_printf(trace->out, ",\"args\":{\"bytes\":%" PRIu64 "}}", bytes);
}

static void begin_track(struct trace *trace, const struct recorded_process *process)
{
    static const struct process_summary unknown;
    struct track *track = &trace->track;
    track->summary = trace->next_summary ? trace->next_summary : &unknown;
    trace->next_summary = track->summary->next;
    // Viewers would merge two processes that had one id, as those of containers often do, so the
    // second gets a spare id. Viewers keep only 32 bits of an id, so the spare ones are given out
    // in sequence.
    bool is_taken = map_find(&trace->pids, hash_pair(process->pid, 0));
    track->pid = is_taken ? FIRST_SPARE_PID + trace->spare_pids_used++ : process->pid;
    trace->out->failed |= !map_insert(&trace->pids, hash_pair(process->pid, 0));

    struct span entry = track->summary->entry;
    buffer_append_span(begin_name(trace), entry.size ? entry : span_of(".NET"));
    if (is_taken)
        buffer_printf(&trace->name, " (pid %" PRIu64 ")", process->pid);
    write_title(trace, "process_name", track->pid, end_name(trace));
}

static void free_track(struct track *track)
{
    map_free(&track->named_threads);
    ledger_free(&track->ledger);
    *track = (struct track){0};
}

// The program's own names for its threads are not recorded.
static void name_thread(struct trace *trace, const struct event *event)
{
    const struct record_compilation *compilation = &event->record->compilation;
    if (map_find(&trace->track.named_threads, hash_pair(compilation->thread, 0)))
        return;
    trace->out->failed |=
        !map_insert(&trace->track.named_threads, hash_pair(compilation->thread, 0));
    const char *title = compilation->flags & COMPILED_IN_BACKGROUND ? "background JIT" : "thread";
    if (compilation->thread == event->process->pid)
        title = "main thread";
    write_title(trace, "thread_name", compilation->thread, span_of(title));
}

static void add_arguments(struct trace *trace, const struct event *event,
                          const struct record_compilation *compilation)
{
    struct buffer *out = trace->out;
    buffer_printf(out, ",\"args\":{\"id\":%" PRIu64, recording_id(event->process, compilation->id));
    add_text(out, "kind", span_of(kind_words[compilation->kind]));
    add_text(out, "status", span_of(status_words[compilation->status]));
    if (event->image)
        add_text(out, "module", event->image->name);
    if (compilation->tier != TIER_UNKNOWN)
        add_text(out, "tier", span_of(tier_words[compilation->tier]));
    const struct origin *origin = sites_origin(event->sites, compilation->creator);
    if (origin) {
        stack_costs_name_frame(&origin->site, begin_name(trace));
        add_text(out, "site", end_name(trace));
        add_text(out, "generator", origin->generator_name);
    }
    if (!(compilation->flags & COMPILED_IL_UNKNOWN))
        add_number(out, "il_bytes", compilation->il_bytes);
    if (compilation->address)
        add_number(out, "code_bytes", compilation->code_bytes);
    add_text(out, "pattern", compilation->pattern);
    buffer_append_text(out, "}}");
}

static void write_compilation(struct trace *trace, const struct event *event)
{
    const struct record_compilation *compilation = &event->record->compilation;
    name_thread(trace, event);
    struct buffer *name = begin_name(trace);
    if (compilation->status != STATUS_OK)
        buffer_printf(name, "[%s] ", status_words[compilation->status]);
    buffer_append_span(name, compilation->name.size ? compilation->name : span_of("?"));

    bool is_untimed = compilation->flags & COMPILED_UNTIMED;
    begin_event(trace, is_untimed ? 'i' : 'X', end_name(trace), compilation->thread,
                event->time_ns);
    uint64_t end_ns = event->time_ns + compilation->jit_ns + compilation->nested_ns;
    // An unfinished compilation lasts to the end of the process. Its record holds only the time
    // until it was written, which compilations nested in it may have outlasted.
    if (compilation->status == STATUS_UNFINISHED && trace->track.summary->end_ns > end_ns)
        end_ns = trace->track.summary->end_ns;
    if (!is_untimed)
        add_time(trace->out, "dur", end_ns - event->time_ns);
    add_text(trace->out, "cat", span_of(kind_words[compilation->kind]));
    add_arguments(trace, event, compilation);
}

static void write_collection(struct trace *trace, const struct event *event)
{
    const struct record_collection *collection = &event->record->collection;
    buffer_printf(begin_name(trace), "gen %" PRIu64 " collection", collection->generation);
    begin_event(trace, 'i', end_name(trace), trace->track.pid, event->time_ns);
    buffer_printf(trace->out, ",\"s\":\"p\",\"cat\":\"gc\",\"args\":{\"induced\":%s}}",
                  collection->induced ? "true" : "false");
}

static void sample_code(struct trace *trace, bool is_last)
{
    struct track *track = &trace->track;
    uint64_t since_ns = trace->job->view.selection.since_ns;
    uint64_t bytes = track->ledger.live_bytes;
    if (is_last || !track->has_sample || bytes != track->sampled_bytes)
        write_counter(trace, "live generated code",
                      track->changed_ns > since_ns ? track->changed_ns : since_ns, bytes);
    track->sampled_bytes = bytes;
    track->has_sample = true;
    track->has_changed = false;
}

static bool follow_code(struct trace *trace, const struct event *event)
{
    struct track *track = &trace->track;
    const struct record *record = event->record;
    uint64_t time_ns = event->time_ns;
    if (record->type == RECORD_COMPILATION)
        time_ns += record->compilation.jit_ns + record->compilation.nested_ns;
    if (time_ns >= track->next_sample_ns && time_ns > track->changed_ns &&
        event->time_ns >= trace->job->view.selection.since_ns) {
        if (track->has_changed)
            sample_code(trace, false);
        uint64_t step_ns = (track->summary->end_ns - track->summary->start_ns) / MOST_CODE_SAMPLES;
        track->next_sample_ns = time_ns + (step_ns > NS_PER_MS ? step_ns : NS_PER_MS);
    }
    track->has_changed = true;
    if (time_ns > track->changed_ns)
        track->changed_ns = time_ns;
    return record->type == RECORD_CHECKPOINT
               ? checkpoint_load_ledger(&track->ledger, record->checkpoint.ledger)
               : ledger_apply(&track->ledger, record, event->image);
}

static enum reduction take(void *state, const struct event *event)
{
    struct trace *trace = state;
    const struct record *record = event->record;
    if (!trace->track.summary)
        begin_track(trace, event->process);
    if (selection_has_time(&trace->job->view.selection, event->time_ns)) {
        if (record->type == RECORD_COMPILATION)
            write_compilation(trace, event);
        else if (record->type == RECORD_COLLECTION)
            write_collection(trace, event);
        else if (record->type == RECORD_MEMORY)
            write_counter(trace, "resident memory", event->time_ns, record->memory.resident_bytes);
    }
    if (!follow_code(trace, event))
        return REDUCE_OUT_OF_MEMORY;
    return output_drain(trace->job->output) ? REDUCE_MORE : REDUCE_ENOUGH;
}

static enum reduction end_process(void *state, const struct event *event)
{
    struct trace *trace = state;
    if (!trace->track.summary)
        begin_track(trace, event->process);
    if (trace->track.has_changed && event->time_ns >= trace->job->view.selection.since_ns)
        sample_code(trace, true);
    free_track(&trace->track);
    return REDUCE_MORE;
}

static bool write_chrome(struct export_job *job, struct error *error)
{
    // The first pass finds each process's name and end, which come late in its records.
    struct pass pass = view_pass(&job->view, NULL, 0, CURSOR_SKIP_BODIES);
    if (!view_read_first(&job->view, &pass, error))
        return false;

    struct trace trace = {job, &job->output->pending, .next_summary = job->view.survey.processes};
    record_mask types = RECORDS_OF(RECORD_COMPILATION) | RECORDS_OF(RECORD_FREE) |
                        RECORDS_OF(RECORD_MODULE_LOAD) | RECORDS_OF(RECORD_MODULE_UNLOAD) |
                        RECORDS_OF(RECORD_COLLECTION) | RECORDS_OF(RECORD_COLLECTED) |
                        RECORDS_OF(RECORD_MEMORY) | RECORDS_OF(RECORD_CHECKPOINT);
    const struct reducer reducer = {&trace, types, take, end_process};
    pass.reducers = &reducer;
    pass.reducer_count = 1;
    pass.selection.since_ns = 0; // code from before the selection still lives in it
    buffer_append_text(trace.out, "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[");
    bool done = view_read(&job->view, &pass, error);
    buffer_append_text(trace.out, "\n]}\n");
    free_track(&trace.track);
    map_free(&trace.pids);
    buffer_free(&trace.name);
    return done;
}

const struct export_format export_chrome = {
    .name = "chrome",
    .summary = "trace events, for Perfetto and speedscope",
    .row_noun = "event",
    .write = write_chrome,
};
