#include "agent/journal/journal.h"

#include "agent/core/degradation.h"
#include "agent/core/lock.h"
#include "agent/core/session_state.h"
#include "agent/journal/queue.h"
#include "os/own_threads.h"
#include "record/ring_recovery.h"

#include <errno.h>

#define LONGEST_EXIT_WAIT_NS (250 * NS_PER_MS)

static struct ring ring;
static struct segments *segments; // NULL while the journal is closed
static _Atomic uint64_t exit_deadline_ns;

// Earlier processes of this recording may have been killed, as in a crash loop, with no reader
// since.
static void tidy_rings(void)
{
    rings_recover_all((const char *)segments->recording.data);
    rings_remove_forgotten();
}

static void *run_writer(void *unused)
{
    own_thread_set_name("jitledger-write");
    bool is_first = true;
    for (struct batch batch = {0}; !batch.is_last; is_first = false) {
        batch = queue_take();
        segments_write(segments, &batch);
        ring_shrink_half(&ring, batch.half, batch.records.size);
        if (is_first)
            tidy_rings();
        if (batch.ends_recording)
            ring_retire(&ring, (const char *)segments->writer.folder.data);
        queue_finish(&batch);
    }
    return unused;
}

static void free_journal(void)
{
    if (segments)
        segments_free(segments);
    segments = NULL;
    ring_remove(&ring);
    ring_close(&ring);
}

bool journal_open(const struct journal_settings *settings, const struct record_process *process)
{
    struct process_id id = {process->pid, process->started_unix_ns};
    if (!ring_create(&ring, settings->directory, id))
        return false;
    segments = segments_new(settings, process, &ring);
    if (!segments) {
        free_journal();
        return false;
    }
    queue_open(&ring);
    // With this, a reader can make the first segment if the writer never gets to.
    struct record opening = {.type = RECORD_PROCESS, .process = *process};
    opening.process.segment = 1;
    journal_write(&opening, NULL);
    if (own_thread_start(run_writer))
        return true;
    queue_close();
    struct batch unwritten = queue_take();
    queue_finish(&unwritten);
    free_journal();
    return false;
}

void journal_close(void)
{
    queue_close();
    journal_flush();
    free_journal();
}

const char *journal_folder(void)
{
    return segments ? (const char *)segments->writer.folder.data : "";
}

void journal_flush(void)
{
    queue_wait(NO_DEADLINE);
}

void journal_end_with_process(void)
{
    exit_deadline_ns = clock_ns(CLOCK_MONOTONIC) + LONGEST_EXIT_WAIT_NS;
    queue_end_recording();
    queue_wait(exit_deadline_ns);
}

bool journal_write_if_body_known(const struct record *record, const struct journal_needs *needs)
{
    static const struct journal_needs nothing;
    if (!needs)
        needs = &nothing;
    // Asking first spares a record with a new body from being encoded twice.
    if (!needs->body && !queue_has_body(record))
        return false;
    uint8_t storage[1024];
    struct buffer encoded = buffer_in(storage, sizeof storage);
    if (needs->body)
        record_encode(needs->body, &encoded);
    size_t body_size = encoded.size;
    record_encode(record, &encoded);

    bool is_settled = true;
    if (encoded.failed)
        journal_lose(record->type, ENOMEM);
    else
        is_settled = queue_add(&(struct queue_entry){
            .record = record,
            .needs = needs,
            .encoded = {encoded.data + body_size, encoded.size - body_size},
            .encoded_body = {encoded.data, body_size},
        });
    buffer_free(&encoded);
    // Threads go on compiling while the process exits, and by then the ring may be given up.
    if (exit_deadline_ns && record->type == RECORD_COMPILATION)
        queue_wait(exit_deadline_ns);
    return is_settled;
}

void journal_write(const struct record *record, const struct journal_needs *needs)
{
    (void)journal_write_if_body_known(record, needs);
}

void journal_define(struct definition *definition)
{
    (void)queue_add(
        &(struct queue_entry){.needs = &(struct journal_needs){.definitions = {definition}}});
}

void journal_lose(enum record_type type, int error)
{
    queue_count_drop(type == RECORD_COMPILATION, error);
}

static void write_notice(uint64_t features_off, const char *text, bool is_minor)
{
    struct record_notice notice = {session_now(), features_off, span_of(text), is_minor};
    journal_write(&(struct record){.type = RECORD_NOTICE, .notice = notice}, NULL);
}

void journal_notice(uint64_t features_off, const char *text)
{
    write_notice(features_off, text, false);
}

void journal_minor_notice(const char *text)
{
    write_notice(0, text, true);
}

void journal_report_degradations(void)
{
    uint64_t session = session_number();
    for (enum degradation each = 0; session && each < DEGRADATION_COUNT; each++) {
        const struct degradation_notice *notice = degradation_take(each, session);
        if (notice)
            write_notice(notice->features_off, notice->text, notice->is_minor);
    }
}
