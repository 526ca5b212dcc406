// The text form of `show`: what the method is, when it was compiled and how long it lived.
#include "analysis/common/words.h"
#include "base/text.h"
#include "cli/show/show_forms.h"
#include "cli/show/show_section.h"
#include "record/cost.h"
#include "view/remedies.h"
#include "view/units.h"

#include <inttypes.h>

static void begin_fact(struct buffer *text, const char *label)
{
    buffer_printf(text, "  %-10s ", label);
}

static void append_fact(struct buffer *text, const char *label, struct span value)
{
    if (!value.size)
        return;
    begin_fact(text, label);
    text_append_safe(text, value);
    buffer_append_u8(text, '\n');
}

static void append_diagnosis(const struct diagnosis *diagnosis, bool has_failed,
                             struct screen *screen)
{
    screen_style(screen, STYLE_ALARM);
    buffer_append_text(&screen->text, has_failed               ? "FAILED"
                                      : diagnosis->is_harmless ? "TOLERATED"
                                                               : "BAD IL");
    screen_style(screen, STYLE_PLAIN);
    if (diagnosis->found)
        buffer_printf(&screen->text, " at IL_%04" PRIx32 " (%s)", diagnosis->offset,
                      diagnosis->rule);
    buffer_append_text(&screen->text, "\n  ");
    text_append_safe(&screen->text, span_of(diagnosis->message));
    buffer_append_text(&screen->text, "\n\n");
}

static const char *kind_of(const struct listing *listing)
{
    const struct record_image *image = listing->row->event.image;
    if (listing->row->compiled->kind != KIND_METHOD)
        return listing->row->compiled->kind == KIND_STUB ? "IL stub" : "dynamic method";
    if (!image || image->flags & IMAGE_ON_DISK)
        return "ordinary method";
    return image->flags & IMAGE_EMITTED ? "method of an emitted assembly"
                                        : "method of an assembly loaded from bytes";
}

static void append_identity(const struct listing *listing, struct screen *screen)
{
    const struct record_compilation *compiled = listing->row->compiled;
    const struct event *event = &listing->row->event;
    struct buffer *text = &screen->text;
    screen_style(screen, STYLE_STRONG);
    text_append_safe(text, compiled->name);
    screen_style(screen, STYLE_PLAIN);
    text_append_safe(text, compiled->signature);
    buffer_append_u8(text, '\n');

    begin_fact(text, "id");
    buffer_printf(text, "%" PRIu64 ", in process %" PRIu64 "\n",
                  recording_id(event->process, compiled->id), event->process->pid);
    begin_fact(text, "kind");
    buffer_printf(text, "%s%s\n", kind_of(listing),
                  compiled->collectible_module ? ", collectible" : "");
    if (event->image)
        append_fact(text, "module", event->image->name);
    const struct origin *origin = listing->row->origin;
    if (origin)
        append_fact(text, "generator", origin->generator_name);
    append_fact(text, "pattern", compiled->pattern);
}

static void append_compiling(const struct listing *listing, struct buffer *text)
{
    const struct record_compilation *compiled = listing->row->compiled;
    begin_fact(text, compiled->status == STATUS_OK ? "compiled" : "begun");
    if (compiled->flags & COMPILED_UNTIMED)
        buffer_append_text(text, "at an unknown time");
    else
        buffer_printf(text, "at %.3f s", (double)listing->row->event.time_ns / 1e9);
    if (compilation_is_timed(compiled))
        buffer_printf(text, ", %s of JIT", units_duration(compiled->jit_ns).text);
    if (compiled->thread)
        buffer_printf(text, ", on %sthread %" PRIu64,
                      compiled->flags & COMPILED_IN_BACKGROUND ? "background " : "",
                      compiled->thread);
    if (compiled->tier != TIER_UNKNOWN)
        buffer_printf(text, ", %s", tier_words[compiled->tier]);
    buffer_append_u8(text, '\n');
    if (compiled->reason)
        append_fact(text, "reason", span_of(reason_words[compiled->reason]));
    if (!compiled->address)
        return;
    begin_fact(text, "code");
    buffer_printf(text, "%s at 0x%" PRIx64, units_bytes(compiled->code_bytes).text,
                  compiled->address);
    if (!(compiled->flags & COMPILED_IL_UNKNOWN))
        buffer_printf(text, ", from %s of IL", units_bytes(compiled->il_bytes).text);
    buffer_append_u8(text, '\n');
}

static void append_lifetime(const struct subject *subject, struct buffer *text)
{
    const struct method_row *row = &subject->row;
    const struct record_compilation *compiled = row->compiled;
    if (compiled->status == STATUS_FAILED)
        return;
    begin_fact(text, "lifetime");
    if (compiled->status == STATUS_UNFINISHED) {
        buffer_append_text(text, "still being compiled when the recording ends");
    } else if (compiled->flags & COMPILED_IN_VAIN) {
        buffer_append_text(text, "discarded at once: another thread had compiled it too");
    } else if (row->is_freed) {
        buffer_printf(text, "freed at %.3f s", (double)row->freed_ns / 1e9);
        if (!(compiled->flags & COMPILED_UNTIMED) && row->freed_ns >= row->event.time_ns)
            buffer_printf(text, ", after %s",
                          units_duration(row->freed_ns - row->event.time_ns).text);
    } else {
        buffer_append_text(text, "live when the recording ends");
        if (compiled->kind == KIND_DYNAMIC || compiled->collectible_module)
            buffer_printf(text, ", after %s full collection%s",
                          units_count(subject->collections).text,
                          units_plural(subject->collections));
    }
    buffer_append_u8(text, '\n');
}

// Whether a method stayed in its OSR version shows only from its other compilations.
static void append_hindrance(const struct record_compilation *compiled, struct screen *screen)
{
    enum hindrance hindrance = (enum hindrance)compiled->hindrance;
    if (!hindrance || hindrance == HINDRANCE_OSR)
        return;
    struct buffer words = {0};
    buffer_printf(&words, "It %s. %s", hindrance_cause(hindrance), hindrance_remedy(hindrance));
    show_heading(screen, "Not fully optimised");
    screen_paragraph(screen, buffer_span(&words), 2);
    screen->text.failed |= words.failed;
    buffer_free(&words);
}

void show_as_text(const struct showing *showing, struct screen *screen)
{
    const struct listing *listing = &showing->subject->listing;
    const struct record_compilation *compiled = listing->row->compiled;
    if (listing->diagnosis.message[0])
        append_diagnosis(&listing->diagnosis, compiled->status == STATUS_FAILED, screen);
    append_identity(listing, screen);
    append_compiling(listing, &screen->text);
    append_lifetime(showing->subject, &screen->text);
    append_hindrance(compiled, screen);

    const char *note = listing_creator_note(listing);
    if (note) {
        show_heading(screen, "Created by");
        show_note(screen, note);
    } else {
        show_stack(showing,
                   compiled->kind == KIND_METHOD ? "Its assembly was made or loaded by"
                                                 : "Created by",
                   compiled->creator, screen);
    }
    show_stack(showing, "First used by", compiled->jit_stack, screen);
    show_inlining(showing, screen);
    show_body(showing, screen);
}
