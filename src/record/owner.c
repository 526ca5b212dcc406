#include "record/owner.h"

#include "base/reader.h"
#include "record/scanner.h"
#include "record/seal.h"

#include <unistd.h>

// Checking a label for damage takes a long read, so it is done only if the label is not the
// expected one.
static bool read_label(const char *folder, struct segment_label expected,
                       struct segment_label *label)
{
    int file = folder_open_segment(folder, expected.number);
    if (file < 0)
        return false;
    bool has_label = folder_peek_label(file, label);
    if (!has_label ||
        (label->number == expected.number && process_id_equals(label->process, expected.process))) {
        (void)close(file);
        return has_label;
    }
    struct scanner scanner = {0};
    struct record record;
    scanner_start(&scanner, file);
    bool is_sound = scanner_next(&scanner, &record) && record.type == RECORD_PROCESS &&
                    !scanner.faults.damaged_bytes;
    scanner_free(&scanner);
    return is_sound;
}

static struct process_id process_in_name(const char *folder)
{
    struct buffer path = {0};
    buffer_append_text(&path, folder);
    while (path.size && path.data[path.size - 1] == '/')
        buffer_truncate(&path, path.size - 1);
    const char *text = buffer_text(&path);
    const char *slash = strrchr(text, '/');
    struct process_id named;
    if (!folder_parse_process_name(slash ? slash + 1 : text, &named.pid, &named.started_unix_ns))
        named = (struct process_id){0};
    buffer_free(&path);
    return named;
}

bool owner_find(const char *folder, struct process_id *owner)
{
    struct process_id named = process_in_name(folder);
    struct buffer numbers = {0};
    (void)folder_list_segments(folder, 0, &numbers);
    bool is_found = false;
    bool is_as_named = false;
    for (struct reader rest = reader_of(buffer_span(&numbers));
         reader_left(&rest) && !is_as_named && (named.started_unix_ns || !is_found);) {
        struct segment_label label;
        if (!read_label(folder, (struct segment_label){reader_u64(&rest), named}, &label))
            continue;
        is_as_named = process_id_equals(label.process, named);
        if (is_as_named || !is_found)
            *owner = label.process;
        is_found = true;
    }
    buffer_free(&numbers);
    struct seal_verdict seal;
    if (is_as_named || !seal_check(folder, &seal))
        return is_found;
    *owner = seal.process;
    return true;
}

int owner_list_segments(const char *folder, struct process_id owner, uint64_t after,
                        struct buffer *numbers, struct strays *strays)
{
    int error = folder_list_segments(folder, after, numbers);
    uint64_t *list = (uint64_t *)numbers->data;
    size_t count = numbers->size / sizeof *list;
    size_t kept = 0;
    bool has_proper = after > 0;
    for (size_t i = 0; i < count; i++) {
        struct segment_label label;
        bool has_label = read_label(folder, (struct segment_label){list[i], owner}, &label);
        bool is_own = has_label && process_id_equals(label.process, owner);
        // If the only segment left of a process has the wrong number, it was renamed and is not a
        // copy.
        bool is_proper = is_own && (label.number == list[i] || (!has_proper && i + 1 == count));
        has_proper |= is_proper;
        if (is_proper || !has_label)
            list[kept++] = list[i];
        else if (!strays->count++)
            strays->first = list[i];
    }
    buffer_truncate(numbers, kept * sizeof *list);
    return error;
}

bool owner_disowns(const char *folder, struct process_id owner, uint64_t number)
{
    struct segment_label label;
    return read_label(folder, (struct segment_label){number, owner}, &label) &&
           (label.number != number || !process_id_equals(label.process, owner));
}
