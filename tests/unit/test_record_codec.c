#include "base/hash.h"
#include "record/frames.h"
#include "support/synthetic.h"

#include <elf.h>

#define BYTES(text)                               \
    {                                             \
        (const uint8_t *)(text), sizeof(text) - 1 \
    }

struct sample {
    struct record record;
    struct span payload; // as docs/format.md lays it out
};

static const struct sample samples[] = {
    {{RECORD_PROCESS, .process = {1, 2, 3, 4, BYTES("a"), BYTES("b"), BYTES("c\0"), 5, 6}},
     BYTES("\1\2\3\4\1a\1b\2c\0\5\6")},
    {{RECORD_IMAGE,
      .image = {1, 2, BYTES("a"), BYTES("b"), BYTES("c"), BYTES("d"), BYTES("e"), BYTES("h"), 3}},
     BYTES("\1\2\1a\1b\1c\1d\1e\1h\3")},
    {{RECORD_FUNCTION, .function = {1, 2, 300, BYTES("f"), 3, 4, 5, BYTES("m")}},
     BYTES("\1\2\xAC\2\1f\3\4\5\1m")},
    {{RECORD_STACK, .stack = {2, 1, BYTES("\5\0")}}, BYTES("\2\1\2\5\0")},
    {{RECORD_BODY, .body = {UINT64_MAX, BYTES("*"), 2, 3, 4, BYTES("l"), BYTES("c"), BYTES("t"), 5,
                            BYTES("m"), BYTES("g"), BYTES("d")}},
     BYTES("\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\1\1*\2\3\4\1l\1c\1t\5\1m\1g\1d")},
    {{RECORD_COMPILATION,
      .compilation = {3,  2,  1,  0,          4,  5,  6,  7,          8,          9,
                      10, 11, 12, 13,         14, 15, 16, 17,         BYTES("n"), BYTES("s"),
                      18, 19, 20, BYTES("p"), 21, 1,  2,  BYTES("i"), BYTES("l")}},
     BYTES("\3\2\1\0\4\5\6\7\10\11\12\13\14\15\16\17\20\21\1n\1s\22\23\24\1p\25\1\2\1i\1l")},
    {{RECORD_FREE, .free = {4, 3, 2, 1, 5, 6, 7}}, BYTES("\4\3\2\1\5\6\7")},
    {{RECORD_MODULE_LOAD, .module_load = {1, 2, 3, 4, 5, BYTES("c"), 1, 6}},
     BYTES("\1\2\3\4\5\1c\1\6")},
    {{RECORD_MODULE_UNLOAD, .module_unload = {1, 2, 3, 4, 5, 6, 7}}, BYTES("\1\2\3\4\5\6\7")},
    {{RECORD_COLLECTION, .collection = {3, 2, 1, 9}}, BYTES("\3\2\1\11")},
    {{RECORD_LOSS, .loss = {1, 2, 3, 4}}, BYTES("\1\2\3\4")},
    {{RECORD_END, .end = {7, 1}}, BYTES("\7\1")},
    {{RECORD_NOTICE, .notice = {2, 1, BYTES("t"), 1}}, BYTES("\2\1\1t\1")},
    {{RECORD_COLLECTED, .collected = {3, 2, 1}}, BYTES("\3\2\1")},
    {{RECORD_MEMORY, .memory = {2, 3, 4, 5, 6}}, BYTES("\2\3\4\5\6")},
    {{RECORD_LINE, .line = {1, 2, 3, BYTES("f")}}, BYTES("\1\2\3\1f")},
    {{RECORD_PROJECT, .project = {BYTES("a")}}, BYTES("\1a")},
    {{RECORD_DROPPED, .dropped = {5, 4, 3}}, BYTES("\5\4\3")},
    {{RECORD_CHECKPOINT, .checkpoint = {1, 2, 3, BYTES("t"), BYTES("l"), BYTES("s"), BYTES("u"),
                                        BYTES("n"), BYTES("c")}},
     BYTES("\1\2\3\1t\1l\1s\1u\1n\1c")},
    {{RECORD_PROBE,
      .probe = {5,  6,          7,          1,          2,          3,          8,  4,
                9,  10,         11,         12,         13,         14,         15, 16,
                17, BYTES("n"), BYTES("s"), BYTES("m"), BYTES("x"), BYTES("i"), 1}},
     BYTES("\5\6\7\1\2\3\10\4\11\12\13\14\15\16\17\20\21\1n\1s\1m\1x\1i\1")},
    {{RECORD_PROBE_SET, .probe_set = {1, 3, 2, 4, 5, 6, BYTES("p")}}, BYTES("\1\3\2\4\5\6\1p")},
    {{RECORD_REJIT_ERROR, .rejit_error = {5, 4, 3, 2, 1, BYTES("m"), BYTES("n"), BYTES("i")}},
     BYTES("\5\4\3\2\1\1m\1n\1i")},
    {{RECORD_SLOW_CALL, .slow_call = {2, 3, 4, 5, 6, 1, 7, BYTES("v")}},
     BYTES("\2\3\4\5\6\1\7\1v")},
    {{RECORD_IMAGE_BYTES, .image_bytes = {1, 2, BYTES("MZ")}}, BYTES("\1\2\2MZ")},
    {{RECORD_NATIVE_TARGET, .native_target = {2, 3, BYTES("l"), BYTES("s"), 4, 1}},
     BYTES("\2\3\1l\1s\4\1")},
    {{RECORD_GAP, .gap = {1, 2, BYTES("p")}}, BYTES("\1\2\1p")},
    {{RECORD_EMITTED_TYPE, .emitted_type = {2, 3, 4}}, BYTES("\2\3\4")},
    {{RECORD_CONTEXT_UNLOAD, .context_unload = {2, 3, 4}}, BYTES("\2\3\4")},
    {{RECORD_EARLIER_FREE, .earlier_free = {2, 3}}, BYTES("\2\3")},
    {{RECORD_FINALIZER, .finalizer = {2, 3, BYTES("f")}}, BYTES("\2\3\1f")},
    {{RECORD_WALK, .walk = {1, 2, 3, 4, 5}}, BYTES("\1\2\3\4\5")},
    {{RECORD_HOLDER, .holder = {2, 1, 3, 4, 5, 6, 7, 8, 9, 10, 1, BYTES("r"), BYTES("p")}},
     BYTES("\2\1\3\4\5\6\7\10\11\12\1\1r\1p")},
    {{RECORD_CREATED_TYPE, .created_type = {2, 3, 4}}, BYTES("\2\3\4")},
    {{RECORD_READY, .ready = {2}}, BYTES("\2")},
    {{RECORD_SAMPLES, .samples = {2, 3, 4, BYTES("l"), BYTES("f"), BYTES("s")}},
     BYTES("\2\3\4\1l\1f\1s")},
    {{RECORD_TREE, .tree = {2, 3, 4, 1, BYTES("n"), BYTES("e")}}, BYTES("\2\3\4\1\1n\1e")},
};

#define COUNT_ROW(...) 0,
_Static_assert(COUNT_OF(samples) == sizeof((char[]){RECORD_TABLE(COUNT_ROW)}),
               "Every record type needs a sample.");

static struct buffer frame(uint8_t type, struct span payload)
{
    struct buffer out = {0};
    buffer_append_u8(&out, 0xA7);
    buffer_append_u8(&out, type);
    buffer_append_counted(&out, payload);
    buffer_append_u32(&out, (uint32_t)hash_bytes(buffer_span(&out), 0));
    return out;
}

static void assert_encodes_as(const struct record *record, const struct buffer *expected)
{
    struct buffer encoded = {0};
    record_encode(record, &encoded);
    assert_int_equal(encoded.size, expected->size);
    assert_memory_equal(encoded.data, expected->data, expected->size);
    buffer_free(&encoded);
}

static void every_type_round_trips_through_the_specified_bytes(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        struct buffer expected = frame((uint8_t)(i + 1), samples[i].payload);
        assert_encodes_as(&samples[i].record, &expected);
        struct record decoded = {0};
        size_t size = 0;
        assert_int_equal(record_decode(buffer_span(&expected), &decoded, &size), DECODED);
        assert_int_equal(size, expected.size);
        assert_encodes_as(&decoded, &expected);
        buffer_free(&expected);
    }
}

static void assert_placed(enum record_type type, uint64_t time_ns, uint64_t image)
{
    const struct record *record = &samples[type - 1].record;
    uint64_t found_ns = UINT64_MAX;
    assert_true(record_time(record, &found_ns));
    assert_int_equal(found_ns, time_ns);
    assert_int_equal(record_image_id(record), image);
}

static void events_have_a_time_and_definitions_have_none(void **state)
{
    (void)state;
    assert_placed(RECORD_COMPILATION, 12, 6);
    assert_placed(RECORD_MODULE_LOAD, 3, 2);
    assert_placed(RECORD_FREE, 3, 0);
    assert_placed(RECORD_IMAGE_BYTES, 0, 1);
    record_mask timeless = 0;
    uint64_t time_ns = 0;
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        if (!record_time(&samples[i].record, &time_ns))
            timeless |= RECORDS_OF(samples[i].record.type);
    assert_int_equal(timeless, RECORDS_OF(RECORD_PROCESS) | RECORDS_OF(RECORD_IMAGE) |
                                   RECORDS_OF(RECORD_FUNCTION) | RECORDS_OF(RECORD_STACK) |
                                   RECORDS_OF(RECORD_BODY) | RECORDS_OF(RECORD_LINE) |
                                   RECORDS_OF(RECORD_PROJECT) | RECORDS_OF(RECORD_DROPPED) |
                                   RECORDS_OF(RECORD_GAP) | RECORDS_OF(RECORD_WALK) |
                                   RECORDS_OF(RECORD_HOLDER) | RECORDS_OF(RECORD_SAMPLES));
}

static void every_cut_is_too_short_and_no_flipped_bit_passes(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        struct buffer bytes = frame((uint8_t)(i + 1), samples[i].payload);
        struct record record;
        size_t size = 0;
        for (size_t cut = 0; cut < bytes.size; cut++)
            assert_int_equal(record_decode((struct span){bytes.data, cut}, &record, &size),
                             DECODED_TOO_FEW_BYTES);
        for (size_t bit = 0; bit < bytes.size * 8; bit++) {
            bytes.data[bit / 8] ^= 1 << bit % 8;
            enum record_decoding result = record_decode(buffer_span(&bytes), &record, &size);
            assert_true(result == DECODED_DAMAGED || result == DECODED_TOO_FEW_BYTES);
            bytes.data[bit / 8] ^= 1 << bit % 8;
        }
        buffer_free(&bytes);
    }
}

// The record's spans are not usable afterwards.
static enum record_decoding decode_payload(uint8_t type, const char *payload, struct record *record)
{
    struct buffer bytes = frame(type, span_of(payload));
    size_t size = 0;
    enum record_decoding result = record_decode(buffer_span(&bytes), record, &size);
    if (result != DECODED_DAMAGED)
        assert_int_equal(size, bytes.size);
    buffer_free(&bytes);
    return result;
}

static void other_versions_may_add_types_and_fields(void **state)
{
    (void)state;
    struct record record;
    assert_int_equal(decode_payload(200, "anything", &record), DECODED_UNKNOWN_TYPE);
    assert_int_equal(decode_payload(RECORD_MEMORY, "\3\2\4\5\6\7\xFF", &record), DECODED);
    assert_int_equal(record.memory.time_ns, 3);
    assert_int_equal(decode_payload(RECORD_MODULE_LOAD, "\1\2", &record), DECODED);
    assert_int_equal(record.module_load.image, 2);
    assert_int_equal(record.module_load.time_ns, 0);
    assert_int_equal(decode_payload(RECORD_PROCESS, "\1\2\3\4\1a\1b\1c", &record), DECODED);
    assert_int_equal(record.process.machine, EM_X86_64);
    assert_int_equal(record.process.page_bytes, 4096);
}

static void fields_out_of_range_are_damage(void **state)
{
    (void)state;
    struct record record;
    assert_int_equal(decode_payload(RECORD_COLLECTION, "\1\3", &record), DECODED_DAMAGED);
    assert_int_equal(decode_payload(RECORD_COMPILATION, "\1\3", &record), DECODED_DAMAGED);
    assert_int_equal(decode_payload(RECORD_BODY, "\1\5il", &record), DECODED_DAMAGED);
}

static void frames_keep_an_unknown_offset_apart_from_zero(void **state)
{
    (void)state;
    struct buffer bytes = {0};
    stack_frame_append(&bytes, (struct stack_frame){7, 0, true});
    stack_frame_append(&bytes, (struct stack_frame){8, IL_OFFSET_UNKNOWN, false});
    assert_memory_equal(bytes.data, "\7\3\10\0", 4);
    struct reader frames = reader_of(buffer_span(&bytes));
    struct stack_frame read;
    assert_true(stack_frame_next(&frames, &read) && read.il_offset == 0);
    assert_true(stack_frame_next(&frames, &read) && read.il_offset == IL_OFFSET_UNKNOWN);
    assert_false(stack_frame_next(&frames, &read));
    buffer_free(&bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_round_trips_through_the_specified_bytes),
        cmocka_unit_test(events_have_a_time_and_definitions_have_none),
        cmocka_unit_test(every_cut_is_too_short_and_no_flipped_bit_passes),
        cmocka_unit_test(other_versions_may_add_types_and_fields),
        cmocka_unit_test(fields_out_of_range_are_damage),
        cmocka_unit_test(frames_keep_an_unknown_offset_apart_from_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
