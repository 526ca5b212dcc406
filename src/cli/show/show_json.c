// The JSON form of `show`.
#include "cli/show/show_forms.h"
#include "view/common_json.h"
#include "view/emit.h"
#include "view/methods/columns.h"
#include "view/methods/disassembly.h"
#include "view/methods/listing_json.h"

#include <inttypes.h>

static json_t *machine_code_json(const struct listing *listing, bool *is_cut)
{
    const struct record_body *body = listing->row->body;
    if (!body || !body->code.size)
        return json_null();
    struct disassembly *disassembly = disassembly_open(body, listing->machine);
    json_t *list = disassembly ? json_array() : NULL;
    size_t room = SHOW_MOST_LINES;
    for (struct machine_instruction next; list && disassembly_next(disassembly, &next);) {
        if (!listed_take(&room, next.target.size)) {
            *is_cut = true;
            break;
        }
        json_t *object = json_object();
        emit_field(object, "address", json_sprintf("0x%" PRIx64, next.address));
        emit_field(object, "bytes", emit_hex(next.bytes));
        emit_field(object, "text", json_string(next.text));
        emit_field(object, "target", emit_text_or_null(next.target));
        emit_item(list, object);
    }
    disassembly_close(disassembly);
    return list;
}

static json_t *notes_json(const struct listing *listing, bool is_cut)
{
    struct buffer code_note = {0};
    const char *notes[] = {listing_creator_note(listing), listing_il_note(listing),
                           listing_code_note(listing, &code_note),
                           is_cut ? LISTED_CUT_SUMMARY : NULL};
    json_t *list = json_array();
    for (size_t i = 0; i < COUNT_OF(notes); i++)
        if (notes[i])
            emit_item(list, json_string(notes[i]));
    buffer_free(&code_note);
    return list;
}

void show_as_json(const struct showing *showing, struct buffer *out)
{
    const struct listing *listing = &showing->subject->listing;
    const struct record_body *body = listing->row->body;

    emit_begin();
    json_t *object = columns_json(listing->row);
    method_row_add_stacks_json(object, listing->row);
    emit_field(object, "first_used_by",
               origin_site_json(
                   sites_origin(listing->row->event.sites, listing->row->compiled->jit_stack)));
    listing_add_il_json(object, listing);
    emit_field(object, "diagnosis", listing_diagnosis_json(listing));
    bool is_cut = listing->listed.left_out > 0;
    emit_field(object, "machine_code", machine_code_json(listing, &is_cut));
    emit_field(object, "machine_code_is_own",
               body && body->code.size ? json_boolean(listing->code_is_own) : json_null());
    emit_field(object, "inlining", show_inlining_json(showing));
    emit_field(object, "other_matches", emit_number(showing->other_matches));
    emit_field(object, "notes", notes_json(listing, is_cut));
    emit_line(out, object);
}
