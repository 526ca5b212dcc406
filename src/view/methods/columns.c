#include "view/methods/columns.h"

#include "analysis/common/words.h"
#include "view/common_json.h"
#include "view/emit.h"

#include <inttypes.h>

enum {
    OFF_THE_PAGE = COLUMN_IN_JSON | COLUMN_IN_TABLES,
    EVERYWHERE = OFF_THE_PAGE | COLUMN_ON_PAGE
};

static json_t *hex_or_null(const char *prefix, uint64_t number, int least_digits)
{
    if (!number)
        return json_null();
    char text[24];
    (void)snprintf(text, sizeof text, "%s%0*" PRIx64, prefix, least_digits, number);
    return json_string(text);
}

static json_t *get_id(const struct method_row *row)
{
    return emit_number(recording_id(row->event.process, row->compiled->id));
}

static json_t *get_pid(const struct method_row *row)
{
    return emit_number(row->event.process->pid);
}

static json_t *get_name(const struct method_row *row)
{
    return emit_text(row->compiled->name);
}

static json_t *get_signature(const struct method_row *row)
{
    return emit_text_or_null(row->compiled->signature);
}

static json_t *get_module(const struct method_row *row)
{
    return row->event.image ? emit_text_or_null(row->event.image->name) : json_null();
}

static json_t *get_token(const struct method_row *row)
{
    return hex_or_null("0x", row->compiled->token, 8);
}

static json_t *get_kind(const struct method_row *row)
{
    return json_string(kind_words[row->compiled->kind]);
}

static json_t *get_status(const struct method_row *row)
{
    return json_string(status_words[row->compiled->status]);
}

static json_t *get_origin(const struct method_row *row)
{
    return json_string(origin_words[row->compiled->origin]);
}

static json_t *get_tier(const struct method_row *row)
{
    return row->compiled->tier == TIER_UNKNOWN ? json_null()
                                               : json_string(tier_words[row->compiled->tier]);
}

static json_t *get_reason(const struct method_row *row)
{
    return row->compiled->reason ? json_string(reason_words[row->compiled->reason]) : json_null();
}

static json_t *get_hindrance(const struct method_row *row)
{
    return row->compiled->hindrance ? json_string(hindrance_words[row->compiled->hindrance])
                                    : json_null();
}

static json_t *get_background(const struct method_row *row)
{
    return json_boolean(row->compiled->flags & COMPILED_IN_BACKGROUND);
}

static json_t *get_discarded(const struct method_row *row)
{
    return json_boolean(row->compiled->flags & COMPILED_IN_VAIN);
}

static json_t *get_address(const struct method_row *row)
{
    return hex_or_null("0x", row->compiled->address, 1);
}

static json_t *get_code_bytes(const struct method_row *row)
{
    return emit_number_if(row->compiled->address, row->compiled->code_bytes);
}

static json_t *get_il_bytes(const struct method_row *row)
{
    return emit_number_if(!(row->compiled->flags & COMPILED_IL_UNKNOWN), row->compiled->il_bytes);
}

static json_t *get_start_ns(const struct method_row *row)
{
    return emit_number_if(!(row->compiled->flags & COMPILED_UNTIMED), row->event.time_ns);
}

static json_t *get_jit_ns(const struct method_row *row)
{
    return emit_number_if(compilation_is_timed(row->compiled), row->compiled->jit_ns);
}

static json_t *get_nested_ns(const struct method_row *row)
{
    return emit_number_if(!(row->compiled->flags & COMPILED_UNTIMED), row->compiled->nested_ns);
}

static json_t *get_thread(const struct method_row *row)
{
    return emit_number_if(row->compiled->thread, row->compiled->thread);
}

static json_t *get_freed_ns(const struct method_row *row)
{
    return emit_number_if(row->is_freed, row->freed_ns);
}

static json_t *get_creator(const struct method_row *row)
{
    return origin_site_json(row->origin);
}

static json_t *get_creator_method(const struct method_row *row)
{
    return row->origin ? emit_text_or_null(row->origin->site.method) : json_null();
}

static json_t *get_creator_file(const struct method_row *row)
{
    return row->origin ? emit_text_or_null(row->origin->site.file) : json_null();
}

static json_t *get_creator_line(const struct method_row *row)
{
    return row->origin && row->origin->site.line ? emit_number(row->origin->site.line)
                                                 : json_null();
}

static json_t *get_creator_file_and_line(const struct method_row *row)
{
    if (!row->origin)
        return json_null();
    struct buffer line = {0};
    source_frame_append_line(&row->origin->site, &line);
    return emit_taken_text(&line);
}

static json_t *get_creator_is_first_use(const struct method_row *row)
{
    return json_boolean(row->compiled->flags & COMPILED_CREATOR_IS_FIRST_USE);
}

static json_t *get_creator_is_inferred(const struct method_row *row)
{
    return json_boolean(row->origin && row->origin->site.is_inferred);
}

static json_t *get_generator(const struct method_row *row)
{
    return row->origin ? emit_text_or_null(row->origin->generator_name) : json_null();
}

static json_t *get_body(const struct method_row *row)
{
    return hex_or_null("", row->compiled->body, 16);
}

static json_t *get_shape(const struct method_row *row)
{
    return hex_or_null("", row->compiled->shape, 16);
}

static json_t *get_pattern(const struct method_row *row)
{
    return emit_text_or_null(row->compiled->pattern);
}

static json_t *get_il_hex(const struct method_row *row)
{
    return row->body && !row->hides_il ? emit_hex(row->body->il) : json_null();
}

// Scripts count on the order of the columns in CSV, so add new ones at the end.
const struct column columns[] = {
    {"id", COLUMN_INTEGER, get_id, .traits = EVERYWHERE},
    {"pid", COLUMN_INTEGER, get_pid, .traits = EVERYWHERE},
    {"name", COLUMN_TEXT, get_name, .traits = EVERYWHERE | COLUMN_IS_NAME, .fleet_place = 5},
    {"signature", COLUMN_TEXT, get_signature, .traits = EVERYWHERE | COLUMN_IS_NAME,
     .fleet_place = 6},
    {"module", COLUMN_TEXT, get_module, .traits = EVERYWHERE, .fleet_place = 7},
    {"token", COLUMN_TEXT, get_token, .traits = EVERYWHERE},
    {"kind", COLUMN_TEXT, get_kind, .traits = EVERYWHERE, .fleet_place = 1},
    {"status", COLUMN_TEXT, get_status, .traits = EVERYWHERE, .fleet_place = 2},
    {"origin", COLUMN_TEXT, get_origin, .traits = EVERYWHERE, .fleet_place = 3},
    {"tier", COLUMN_TEXT, get_tier, .traits = EVERYWHERE, .fleet_place = 4},
    {"background", COLUMN_BOOLEAN, get_background, .traits = EVERYWHERE},
    {"discarded", COLUMN_BOOLEAN, get_discarded, .traits = EVERYWHERE},
    {"address", COLUMN_TEXT, get_address, .traits = EVERYWHERE},
    {"code_bytes", COLUMN_INTEGER, get_code_bytes, .traits = EVERYWHERE, .fleet_place = 9},
    {"il_bytes", COLUMN_INTEGER, get_il_bytes, .traits = EVERYWHERE, .fleet_place = 10},
    {"start_ns", COLUMN_INTEGER, get_start_ns, .traits = EVERYWHERE},
    {"jit_ns", COLUMN_INTEGER, get_jit_ns, .traits = EVERYWHERE, .fleet_place = 8},
    {"nested_ns", COLUMN_INTEGER, get_nested_ns, .traits = EVERYWHERE},
    {"thread", COLUMN_INTEGER, get_thread, .traits = EVERYWHERE},
    {"freed_ns", COLUMN_INTEGER, get_freed_ns, .traits = EVERYWHERE},
    {"creator", COLUMN_OBJECT, get_creator, .traits = COLUMN_IN_JSON | COLUMN_ON_PAGE},
    {"creator_method", COLUMN_TEXT, get_creator_method, .traits = COLUMN_IN_TABLES,
     .fleet_place = 13, .fleet_name = "site"},
    {"creator_file", COLUMN_TEXT, get_creator_file, .traits = COLUMN_IN_TABLES},
    {"creator_line", COLUMN_INTEGER, get_creator_line, .traits = COLUMN_IN_TABLES},
    {"creator_file_and_line", COLUMN_TEXT, get_creator_file_and_line, .traits = 0,
     .fleet_place = 14, .fleet_name = "line"},
    {"creator_is_first_use", COLUMN_BOOLEAN, get_creator_is_first_use, .traits = OFF_THE_PAGE},
    {"generator", COLUMN_TEXT, get_generator, .traits = EVERYWHERE, .fleet_place = 15},
    {"body", COLUMN_TEXT, get_body, .traits = OFF_THE_PAGE, .fleet_place = 11},
    {"shape", COLUMN_TEXT, get_shape, .traits = OFF_THE_PAGE, .fleet_place = 12},
    {"pattern", COLUMN_TEXT, get_pattern, .traits = EVERYWHERE | COLUMN_IS_NAME | COLUMN_IS_SECRET,
     .fleet_place = 16},
    {"creator_is_inferred", COLUMN_BOOLEAN, get_creator_is_inferred, .traits = OFF_THE_PAGE},
    {"reason", COLUMN_TEXT, get_reason, .traits = EVERYWHERE},
    {"hindrance", COLUMN_TEXT, get_hindrance, .traits = OFF_THE_PAGE},
    {"il_hex", COLUMN_TEXT, get_il_hex, .traits = COLUMN_IN_JSON},
};
const size_t column_count = COUNT_OF(columns);

const struct column *const *columns_of_fleet(void)
{
    static const struct column *in_order[COUNT_OF(columns) + 1];
    if (!in_order[0])
        for (size_t i = 0; i < COUNT_OF(columns); i++)
            if (columns[i].fleet_place)
                in_order[columns[i].fleet_place - 1] = &columns[i];
    return in_order;
}

json_t *column_value(const struct column *column, const struct method_row *row)
{
    bool is_withheld = column->traits & COLUMN_IS_SECRET && row->audience != AUDIENCE_OWNER;
    return is_withheld ? json_null() : column->get(row);
}

json_t *columns_json(const struct method_row *row)
{
    json_t *object = json_object();
    for (const struct column *column = columns; column < columns + column_count; column++)
        if (column->traits & COLUMN_IN_JSON)
            emit_field(object, column->name, column_value(column, row));
    return object;
}
