// Every row of the table of finding kinds has a whole wording of its own.
#include "support/synthetic.h"
#include "view/findings/finding.h"

static struct site_row row_of(enum finding_kind kind)
{
    static const struct diagnosis diagnosis = {.found = true, .rule = "wrong-type"};
    return (struct site_row){
        .ill_typed = {1, 1, span_of("Regex1_Scan_hunter2"), &diagnosis},
        .kind = kind,
        .kinds = KIND_BIT(kind),
        .verdict = {.kind = kind, .made = 60, .live = 55, .survivors = 50},
        .stats.pattern = "hunter2",
        .failed_name = span_of("Regex1_Scan_hunter2"),
        .stats.first_failed = 1,
    };
}

static void each_kind_has_every_piece(UNUSED void **state)
{
    for (enum finding_kind kind = 0; kind < FINDING_KINDS; kind++) {
        const struct finding_wording *wording = finding_wording_of(kind);
        assert_non_null(wording->label);
        assert_non_null(wording->size);
        assert_non_null(wording->evidence);
        assert_non_null(wording->advice);
        assert_in_range(strlen(wording->label), 1, FINDING_LABEL_WIDTH);
        const struct site_row row = row_of(kind);
        assert_int_equal(wording->title != NULL, site_row_is(&row, FINDING_OF_PROCESS));

        const struct finding finding = finding_of(&row, AUDIENCE_OWNER);
        assert_non_null(finding_size(&finding).unit);
        struct buffer advice = {0};
        finding_append_advice(&finding, &advice);
        assert_true(advice.size && advice.data[advice.size - 1] == '.');
        buffer_free(&advice);
    }
}

static struct buffer evidence_of(enum finding_kind kind, enum audience audience)
{
    const struct site_row row = row_of(kind);
    const struct finding finding = finding_of(&row, audience);
    struct buffer evidence = {0};
    finding_append_evidence(&finding, &evidence);
    assert_true(evidence.size);
    return evidence;
}

static void no_kind_reads_like_another(UNUSED void **state)
{
    for (enum finding_kind a = 0; a < FINDING_KINDS; a++) {
        for (enum finding_kind b = 0; b < a; b++) {
            assert_string_not_equal(finding_words[a], finding_words[b]);
            assert_string_not_equal(finding_label(a), finding_label(b));
            struct buffer first = evidence_of(a, AUDIENCE_OWNER);
            struct buffer second = evidence_of(b, AUDIENCE_OWNER);
            assert_string_not_equal(buffer_text(&first), buffer_text(&second));
            buffer_free(&first);
            buffer_free(&second);
        }
    }
}

static void no_kind_tells_the_public_a_pattern(UNUSED void **state)
{
    struct buffer whole = evidence_of(FINDING_CHURN, AUDIENCE_OWNER);
    assert_non_null(strstr(buffer_text(&whole), "hunter2"));
    buffer_free(&whole);
    for (enum finding_kind kind = 0; kind < FINDING_KINDS; kind++) {
        struct buffer evidence = evidence_of(kind, AUDIENCE_PUBLIC);
        assert_null(strstr(buffer_text(&evidence), "hunter2"));
        buffer_free(&evidence);
        const struct site_row row = row_of(kind);
        struct span title = finding_title(&row, AUDIENCE_PUBLIC);
        assert_null(memmem(title.data, title.size, "hunter2", strlen("hunter2")));
        assert_int_equal(finding_of(&row, AUDIENCE_PUBLIC).pattern.size, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_has_every_piece),
        cmocka_unit_test(no_kind_reads_like_another),
        cmocka_unit_test(no_kind_tells_the_public_a_pattern),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
