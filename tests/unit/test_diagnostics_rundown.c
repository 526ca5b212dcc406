#include "diagnostics/rundown.h"
#include "diagnostics/rundown_signature.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

enum {
    METHOD = 1, // metadata ids
    COMPLETE = 2,
    FOREIGN = 3,
    THREAD = 77
};

static const char listing[] = "a:1000:(int, string): bool\nb:2000:(): void\n";

static void put_text(struct buffer *out, const char *text)
{
    do
        buffer_append_u16(out, (uint8_t)*text);
    while (*text++);
}

static void put_type(struct buffer *out, const char *name)
{
    buffer_append(out, "\5\5\1\2\0\0\0\2\0\0\0", 11);
    buffer_append_u32(out, (uint32_t)strlen(name));
    buffer_append_text(out, name);
    buffer_append_u8(out, 6);
}

// Empties the block.
static void put_block(struct buffer *out, const char *type, struct buffer *block)
{
    put_type(out, type);
    buffer_append_u32(out, (uint32_t)block->size);
    while (out->size % 4)
        buffer_append_u8(out, 0);
    buffer_append_span(out, buffer_span(block));
    buffer_append_u8(out, 6);
    buffer_free(block);
}

static void put_event(struct buffer *block, unsigned id, unsigned skipped, struct buffer *payload)
{
    if (!block->size)
        buffer_append(block, (const uint8_t[20]){20, 0, 1}, 20);
    buffer_append_u8(block, 0x83);
    const uint64_t fields[] = {id, skipped, THREAD, 0, 1000, payload->size};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        buffer_append_varint(block, fields[i]);
    buffer_append_span(block, buffer_span(payload));
    buffer_free(payload);
}

static void put_definition(struct buffer *block, unsigned id, const char *provider, unsigned event)
{
    struct buffer payload = {0};
    buffer_append_u32(&payload, id);
    put_text(&payload, provider);
    buffer_append_u32(&payload, event);
    put_event(block, 0, 0, &payload);
}

static struct buffer *method(const char *name, uint64_t address, unsigned flags, const char *types)
{
    static struct buffer payload;
    buffer_append_u64(&payload, address + 1);
    buffer_append_u64(&payload, address + 2);
    buffer_append_u64(&payload, address);
    buffer_append_u32(&payload, 9);
    buffer_append_u32(&payload, 0);
    buffer_append_u32(&payload, flags);
    put_text(&payload, "dynamicClass");
    put_text(&payload, name);
    put_text(&payload, types);
    return &payload;
}

struct flaws {
    unsigned lost_between, lost_at_end;
    bool never_completes;
};

static struct buffer make_stream(struct flaws flaws)
{
    struct buffer out = {0}, block = {0};
    buffer_append(&out, "Nettrace\x14\0\0\0!FastSerialization.1", 32);
    put_type(&out, "Trace");
    // The clock's frequency, the size of a pointer, and the object's end.
    buffer_append(&out, (const uint8_t[49]){[24] = 1, [32] = 8, [48] = 6}, 49);
    put_definition(&block, METHOD, "Microsoft-Windows-DotNETRuntimeRundown", 144);
    put_definition(&block, COMPLETE, "Microsoft-Windows-DotNETRuntimeRundown", 146);
    put_definition(&block, FOREIGN, "Microsoft-Windows-DotNETRuntime", 144);
    put_block(&out, "MetadataBlock", &block);
    buffer_append_u64(&block, 0);
    put_block(&out, "StackBlock", &block);
    put_event(&block, METHOD, 0, method("a", 0x1000, 9, "bool  (int32,class System.String)"));
    put_event(&block, METHOD, 0, method("ordinary", 0x1800, 8, "void  ()"));
    put_event(&block, FOREIGN, 0, method("foreign", 0x1900, 9, "void  ()"));
    put_block(&out, "EventBlock", &block);
    put_event(&block, METHOD, 3 + flaws.lost_between, method("b", 0x2000, 9, "void  ()"));
    put_event(&block, flaws.never_completes ? FOREIGN : COMPLETE, 0, &(struct buffer){0});
    put_block(&out, "EventBlock", &block);
    buffer_append_u64(&block, 0);
    buffer_append_u32(&block, 1);
    buffer_append_u64(&block, THREAD);
    buffer_append_u32(&block, 5 + flaws.lost_between + flaws.lost_at_end);
    put_block(&out, "SPBlock", &block);
    buffer_append_u8(&out, 1);
    return out;
}

static bool collect(void *out, const struct rundown_method *found)
{
    buffer_append_span(out, found->name);
    buffer_printf(out, ":%llx:", (unsigned long long)found->address);
    buffer_append_span(out, found->signature);
    buffer_append_u8(out, '\n');
    return true;
}

// Returns the methods listed, or the complaint.
static const char *read_in_steps(const uint8_t *bytes, size_t size, size_t step)
{
    static struct error result;
    struct buffer seen = {0};
    struct rundown rundown;
    rundown_init(&rundown, collect, &seen);
    for (size_t at = 0; at < size; at += step)
        rundown_push(&rundown, (struct span){bytes + at, size - at < step ? size - at : step});
    if (rundown_check(&rundown, &result))
        error_set(&result, "%s", buffer_text(&seen));
    rundown_free(&rundown);
    buffer_free(&seen);
    return result.message;
}

static void pieces_of_any_size_give_the_same_list(void **state)
{
    (void)state;
    struct buffer stream = make_stream((struct flaws){0});
    for (size_t step = 1; step <= stream.size; step++)
        assert_string_equal(read_in_steps(stream.data, stream.size, step), listing);
    buffer_free(&stream);
}

static void every_truncation_is_noticed(void **state)
{
    (void)state;
    struct buffer stream = make_stream((struct flaws){0});
    for (size_t size = 0; size < stream.size; size++)
        assert_non_null(strstr(read_in_steps(stream.data, size, 64), "cut off"));
    buffer_free(&stream);
}

static void losses_are_noticed(void **state)
{
    (void)state;
    const struct {
        struct flaws flaws;
        const char *words;
    } cases[] = {
        {{.lost_between = 4}, " 4 entries were dropped"},
        {{.lost_between = 4, .lost_at_end = 7}, " 11 entries were dropped"},
        {{.never_completes = true}, "cut off"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer stream = make_stream(cases[i].flaws);
        assert_non_null(strstr(read_in_steps(stream.data, stream.size, 64), cases[i].words));
        buffer_free(&stream);
    }
}

static void a_huge_block_is_refused_before_it_arrives(void **state)
{
    (void)state;
    struct buffer stream = make_stream((struct flaws){0});
    stream.size--;
    put_type(&stream, "EventBlock");
    buffer_append_u32(&stream, 1U << 30);
    assert_non_null(strstr(read_in_steps(stream.data, stream.size, 64), "cannot read"));
    buffer_free(&stream);
}

static bool give_up(void *calls, const struct rundown_method *found)
{
    assert_int_equal(found->function, 0x1001);
    assert_int_equal(found->module, 0x1002);
    assert_int_equal(found->code_bytes, 9);
    ++*(int *)calls;
    return false;
}

static void the_visitor_can_give_up(void **state)
{
    (void)state;
    struct buffer stream = make_stream((struct flaws){0});
    struct rundown rundown;
    int calls = 0;
    rundown_init(&rundown, give_up, &calls);
    assert_false(rundown_push(&rundown, buffer_span(&stream)));
    assert_false(rundown_check(&rundown, &(struct error){""}));
    assert_int_equal(calls, 1);
    rundown_free(&rundown);
    buffer_free(&stream);
}

static void corrupt_streams_read_alike_in_any_pieces(void **state)
{
    (void)state;
    unsigned seed = 4, refused = 0;
    for (int round = 0; round < 5000; round++) {
        struct buffer stream = make_stream((struct flaws){0});
        for (int left = 1 + rand_r(&seed) % 4; left; left--)
            stream.data[(size_t)rand_r(&seed) % stream.size] = (uint8_t)rand_r(&seed);
        char *whole = strdup(read_in_steps(stream.data, stream.size, stream.size));
        size_t step = 1 + (size_t)rand_r(&seed) % 99;
        assert_string_equal(read_in_steps(stream.data, stream.size, step), whole);
        refused += strstr(whole, "cannot read") != NULL;
        free(whole);
        buffer_free(&stream);
    }
    assert_in_range(refused, 500, 4500);
}

static void signatures_are_translated(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"int  (unsigned int,unsigned int8*&,int32[,])", "(nuint, ref byte*, int[,]): nint"},
        {"instance void  (value class A.B`2<int64,class C[]>)", "(A.B<long, C[]>): void"},
        {"class System.StringComparer  (pMT: 0x7f12[])", "(?[]): System.StringComparer"},
        {"void  (", "void  ("},
        {"  ()", "(): "},
        {"", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer out = {0};
        rundown_translate_signature(span_of(cases[i][0]), &out);
        assert_string_equal(buffer_text(&out), cases[i][1]);
        buffer_free(&out);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pieces_of_any_size_give_the_same_list),
        cmocka_unit_test(every_truncation_is_noticed),
        cmocka_unit_test(losses_are_noticed),
        cmocka_unit_test(a_huge_block_is_refused_before_it_arrives),
        cmocka_unit_test(the_visitor_can_give_up),
        cmocka_unit_test(corrupt_streams_read_alike_in_any_pieces),
        cmocka_unit_test(signatures_are_translated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
