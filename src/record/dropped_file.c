#include "record/dropped_file.h"

#include "base/files.h"
#include "base/reader.h"
#include "record/folder.h"
#include "record/layout.h"
#include "record/scanner.h"
#include "record/writer.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define NEXT_FILE DROPPED_FILE ".new"

static int by_start(const void *left, const void *right)
{
    uint64_t a = ((const struct record_dropped *)left)->first_unix_ns;
    uint64_t b = ((const struct record_dropped *)right)->first_unix_ns;
    return (a > b) - (a < b);
}

static bool is_still_there(const char *recording, const struct record_dropped *doomed)
{
    struct buffer path = {0};
    buffer_printf(&path, "%s/" PROCESS_FOLDER_FORMAT, recording,
                  (unsigned long long)doomed->doomed_pid,
                  (unsigned long long)doomed->first_unix_ns);
    bool is_there = faccessat(AT_FDCWD, buffer_text(&path), F_OK, 0) == 0;
    buffer_free(&path);
    return is_there;
}

void dropped_file_read(const char *recording, struct buffer *runs, struct map *doomed)
{
    int file = folder_open_file(recording, DROPPED_FILE);
    if (file < 0)
        return;
    struct scanner scanner = {0};
    scanner_start(&scanner, file);
    for (struct record record; scanner_next(&scanner, &record);) {
        if (record.type != RECORD_DROPPED)
            continue;
        if (record.dropped.doomed_pid && is_still_there(recording, &record.dropped)) {
            if (doomed)
                (void)map_insert(doomed, record.dropped.first_unix_ns);
            continue;
        }
        record.dropped.doomed_pid = 0;
        buffer_append(runs, &record.dropped, sizeof record.dropped);
    }
    scanner_free(&scanner);
    if (runs->size)
        qsort(runs->data, runs->size / sizeof(struct record_dropped), sizeof(struct record_dropped),
              by_start);
}

static void encode_joined(struct buffer *runs, struct span remaining, struct buffer *out)
{
    struct record_dropped *run = (void *)runs->data;
    struct record_dropped *end = run + runs->size / sizeof *run;
    qsort(run, (size_t)(end - run), sizeof *run, by_start);
    struct reader starts = reader_of(remaining);
    while (run < end) {
        uint64_t limit = reader_left(&starts) ? reader_u64(&starts) : UINT64_MAX;
        struct record joined = {.type = RECORD_DROPPED,
                                .dropped.first_unix_ns = run->first_unix_ns};
        for (; run < end && run->first_unix_ns <= limit; run++) {
            if (run->doomed_pid)
                record_encode(&(struct record){.type = RECORD_DROPPED, .dropped = *run}, out);
            else
                joined.dropped.processes += run->processes;
        }
        if (joined.dropped.processes)
            record_encode(&joined, out);
    }
}

void dropped_file_write(int recording, struct buffer *runs, struct span remaining)
{
    if (!runs->size || runs->failed)
        return;
    struct buffer contents = {0};
    buffer_append_text(&contents, SEGMENT_MAGIC);
    buffer_append_u32(&contents, FORMAT_VERSION);
    encode_joined(runs, remaining, &contents);

    (void)unlinkat(recording, NEXT_FILE, 0);
    int file = file_above_standard_streams(
        openat(recording, NEXT_FILE, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (file >= 0) {
        if (contents.failed || writer_write_at(file, buffer_span(&contents), 0) != 0 ||
            renameat(recording, NEXT_FILE, recording, DROPPED_FILE) != 0)
            (void)unlinkat(recording, NEXT_FILE, 0);
        (void)close(file);
    }
    buffer_free(&contents);
}
