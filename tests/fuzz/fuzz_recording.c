// A recording (see support/outline.h) through the cursor, the report data, and one of the exports.
#include "analysis/il/diagnosis.h"
#include "analysis/report/report_data.h"
#include "base/hash.h"
#include "export/formats.h"
#include "support/fuzz.h"
#include "support/outline.h"

#include <fcntl.h>
#include <unistd.h>

static void require_stable_encoding(const struct record *record)
{
    struct buffer first = {0}, second = {0};
    struct record decoded;
    size_t size = 0;
    record_encode(record, &first);
    REQUIRE(record_decode(buffer_span(&first), &decoded, &size) == DECODED && size == first.size);
    record_encode(&decoded, &second);
    REQUIRE(span_equals(buffer_span(&first), buffer_span(&second)));
    buffer_free(&first);
    buffer_free(&second);
}

static void read_records(const struct recorded_process *process)
{
    struct cursor *cursor = cursor_open(process->folder, CURSOR_KEEP_BODIES);
    for (struct record record; cursor_next(cursor, &record);) {
        require_stable_encoding(&record);
        if (record.type == RECORD_BODY)
            REQUIRE(diagnosis_of(&record.body).message[0]);
    }
    REQUIRE(!cursor_health(cursor).out_of_memory);
    cursor_close(cursor);
}

static void export_one(const struct recording *recording, uint64_t choice)
{
    // The output is a stream, so a format that needs a file gives way to the next.
    size_t index = choice % EXPORT_FORMAT_COUNT;
    while (export_formats[index]->traits & EXPORT_NEEDS_FILE)
        index = (index + 1) % EXPORT_FORMAT_COUNT;
    static const volatile sig_atomic_t stop;
    int sink = open("/dev/null", O_WRONLY);
    struct output output;
    struct error error;
    output_open_stream(&output, sink, "nowhere");
    struct export_job job = {
        .view = {.recording = recording, .audience = audience_of_shared(choice >> 8 & 1)},
        .weight = (choice >> 16) % WEIGHT_KINDS,
        .stop = &stop,
        .output = &output};
    if (export_formats[index]->write(&job, &error))
        REQUIRE(output_finish(&output, &error));
    else
        output_discard(&output);
    view_free(&job.view);
    buffer_free(&job.next_step);
    (void)close(sink);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span input = {data, size};
    struct recording recording;
    struct error error;
    if (!recording_open(&recording, outline_unfold(input), &error))
        return 0;
    for (size_t i = 0; i < recording.process_count; i++)
        read_records(&recording.processes[i]);
    struct report_data report = {0};
    REQUIRE(report_data_read(&report, &recording, &(struct selection){0}, &error));
    report_data_free(&report);
    export_one(&recording, hash_bytes(input, 0));
    recording_close(&recording);
    return 0;
}
