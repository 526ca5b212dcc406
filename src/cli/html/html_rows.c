#include "cli/html/html_rows.h"

#include "base/hash.h"
#include "cli/show/disassembly.h"
#include "cli/show/show_forms.h"
#include "export/emit.h"
#include "export/withholding.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_LISTING_BYTES = 400000, // of JSON, in each list of one body
    MOST_LINES = 12000,          // enough to fill those
    MOST_INSTRUCTIONS = 5000
};

struct listing {
    struct page *page;
    const struct choice *choice;
    struct cost *folded; // by group
    struct map bodies;   // their lines in the pack, by process and hash
};

// The rest of the room is kept for findings' examples.
static size_t room_for(enum chosen chosen, size_t bytes)
{
    return chosen == CHOSEN_EXAMPLE ? bytes : bytes / 10 * 9;
}

// Each instruction is its label, bytes, text and target.
static json_t *machine_code_json(const struct record_body *body, size_t *cut)
{
    struct disassembly *disassembly = disassembly_open(body);
    json_t *list = disassembly ? json_array() : NULL;
    for (struct machine_instruction next; list && disassembly_next(disassembly, &next);) {
        if (json_array_size(list) == MOST_INSTRUCTIONS) {
            ++*cut;
            continue;
        }
        json_t *item = json_array();
        emit_item(item, emit_number(next.label));
        emit_item(item, methods_bytes_json(next.bytes));
        emit_item(item, next.jumps_label ? json_sprintf("%s L%u", next.mnemonic, next.jumps_label)
                                         : json_string(next.text));
        emit_item(item, html_name(next.target));
        emit_item(list, item);
    }
    disassembly_close(disassembly);
    return list;
}

static json_t *body_json(const struct subject *subject)
{
    static const char *const lists[] = {"il", "calls", "strings", "locals", "clauses", "code"};
    const struct record_body *body = subject->row.body;
    size_t cut = subject->listed.left_out;
    json_t *object = json_object();
    show_add_il_json(subject, object);
    emit_field(object, "address", json_sprintf("0x%" PRIx64, body->code_address));
    emit_field(object, "code", machine_code_json(body, &cut));
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        cut += html_trim(json_object_get(object, lists[i]), MOST_LISTING_BYTES);
    emit_field(object, "cut", emit_number(cut));
    return object;
}

static void add_note(json_t *notes, const char *note)
{
    if (note)
        emit_item(notes, json_string(note));
}

// The body's line in its pack, or null.
static json_t *add_body(struct listing *listing, struct subject *subject,
                        const struct shared_body *shared, enum chosen chosen, json_t *notes)
{
    struct page *page = listing->page;
    const struct event *event = subject->row.event;
    const struct record_body *body = subject->row.body;
    if (shared->spells_pattern) {
        add_note(notes, "Its pattern is left out, and so are its IL and machine code, which spell "
                        "the pattern. --with-strings includes them.");
        return json_null();
    }
    uint64_t key = hash_pair(event->process->ordinal, body->hash) | 1;
    struct map_slot *packed = map_find(&listing->bodies, key);
    if (!packed) {
        if (chosen == CHOSEN_ROW ||
            !pack_has_room(&page->bodies, room_for(chosen, HTML_BODY_BYTES))) {
            add_note(notes, "Its IL and machine code are left out to keep this page small. "
                            "jitledger show prints them.");
            return json_null();
        }
        packed = map_insert(&listing->bodies, key);
        if (!packed)
            return NULL;
        packed->number = pack_add(&page->bodies, body_json(subject));
        subject->code_is_own = body->code_address == subject->compiled->address;
    }
    add_note(notes, shared->hides_code
                        ? "Its machine code is left out, since it may hold a string literal. "
                          "--with-strings includes it."
                        : subject_code_note(subject));
    return emit_number(packed->number);
}

static json_t *row_json(struct page *page, const struct event *event, enum chosen chosen)
{
    static const char *const unused[] = {"shape", "il_hex", "body", "creator_is_first_use"};
    const struct record_compilation compiled = shared_compilation(event, page->with_strings);
    struct method_row row = {.event = event};
    row.is_freed = lifetimes_find(&page->lifetimes, event, &row.freed_ns);
    json_t *object = methods_row_json(&row);
    for (size_t i = 0; i < COUNT_OF(unused); i++)
        (void)json_object_del(object, unused[i]);
    emit_field(object, "name", html_name(compiled.name));
    emit_field(object, "signature", html_name(compiled.signature));
    emit_field(object, "pattern", html_name(compiled.pattern));
    emit_field(object, "group", emit_number(page_group(page, event)));
    size_t room = room_for(chosen, HTML_STACK_BYTES);
    emit_field(object, "creator_stack", page_stack(page, event, compiled.creator, room));
    emit_field(object, "jit_stack", page_stack(page, event, compiled.jit_stack, room));
    return object;
}

static enum reduction take(void *state, const struct event *event)
{
    struct listing *listing = state;
    struct page *page = listing->page;
    const struct record_compilation *compiled = &event->record->compilation;
    enum chosen chosen = choice_of(listing->choice, event);
    if (chosen == CHOSEN_NOT || !pack_has_room(&page->rows, room_for(chosen, HTML_ROW_BYTES))) {
        cost_add(&listing->folded[page_group(page, event)], cost_of(compiled));
        return REDUCE_MORE;
    }
    struct shared_body shared;
    bool is_read = shared_body_open(&shared, event, page->with_strings);
    const struct survey *survey = &page->report->data.survey;
    const struct process_summary *summary = survey_find(survey, event->process);
    struct subject subject = {
        .row = {.event = event, .body = shared.body},
        .compiled = compiled,
        .features = summary ? summary->features : survey->features,
    };
    is_read = is_read && subject_read_body(&subject, MOST_LINES);
    if (is_read) {
        json_t *object = row_json(page, event, chosen);
        json_t *notes = json_array();
        add_note(notes, subject_creator_note(&subject));
        add_note(notes, subject_il_note(&subject));
        emit_field(object, "diagnosis", show_diagnosis_json(&subject));
        emit_field(object, "body",
                   shared.body ? add_body(listing, &subject, &shared, chosen, notes) : json_null());
        emit_field(object, "notes", notes);
        (void)pack_add(&page->rows, object);
    }
    token_table_free(&subject.tokens);
    shared_body_close(&shared);
    return is_read ? REDUCE_MORE : REDUCE_OUT_OF_MEMORY;
}

static json_t *folded_json(const struct cost *folded, size_t count)
{
    json_t *list = json_array();
    for (size_t group = 0; group < count; group++) {
        if (!folded[group].compilations)
            continue;
        json_t *object = report_with_cost(json_object(), folded[group]);
        emit_field(object, "group", emit_number(group));
        emit_item(list, object);
    }
    return list;
}

bool page_add_rows(struct page *page, const struct choice *choice,
                   const struct recording *recording, struct error *error)
{
    size_t groups = page->site_count + GROUPS_BESIDE_SITES;
    struct listing listing = {page, choice, .folded = calloc(groups, sizeof(struct cost))};
    if (!listing.folded)
        return error_out_of_memory(error);
    const struct pass pass = {
        .recording = recording,
        .selection = page->report->selection,
        .bodies = CURSOR_KEEP_BODIES,
        .reducers = &(struct reducer){&listing, RECORDS_OF(RECORD_COMPILATION), take, NULL},
        .reducer_count = 1,
    };
    bool done = pass_run_again(&pass, error);
    emit_field(page->summary, "folded", folded_json(listing.folded, groups));
    map_free(&listing.bodies);
    free(listing.folded);
    return done;
}
