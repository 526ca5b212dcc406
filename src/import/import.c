#include "import/import.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/reader.h"
#include "import/collections.h"
#include "import/compilations.h"
#include "import/ordering.h"
#include "record/layout.h"
#include "record/writer.h"

#include <elf.h>
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

enum {
    PIECE_BYTES = 64 * 1024
};

struct conversion {
    struct import *import;
    struct nettrace trace;
    struct ordering ordering;
    struct definitions definitions;
    struct imported_compilations compilations;
    struct imported_collections collections;
    struct writer writer;
    struct buffer out;
    int failure; // an errno
};

static bool read_all(const struct import *import, struct nettrace *trace, struct error *error)
{
    uint8_t piece[PIECE_BYTES];
    for (off_t offset = 0; trace->state == NETTRACE_WANTS_MORE;) {
        ssize_t size = TEMP_FAILURE_RETRY(pread(import->descriptor, piece, sizeof piece, offset));
        if (size < 0)
            return error_set(error, "cannot read %s: %s.\nGive a .nettrace file, and not a pipe.",
                             import->name, strerror(errno));
        if (!size)
            break;
        offset += size;
        (void)nettrace_push(trace, (struct span){piece, (size_t)size});
    }
    return true;
}

static void list_warnings(struct import *import)
{
    const struct overview *overview = &import->overview;
    const uint64_t *counts = overview->counts;
    struct buffer *out = &import->warnings;
    if (import->trace.state != NETTRACE_ENDED)
        buffer_printf(out, "the trace is %s near byte %" PRIu64 ". What follows is missing.%c",
                      import->trace.state == NETTRACE_MALFORMED ? "damaged" : "cut off",
                      import->trace.offset, 0);
    if (import->trace.lost_events)
        buffer_printf(out,
                      "the trace lost %" PRIu64 " events, so counts are too low, and freed methods "
                      "may look live. Trace with a larger --buffersize, or fewer providers.%c",
                      import->trace.lost_events, 0);
    const struct {
        bool is_missing;
        const char *text;
    } gaps[] = {
        {!overview->has_stacks, "the trace has no stacks of compilations, so sites are unknown. "
                                "Trace with " IMPORT_PROVIDER ", and leave stacks on."},
        {!counts[EVENT_LISTED_METHOD],
         "the trace has no rundown, so precompiled and earlier code has no names, and sites may be "
         "wrong. Leave the rundown on, and let the tracer stop by itself."},
        {!counts[EVENT_GC_START],
         "the trace has no collections, so a leak cannot be told from churn. Trace for longer, "
         "with " IMPORT_PROVIDER "."},
    };
    for (size_t i = 0; i < COUNT_OF(gaps); i++)
        if (gaps[i].is_missing)
            buffer_append(out, gaps[i].text, strlen(gaps[i].text) + 1);
}

bool import_open(struct import *import, struct error *error)
{
    struct nettrace *trace = &import->trace;
    struct overview *overview = &import->overview;
    *trace = (struct nettrace){
        .providers = event_providers, .visit = overview_take, .context = overview};
    if (!read_all(import, trace, error))
        return false;
    if (trace->state == NETTRACE_OUT_OF_MEMORY || trace->state == NETTRACE_ABANDONED)
        return error_out_of_memory(error);
    if (trace->state == NETTRACE_TOO_NEW)
        return error_set(error, "%s is of a version after 6. Update jitledger.", import->name);
    if (trace->started_unix_ns < EARLIEST_START_NS)
        return error_set(error,
                         "%s does not start as a .nettrace file of version 4, 5 or 6 does.\n"
                         "Give a file that dotnet-trace or dotnet-monitor wrote.",
                         import->name);
    if (overview->other_pid)
        return error_set(error,
                         "%s holds several processes, such as %" PRIu64 " and %" PRIu64
                         ". Choose one with --pid.",
                         import->name, overview->pid, overview->other_pid);
    if (!overview->counts[EVENT_METHOD_LOAD])
        return error_set(error,
                         "%s holds no compilation%s%s.\n"
                         "Trace with: dotnet-trace collect --providers " IMPORT_PROVIDER,
                         import->name,
                         overview->has_chosen || !overview->pid ? "" : " of that process",
                         trace->state == NETTRACE_ENDED ? "" : ", and is cut off or damaged");
    overview_finish(overview);
    list_warnings(import);
    return !import->warnings.failed || error_out_of_memory(error);
}

static uint64_t time_of(const struct nettrace *trace, uint64_t ticks)
{
    uint64_t since = ticks > trace->started_ticks ? ticks - trace->started_ticks : 0;
    __extension__ unsigned __int128 ns =
        (unsigned __int128)since * NS_PER_SECOND / trace->ticks_per_second;
    return ns < INT64_MAX ? (uint64_t)ns : INT64_MAX;
}

static bool flush(struct conversion *conversion)
{
    if (!conversion->failure)
        conversion->failure = conversion->out.failed ? ENOMEM
                                                     : writer_append(&conversion->writer,
                                                                     buffer_span(&conversion->out));
    buffer_clear(&conversion->out);
    return !conversion->failure;
}

static bool convert(void *context, const struct nettrace_event *event)
{
    struct conversion *conversion = context;
    uint64_t time_ns = time_of(&conversion->trace, event->ticks);
    uint64_t epoch = conversion->collections.epoch;
    enum event_kind kind = event_kind_of(event);
    if (kind == EVENT_MODULE_LOAD)
        definitions_load(&conversion->definitions, event->payload, event,
                         (struct record_module_load){.time_ns = time_ns, .epoch = epoch});
    else if (kind == EVENT_MODULE_UNLOAD)
        definitions_unload(&conversion->definitions, event->payload, time_ns);
    else if (kind == EVENT_JIT_START || kind == EVENT_METHOD_LOAD || kind == EVENT_METHOD_UNLOAD)
        imported_compilations_take(&conversion->compilations, event, time_ns, epoch);
    else
        imported_collections_take(&conversion->collections, kind, event->payload, time_ns,
                                  &conversion->out);
    return (conversion->out.size < PIECE_BYTES && !conversion->out.failed) || flush(conversion);
}

static bool hold(void *context, const struct nettrace_event *event)
{
    struct conversion *conversion = context;
    enum event_kind kind = event_kind_of(event);
    if (event->pid != conversion->import->overview.pid || kind == EVENT_OTHER ||
        kind == EVENT_IL_MAP || kind >= EVENT_RUNTIME)
        return true;
    return ordering_add(&conversion->ordering, event, conversion->trace.settled_ticks);
}

static void write_notice(struct buffer *out, const char *text, bool is_aside)
{
    record_encode(&(struct record){.type = RECORD_NOTICE,
                                   .notice = {.text = span_of(text), .is_aside = is_aside}},
                  out);
}

static int begin(struct conversion *conversion)
{
    struct import *import = conversion->import;
    const struct overview *overview = &import->overview;
    struct buffer *out = &conversion->out;
    struct buffer command = {0};
    for (struct span rest = buffer_span(&overview->command); rest.size;) {
        buffer_append_span(&command, span_take_until(&rest, ' '));
        buffer_append_u8(&command, 0);
    }
    const struct record_process process = {
        .segment = 1,
        .pid = overview->pid,
        .started_unix_ns = import->trace.started_unix_ns,
        .features =
            FEATURE_IMPORTED | FEATURE_TIERS | (overview->has_launch ? 0 : FEATURE_ATTACHED),
        .runtime = buffer_span(&overview->runtime),
        .agent = span_of(JITLEDGER_VERSION),
        .command = buffer_span(&command),
        .machine = span_is(buffer_span(&overview->processor), "arm64") ? EM_AARCH64 : EM_X86_64};
    record_encode(&(struct record){.type = RECORD_PROCESS, .process = process}, out);
    out->failed |= command.failed;
    buffer_free(&command);
    for (struct reader listed = reader_of(buffer_span(&overview->modules)); reader_left(&listed);)
        definitions_load(&conversion->definitions, reader_counted(&listed), NULL,
                         (struct record_module_load){.is_earlier = 1});
    write_notice(out,
                 "imported from a trace, which holds no IL and no failures. A site is where a "
                 "method was first used, which may not be where it was made.",
                 true);
    for (const char *text = NULL; (text = buffer_next_text(&import->warnings, text));)
        write_notice(out, text, false);
    int failure = out->failed ? ENOMEM : writer_make_folder(&conversion->writer);
    failure = failure ? failure : writer_start_segment(&conversion->writer, buffer_span(out));
    buffer_clear(out);
    return failure;
}

bool import_write(struct import *import, const char *recording, struct error *error)
{
    struct conversion all = {
        .import = import,
        .trace = {.providers = event_providers, .visit = hold, .context = &all},
        .ordering = {.visit = convert, .context = &all},
        .definitions = {.overview = &import->overview,
                        .pointer_bytes = import->trace.pointer_bytes,
                        .out = &all.out},
        .compilations.definitions = &all.definitions};
    all.failure =
        writer_init(&all.writer, recording, import->overview.pid, import->trace.started_unix_ns)
            ? begin(&all)
            : ENOMEM;
    bool is_read = all.failure || read_all(import, &all.trace, error);
    bool is_whole = all.trace.state != NETTRACE_ABANDONED &&
                    all.trace.state != NETTRACE_OUT_OF_MEMORY &&
                    ordering_release(&all.ordering, UINT64_MAX);
    imported_compilations_close(&all.compilations);
    import->compilations = all.compilations.count;
    if (import->trace.state == NETTRACE_ENDED) {
        // A trace does not say whether its process went on.
        const struct record_end end = {time_of(&import->trace, import->overview.last_ticks),
                                       !import->overview.has_launch};
        record_encode(&(struct record){.type = RECORD_END, .end = end}, &all.out);
    }
    all.out.failed |= !is_whole;
    bool done = flush(&all) && is_read;
    if (!done && all.writer.folder_made)
        folder_remove(buffer_text(&all.writer.folder));
    nettrace_free(&all.trace);
    ordering_free(&all.ordering);
    definitions_free(&all.definitions);
    writer_free(&all.writer);
    buffer_free(&all.out);
    if (!all.failure)
        return done;
    return all.failure == ENOMEM
               ? error_out_of_memory(error)
               : error_set(error, "cannot write to %s: %s.\nMake room, or choose another folder.",
                           recording, strerror(all.failure));
}

void import_close(struct import *import)
{
    nettrace_free(&import->trace);
    overview_free(&import->overview);
    buffer_free(&import->warnings);
}
