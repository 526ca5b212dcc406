#include "agent/journal/size_cap.h"
#include "support/synthetic.h"

#include <unistd.h>

static void make_two_segments(struct synthetic *made)
{
    synthetic_begin_process(made, 1, 0);
    synthetic_begin_segment(made);
    synthetic_save(made);
}

static bool has_segment(struct synthetic *made, uint64_t segment)
{
    return access(synthetic_segment_path(made, segment), F_OK) == 0;
}

static void housekeeping_trims_only_after_a_new_segment(void **state)
{
    struct synthetic *made = *state;
    make_two_segments(made);
    size_cap_set(made->root, 1);
    size_cap_enforce();
    assert_true(has_segment(made, 1));

    size_cap_note_segment();
    size_cap_enforce();
    assert_false(has_segment(made, 1));
    assert_true(has_segment(made, 2));

    synthetic_begin_segment(made);
    synthetic_save(made);
    size_cap_enforce();
    assert_true(has_segment(made, 2));
}

static void a_writer_trims_only_when_housekeeping_is_a_segment_behind(void **state)
{
    struct synthetic *made = *state;
    make_two_segments(made);
    size_cap_set(made->root, 1);
    size_cap_note_segment();
    size_cap_catch_up();
    assert_true(has_segment(made, 1));
    size_cap_note_segment();
    size_cap_catch_up();
    assert_false(has_segment(made, 1));
}

static void a_recording_under_its_cap_is_left_whole(void **state)
{
    struct synthetic *made = *state;
    make_two_segments(made);
    size_cap_set(made->root, 1 << 20);
    size_cap_note_segment();
    size_cap_enforce();
    assert_true(has_segment(made, 1));
}

static void nothing_carries_over_from_a_recording_that_has_ended(void **state)
{
    struct synthetic *made = *state;
    make_two_segments(made);
    size_cap_set(made->root, 1);
    size_cap_set(NULL, 0);
    size_cap_note_segment();
    size_cap_enforce();
    size_cap_note_segment();
    size_cap_set(made->root, 1);
    size_cap_enforce();
    assert_true(has_segment(made, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYNTHETIC_TEST(housekeeping_trims_only_after_a_new_segment),
        SYNTHETIC_TEST(a_writer_trims_only_when_housekeeping_is_a_segment_behind),
        SYNTHETIC_TEST(a_recording_under_its_cap_is_left_whole),
        SYNTHETIC_TEST(nothing_carries_over_from_a_recording_that_has_ended),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
