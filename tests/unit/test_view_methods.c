// What a view offers each audience, and the table of columns.
#include "support/synthetic.h"
#include "view/emit.h"
#include "view/methods/columns.h"
#include "view/methods/view.h"

#include <stdio.h>

#define SECRET "hunter2"
#define SECRET_IL "\x1F\x68\x2A"
#define SECRET_IL_HEX "1f682a"

// A writer that takes no care: it copies whatever it is offered.
struct careless_writer {
    struct view view;
    struct buffer out;
};

static bool has_type(const json_t *value, enum column_type type)
{
    const bool types[] = {[COLUMN_INTEGER] = json_is_integer(value),
                          [COLUMN_BOOLEAN] = json_is_boolean(value),
                          [COLUMN_TEXT] = json_is_string(value),
                          [COLUMN_OBJECT] = json_is_object(value)};
    return json_is_null(value) || types[type];
}

static enum reduction copy_all(void *state, const struct event *event)
{
    struct careless_writer *writer = state;
    record_encode(event->record, &writer->out);
    if (event->record->type != RECORD_COMPILATION)
        return REDUCE_MORE;
    const struct method_row *row = view_row(&writer->view);
    record_encode(&(struct record){.type = RECORD_BODY, .body = *row->body}, &writer->out);
    emit_line(&writer->out, columns_json(row));
    for (size_t i = 0; i < column_count; i++) {
        json_t *value = column_value(&columns[i], row);
        assert_true(has_type(value, columns[i].type));
        json_decref(value);
    }
    return REDUCE_MORE;
}

static struct buffer copy_for(const struct synthetic *made, enum audience audience)
{
    struct recording recording;
    struct error error;
    assert_true(recording_open(&recording, made->root, &error));
    struct careless_writer writer = {.view = {.recording = &recording, .audience = audience}};
    const struct reducer reducer = {&writer, ~(record_mask)0, copy_all, NULL};
    const struct pass pass = view_pass(&writer.view, &reducer, 1, CURSOR_KEEP_BODIES);
    assert_true(view_read_first(&writer.view, &pass, &error));
    view_free(&writer.view);
    recording_close(&recording);
    return writer.out;
}

static bool holds(const struct buffer *out, const char *text)
{
    return memmem(out->data, out->size, text, strlen(text)) != NULL;
}

static void a_careless_writer_cannot_leak_to_the_public(void **state)
{
    struct synthetic *made = *state;
    synthetic_begin_process(made, 1, 0);
    ADD(made, RECORD_BODY, body, .hash = 5, .il = span_of(SECRET_IL), .code = span_of("code"));
    ADD_COMPILATION(made, .id = 1, .kind = KIND_DYNAMIC, .body = 5, .address = 64, .thread = 1,
                    .name = span_of("Regex1_Scan_" SECRET), .pattern = span_of(SECRET));
    ADD(made, RECORD_SLOW_CALL, slow_call, .time_ns = 1, .arguments = span_of("password"));
    synthetic_save(made);

    struct buffer whole = copy_for(made, AUDIENCE_OWNER);
    struct buffer shared = copy_for(made, AUDIENCE_PUBLIC);
    const char *const secrets[] = {SECRET, SECRET_IL, SECRET_IL_HEX, "\4code", "password"};
    for (size_t i = 0; i < COUNT_OF(secrets); i++) {
        assert_true(holds(&whole, secrets[i]));
        assert_false(holds(&shared, secrets[i]));
    }
    assert_true(holds(&shared, "\"name\":\"Regex1_Scan\""));
    buffer_free(&whole);
    buffer_free(&shared);
}

static void columns_have_distinct_names_and_tables_get_no_objects(UNUSED void **state)
{
    for (size_t i = 0; i < column_count; i++) {
        for (size_t j = 0; j < i; j++)
            assert_string_not_equal(columns[i].name, columns[j].name);
        if (columns[i].type == COLUMN_OBJECT)
            assert_false(columns[i].traits & COLUMN_IN_TABLES || columns[i].fleet_place);
    }
}

static void the_fleet_has_sql_for_each_of_its_columns(UNUSED void **state)
{
    static char sql[65536];
    FILE *file = fopen("fleet/local.sql", "r");
    assert_non_null(file);
    assert_in_range(fread(sql, 1, sizeof sql, file), 1, sizeof sql - 1);
    (void)fclose(file);
    const char *input = strstr(sql, "EXISTS jitledger.input_local");
    assert_non_null(input);
    *strstr(input, "ENGINE") = '\0';

    size_t wanted = 0;
    for (size_t i = 0; i < column_count; i++) {
        assert_true(columns[i].fleet_place <= column_count);
        wanted += columns[i].fleet_place != 0;
    }
    size_t listed = 0;
    for (const struct column *const *each = columns_of_fleet(); *each; each++, listed++) {
        char word[64];
        (void)snprintf(word, sizeof word, " %s ",
                       (*each)->fleet_name ? (*each)->fleet_name : (*each)->name);
        assert_non_null(strstr(input, word));
    }
    assert_int_equal(listed, wanted); // the places run from 1, without a gap or a repeat
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYNTHETIC_TEST(a_careless_writer_cannot_leak_to_the_public),
        cmocka_unit_test(columns_have_distinct_names_and_tables_get_no_objects),
        cmocka_unit_test(the_fleet_has_sql_for_each_of_its_columns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
