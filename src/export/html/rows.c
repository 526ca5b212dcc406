#include "export/html/rows.h"

#include "base/hash.h"
#include "view/common_json.h"
#include "view/emit.h"
#include "view/methods/columns.h"
#include "view/methods/disassembly.h"
#include "view/methods/listing_json.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_LISTING_BYTES = 400000, // of JSON, in each list of one body
    MOST_LINES = 12000,          // enough to reach MOST_LISTING_BYTES
    MOST_INSTRUCTIONS = 5000
};

struct packer {
    struct page *page;
    const struct choice *choice;
    struct cost *folded; // by group
    struct map bodies;   // a hash of a process and a body -> the body's line in its pack
};

// The last tenth of each pack is kept for the findings' examples.
static size_t room_for(enum chosen chosen, size_t bytes)
{
    return chosen == CHOSEN_EXAMPLE ? bytes : bytes / 10 * 9;
}

// An instruction is a list of its label, bytes, text and target.
static json_t *machine_code_json(const struct listing *listing, size_t *cut)
{
    struct disassembly *disassembly = disassembly_open(listing->row->body, listing->machine);
    json_t *list = disassembly ? json_array() : NULL;
    for (struct machine_instruction next; list && disassembly_next(disassembly, &next);) {
        if (json_array_size(list) == MOST_INSTRUCTIONS) {
            ++*cut;
            continue;
        }
        json_t *item = json_array();
        emit_item(item, emit_number(next.label));
        emit_item(item, emit_hex(next.bytes));
        emit_item(item, json_string(next.labelled_text));
        emit_item(item, html_name(next.target));
        emit_item(list, item);
    }
    disassembly_close(disassembly);
    return list;
}

static json_t *body_json(const struct listing *listing)
{
    static const char *const lists[] = {"il", "calls", "strings", "locals", "clauses", "code"};
    const struct record_body *body = listing->row->body;
    size_t cut = listing->listed.left_out;
    json_t *object = json_object();
    listing_add_il_json(object, listing);
    emit_field(object, "address", json_sprintf("0x%" PRIx64, body->code_address));
    emit_field(object, "code", machine_code_json(listing, &cut));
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

// Gives the number of the body's line in its pack, or JSON's null if the body is left out.
static json_t *add_body(struct packer *packer, struct listing *listing, enum chosen chosen,
                        json_t *notes)
{
    struct page *page = packer->page;
    const struct method_row *row = listing->row;
    if (row->hides_il) {
        add_note(notes, listing_hidden_il_note(listing));
        return json_null();
    }
    uint64_t key = hash_pair(row->event.process->ordinal, row->body->hash) | 1;
    struct map_slot *packed = map_find(&packer->bodies, key);
    if (!packed) {
        if (chosen == CHOSEN_ROW ||
            !pack_has_room(&page->bodies, room_for(chosen, HTML_BODY_BYTES))) {
            add_note(notes, "Its IL and machine code are left out to keep this page small. "
                            "jitledger show prints them.");
            return json_null();
        }
        packed = map_insert(&packer->bodies, key);
        if (!packed)
            return NULL;
        packed->number = pack_add(&page->bodies, body_json(listing));
        listing->code_is_own = row->body->code_address == row->compiled->address;
    }
    struct buffer note = {0};
    add_note(notes, listing_code_note(listing, &note));
    json_t *line = note.failed ? NULL : emit_number(packed->number);
    buffer_free(&note);
    return line;
}

static json_t *row_json(struct page *page, const struct method_row *row, enum chosen chosen)
{
    json_t *object = json_object();
    for (const struct column *column = columns; column < columns + column_count; column++) {
        if (!(column->traits & COLUMN_ON_PAGE))
            continue;
        emit_field(object, column->name, column_value(column, row));
        if (column->traits & COLUMN_IS_NAME)
            html_shorten_field(object, column->name);
    }
    const struct event *event = &row->event;
    emit_field(object, "group", emit_number(page_group(page, event)));
    size_t room = room_for(chosen, HTML_STACK_BYTES);
    emit_field(object, "creator_stack", page_stack(page, event, row->compiled->creator, room));
    emit_field(object, "jit_stack", page_stack(page, event, row->compiled->jit_stack, room));
    return object;
}

static enum reduction take(void *state, const struct event *event)
{
    struct packer *packer = state;
    struct page *page = packer->page;
    const struct record_compilation *compiled = &event->record->compilation;
    enum chosen chosen = choice_of(packer->choice, event);
    if (chosen == CHOSEN_NOT || !pack_has_room(&page->rows, room_for(chosen, HTML_ROW_BYTES))) {
        cost_add(&packer->folded[page_group(page, event)], cost_of(compiled));
        return REDUCE_MORE;
    }
    const struct survey *survey = &page->report->data.survey;
    const struct process_summary *summary = survey_find(survey, event->process);
    struct listing listing = {
        .row = view_row(&page->view),
        .features = summary ? summary->features : survey->features,
        .machine = summary ? summary->machine : 0,
    };
    bool is_read = listing.row && listing_read(&listing, MOST_LINES);
    if (is_read) {
        json_t *object = row_json(page, listing.row, chosen);
        json_t *notes = json_array();
        add_note(notes, listing_creator_note(&listing));
        add_note(notes, listing_il_note(&listing));
        emit_field(object, "diagnosis", listing_diagnosis_json(&listing));
        emit_field(object, "body",
                   listing.row->body ? add_body(packer, &listing, chosen, notes) : json_null());
        emit_field(object, "notes", notes);
        (void)pack_add(&page->rows, object);
    }
    listing_free(&listing);
    return is_read ? REDUCE_MORE : REDUCE_OUT_OF_MEMORY;
}

static json_t *folded_json(const struct cost *folded, size_t count)
{
    json_t *list = json_array();
    for (size_t group = 0; group < count; group++) {
        if (!folded[group].compilations)
            continue;
        json_t *object = cost_add_json(json_object(), folded[group]);
        emit_field(object, "group", emit_number(group));
        emit_item(list, object);
    }
    return list;
}

bool page_add_rows(struct page *page, const struct choice *choice, struct error *error)
{
    size_t groups = page->site_count + GROUPS_BESIDE_SITES;
    struct packer packer = {page, choice, .folded = calloc(groups, sizeof(struct cost))};
    if (!packer.folded)
        return error_out_of_memory(error);
    const struct reducer reducer = {&packer, RECORDS_OF(RECORD_COMPILATION), take, NULL};
    const struct pass pass = view_pass(&page->view, &reducer, 1, CURSOR_KEEP_BODIES);
    bool done = view_read(&page->view, &pass, error);
    emit_field(page->summary, "folded", folded_json(packer.folded, groups));
    map_free(&packer.bodies);
    free(packer.folded);
    return done;
}
