#include "support/outline.h"

#include "analysis/source/program_files.h"
#include "base/hash.h"
#include "record/layout.h"
#include "record/records.h"
#include "support/fuzz.h"

#include <sys/stat.h>

enum {
    DEEPEST = 6,
    MOST_FILES = 12
};

struct unfolding {
    struct buffer levels[DEEPEST + 1]; // the file, then what is open within it
    bool is_record[DEEPEST + 1];
    unsigned depth;
    uint8_t file; // the mark that began it, or 0
    unsigned files;
    unsigned long long process, segment;
};

static void close_level(struct unfolding *state)
{
    struct buffer *inner = &state->levels[state->depth], *outer = inner - 1;
    struct reader contents = reader_of(buffer_span(inner));
    size_t start = outer->size;
    if (state->is_record[state->depth]) {
        buffer_append_u8(outer, RECORD_MARKER);
        buffer_append_u8(outer, reader_u8(&contents));
    }
    buffer_append_counted(outer, reader_take(&contents, reader_left(&contents)));
    if (state->is_record[state->depth]) {
        struct span framed = {outer->data + start, outer->size - start};
        buffer_append_u32(outer, (uint32_t)hash_bytes(framed, 0));
    }
    buffer_clear(inner);
    state->depth--;
}

static const char *file_path(const struct unfolding *state)
{
    if (state->file == OUTLINE_DROPPED)
        return fuzz_path("recording/" DROPPED_FILE);
    const char *folder = fuzz_path("recording/" PROCESS_FOLDER_FORMAT, 100 + state->process,
                                   EARLIEST_START_NS + state->process * 1000000);
    (void)mkdir(folder, 0700);
    const char *inside = strstr(folder, "recording/");
    if (state->file == OUTLINE_SOURCES || state->file == OUTLINE_STATUS)
        return fuzz_path("%s/%s", inside,
                         state->file == OUTLINE_STATUS ? STATUS_FILE : SOURCES_FILE);
    return fuzz_path("%s/" SEGMENT_FILE_FORMAT, inside, state->segment);
}

static void end_file(struct unfolding *state)
{
    while (state->depth)
        close_level(state);
    if (state->file && state->files++ < MOST_FILES)
        fuzz_write(file_path(state), buffer_span(&state->levels[0]));
    buffer_clear(&state->levels[0]);
    state->file = 0;
}

static void follow_mark(struct unfolding *state, uint8_t mark)
{
    switch (mark) {
    case OUTLINE_RECORD:
    case OUTLINE_COUNTED:
        if (state->depth < DEEPEST)
            state->is_record[++state->depth] = mark == OUTLINE_RECORD;
        break;
    case OUTLINE_CLOSE:
        if (state->depth)
            close_level(state);
        break;
    case OUTLINE_SEGMENT:
    case OUTLINE_AFTER_GAP:
    case OUTLINE_SOURCES:
    case OUTLINE_STATUS:
    case OUTLINE_DROPPED:
        end_file(state);
        state->file = mark;
        state->segment += (mark == OUTLINE_SEGMENT) + 2 * (mark == OUTLINE_AFTER_GAP);
        break;
    case OUTLINE_PROCESS:
        end_file(state);
        state->process++;
        state->segment = 0;
        break;
    default:
        buffer_append_u8(&state->levels[state->depth], mark);
    }
}

static int open_nothing(UNUSED const void *context, UNUSED const char *path)
{
    return -1;
}

const char *outline_unfold(struct span outline)
{
    file_open_through(open_nothing, NULL);
    fuzz_clear_folder();
    REQUIRE(mkdir(fuzz_path("recording"), 0700) == 0);
    struct unfolding state = {0};
    while (outline.size) {
        buffer_append_span(&state.levels[state.depth], span_take_until(&outline, OUTLINE_ESCAPE));
        if (outline.size) {
            follow_mark(&state, *outline.data++);
            outline.size--;
        }
    }
    end_file(&state);
    for (size_t i = 0; i < COUNT_OF(state.levels); i++)
        buffer_free(&state.levels[i]);
    return fuzz_path("recording");
}

// The two entry points of libFuzzer's interface for mutators.
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

// Changing bytes seldom makes a large varint, so one mutation in three puts in one at a boundary.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    static const unsigned BITS[] = {0, 16, 31, 32, 53, 62, 63, 64};
    uint64_t chance = hash_pair(seed, size);
    uint8_t storage[16];
    if (chance % 3 || !size || size + sizeof storage > capacity)
        return LLVMFuzzerMutate(data, size, capacity);
    unsigned bits = BITS[(chance >> 8) % COUNT_OF(BITS)];
    struct buffer number = buffer_in(storage, sizeof storage);
    buffer_append_varint(&number, (bits < 64 ? UINT64_C(1) << bits : 0) - (chance >> 16 & 1));
    size_t start = (chance >> 24) % size, end = start;
    while (start && data[start - 1] >= 0x80)
        start--;
    while (end < size && data[end++] >= 0x80) {
    }
    memmove(data + start + number.size, data + end, size - end);
    memcpy(data + start, number.data, number.size);
    return size - (end - start) + number.size;
}
