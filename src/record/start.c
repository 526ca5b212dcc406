#include "record/start.h"

_Static_assert(WHY_COUNT <= START_CLASS_REASON + 1, "A reason must fit its class.");

static void note_work(struct start_clock *clock, uint64_t from_ns, uint64_t duration_ns)
{
    if (clock->has_paused)
        return;
    if (clock->busy_ns && from_ns > clock->busy_ns && from_ns - clock->busy_ns >= START_PAUSE_NS)
        clock->has_paused = true;
    else if (from_ns + duration_ns > clock->busy_ns)
        clock->busy_ns = from_ns + duration_ns;
}

void start_clock_apply(struct start_clock *clock, const struct record *record)
{
    if (record->type == RECORD_COMPILATION) {
        const struct record_compilation *compilation = &record->compilation;
        if (start_clock_needs(compilation) && compilation->origin == ORIGIN_PROGRAM &&
            compilation_is_timed(compilation) && !(compilation->flags & COMPILED_IN_BACKGROUND) &&
            (compilation->kind != KIND_METHOD || compilation_is_plain(compilation)))
            note_work(clock, compilation->start_ns, compilation->jit_ns + compilation->nested_ns);
    } else if (record->type == RECORD_MODULE_LOAD && !record->module_load.creator) {
        note_work(clock, record->module_load.time_ns, 0);
    } else if (record->type == RECORD_CREATED_TYPE) {
        const struct record_created_type *type = &record->created_type;
        uint64_t emit_ns = type->emit_ns < type->time_ns ? type->emit_ns : type->time_ns;
        note_work(clock, type->time_ns - emit_ns, emit_ns);
    } else if (record->type == RECORD_READY && !clock->ready_ns &&
               record->ready.time_ns < LONGEST_START_NS) {
        clock->ready_ns = record->ready.time_ns;
    }
}

struct start_end start_clock_end(const struct start_clock *clock, uint64_t now_ns)
{
    if (clock->given_ns)
        return (struct start_end){clock->given_ns, START_ENDS_AS_GIVEN};
    if (clock->ready_ns)
        return (struct start_end){clock->ready_ns, START_ENDS_READY};
    if (clock->busy_ns >= LONGEST_START_NS)
        return (struct start_end){LONGEST_START_NS, START_ENDS_AT_LIMIT};
    if (clock->has_paused || now_ns >= clock->busy_ns + START_PAUSE_NS)
        return (struct start_end){clock->busy_ns, START_ENDS_IN_PAUSE};
    return (struct start_end){now_ns, START_NOT_OVER};
}

void start_clock_fields(struct codec *codec, struct start_clock *clock)
{
    codec_number(codec, &clock->busy_ns);
    codec_number(codec, &clock->has_paused);
    codec_number(codec, &clock->ready_ns);
}

struct reader start_clock_adopt(struct start_clock *clock, const struct record_checkpoint *from)
{
    struct codec codec = {.in = reader_of(from->start)};
    start_clock_fields(&codec, clock);
    if (!from->start.size)
        clock->busy_ns = from->time_ns;
    return codec.in;
}

bool start_class_of(const struct start_clock *clock, const struct record_compilation *compilation,
                    uint64_t *class)
{
    uint64_t end_ns = clock->ready_ns ? clock->ready_ns : LONGEST_START_NS;
    *class = compilation->reason;
    // Work in the background does not move the clock, so it may lie in a pause that is not yet
    // known.
    uint64_t latest_ns = clock->busy_ns + (clock->has_paused ? 0 : START_PAUSE_NS);
    if (!clock->given_ns && compilation->start_ns > latest_ns)
        *class |= START_CLASS_AFTER_PAUSE;
    return compilation_is_plain(compilation) &&
           compilation->start_ns < (clock->given_ns ? clock->given_ns : end_ns);
}
