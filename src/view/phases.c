#include "view/phases.h"

#include "view/emit.h"
#include "view/units.h"

static const struct {
    const char *word, *before_time;
} endings[START_ENDINGS] = {
    [START_NOT_OVER] = {NULL, "until the records end, at"},
    [START_ENDS_READY] = {"ready", "until the host was ready, at"},
    [START_ENDS_IN_PAUSE] = {"pause", "until the first pause in compiling, at"},
    [START_ENDS_AT_LIMIT] = {"limit", "in the first"},
    [START_ENDS_AS_GIVEN] = {"given", "in the first"},
};

void phases_append_start_end(struct start_end end, struct buffer *out)
{
    buffer_printf(out, "%s %s", endings[end.ending].before_time, units_duration(end.time_ns).text);
}

void phases_append_start(const struct process_phases *phases, struct buffer *out)
{
    enum start_ending ending = phases->start.ending;
    if (!phases->has_start || (ending != START_ENDS_READY && ending != START_ENDS_IN_PAUSE))
        return;
    buffer_append_text(out, "The start lasted ");
    phases_append_start_end(phases->start, out);
    buffer_append_text(out, ".");
}

void phases_append_warm_up(const struct process_phases *phases, struct buffer *out)
{
    const struct warm_up *warm_up = &phases->warm_up;
    if (!warm_up->busy_until_ns)
        return;
    bool is_over = phases->warmth == WARMTH_WARM;
    if (is_over)
        buffer_printf(out, "Warm-up was over at %s. The JIT optimised",
                      units_duration(warm_up->busy_until_ns).text);
    else
        buffer_append_text(out, "Warm-up is not over: the JIT is still optimising. It has done");
    buffer_printf(
        out, " %s method%s in the background, in %s, which is %.0f%% of a core from %s on.",
        units_count(warm_up->cost.compilations).text, units_plural(warm_up->cost.compilations),
        units_duration(warm_up->cost.jit_ns).text,
        100 * warm_up_share(warm_up, is_over ? warm_up->busy_until_ns : phases->seen_ns),
        units_duration(warm_up->first_ns).text);
    if (!is_over)
        buffer_append_text(out, " Hot code is slower until then. Send typical requests before real "
                                "traffic comes, or set DOTNET_TieredPGO=0, which shortens warm-up "
                                "and lowers the final speed.");
}

json_t *phases_start_json(const struct process_phases *phases)
{
    if (!phases || !phases->has_start)
        return json_null();
    const char *word = endings[phases->start.ending].word;
    json_t *object = json_object();
    emit_field(object, "end_ns", emit_number_if(word, phases->offset_ns + phases->start.time_ns));
    emit_field(object, "ended_by", word ? json_string(word) : json_null());
    return object;
}

json_t *phases_warm_up_json(const struct process_phases *phases)
{
    if (!phases)
        return json_null();
    const struct warm_up *warm_up = &phases->warm_up;
    bool is_over = phases->warmth == WARMTH_WARM;
    json_t *object = json_object();
    emit_field(object, "is_over",
               phases->warmth == WARMTH_UNKNOWN ? json_null() : json_boolean(is_over));
    emit_field(object, "end_ns",
               emit_number_if(is_over && warm_up->busy_until_ns,
                              phases->offset_ns + warm_up->busy_until_ns));
    emit_field(object, "compilations", emit_number(warm_up->cost.compilations));
    emit_field(object, "jit_ns", emit_number(warm_up->cost.jit_ns));
    return object;
}
