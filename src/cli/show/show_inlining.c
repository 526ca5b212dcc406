// What the JIT inlined into the method and what it refused, as text and as JSON.
#include "base/hash.h"
#include "base/text.h"
#include "cli/show/show_forms.h"
#include "cli/show/show_section.h"
#include "record/inlining.h"
#include "view/emit.h"
#include "view/units.h"

static uint64_t key_of(struct inlining_decision decision)
{
    return hash_key(decision.callee, hash_key(decision.refusal, 0));
}

static void append_decision(struct inlining_decision decision, uint64_t count, struct buffer *text)
{
    buffer_append_text(text, "  ");
    text_append_safe(text, decision.callee);
    if (count > 1)
        buffer_printf(text, " (%s calls)", units_count(count).text);
    if (decision.refusal.size) {
        buffer_append_text(text, ": ");
        text_append_safe(text, decision.refusal);
    }
    buffer_append_u8(text, '\n');
}

// Each is printed once, with the count that `counts` has for it.
static void print_decisions(struct span inlining, bool are_refusals, struct map *counts,
                            struct screen *screen)
{
    bool has_heading = false;
    struct reader list = reader_of(inlining);
    for (struct inlining_decision each; inlining_next(&list, &each) && each.callee.size;) {
        struct map_slot *slot = map_find(counts, key_of(each));
        if (!slot || !slot->number || are_refusals != (each.refusal.size > 0))
            continue;
        if (!has_heading)
            show_heading(screen, are_refusals ? "Not inlined" : "Inlined");
        has_heading = true;
        append_decision(each, slot->number, &screen->text);
        slot->number = 0;
    }
}

void show_inlining(const struct showing *showing, struct screen *screen)
{
    struct span inlining = showing->subject->row.compiled->inlining;
    struct map counts = {0};
    struct reader list = reader_of(inlining);
    for (struct inlining_decision each; inlining_next(&list, &each) && each.callee.size;) {
        struct map_slot *slot = map_insert(&counts, key_of(each));
        if (slot)
            slot->number++;
        screen->text.failed |= !slot;
    }
    print_decisions(inlining, false, &counts, screen);
    print_decisions(inlining, true, &counts, screen);
    if (!list.failed)
        show_note(screen, "The JIT made more decisions than were recorded.");
    map_free(&counts);
}

json_t *show_inlining_json(const struct showing *showing)
{
    if (!(showing->subject->listing.features & FEATURE_INLINING))
        return json_null();
    json_t *decisions = json_array();
    struct reader list = reader_of(showing->subject->row.compiled->inlining);
    for (struct inlining_decision each; inlining_next(&list, &each) && each.callee.size;) {
        json_t *object = json_object();
        emit_field(object, "method", emit_text(each.callee));
        emit_field(object, "inlined", json_boolean(!each.refusal.size));
        emit_field(object, "reason", emit_text_or_null(each.refusal));
        emit_item(decisions, object);
    }
    return decisions;
}
