#include "agent/journal/journal.h"

#include "agent/core/degradation.h"
#include "agent/core/lock.h"
#include "agent/core/profiler.h"
#include "agent/core/session_state.h"
#include "agent/journal/checkpoint_state.h"
#include "agent/journal/deferred.h"
#include "agent/journal/launcher_socket.h"
#include "agent/journal/size_cap.h"
#include "control/launch.h"
#include "record/writer.h"

#include <errno.h>
#include <sys/resource.h>

enum {
    SMALLEST_SEGMENT = 4096,
    SEGMENTS_PER_CAP = 8,
    RECENT_BODIES = 4096,
    KEPT_BUFFER_BYTES = 256 * 1024,
    BODY_MISSING = -1
};

static struct {
    pthread_mutex_t lock;
    bool is_open;
    struct writer writer;
    struct record_process process;
    uint64_t segment_bytes;
    uint64_t opening_bytes;
    // Changes whenever earlier definitions cannot be relied on: a new segment, a failed write.
    uint64_t epoch;
    uint64_t recent_bodies[RECENT_BODIES];
    struct buffer out;
    struct buffer batch; // deferred records on their way out
    struct checkpoint_state checkpoint_state;
    struct record_loss loss;
    bool loss_unwritten;
    bool loss_unsent;
} journal = {.lock = PTHREAD_MUTEX_INITIALIZER};

// A record and its body, encoded before the lock is taken.
struct entry {
    const struct record *record;
    const struct journal_needs *needs;
    struct span encoded;
    struct span encoded_body;
};

static void send_loss(void)
{
    journal.loss_unsent = !launcher_socket_send((struct trouble_message){
        .kind = TROUBLE_WRITING,
        .error = (uint32_t)journal.loss.error,
        .lost_compilations = journal.loss.compilations,
        .lost_other_records = journal.loss.other_records,
    });
}

static void count_loss(uint64_t compilations, uint64_t other_records, int error)
{
    journal.loss.time_ns = session_now();
    journal.loss.compilations += compilations;
    journal.loss.other_records += other_records;
    journal.loss.error = (uint64_t)error;
    journal.loss_unwritten = true;
    (void)writer_store_status(&journal.writer, &journal.loss);
    send_loss();
}

// Stacks need functions, which need images: the recursion is three deep.
static void put_definition(struct definition *definition) // NOLINT(misc-no-recursion)
{
    if (!definition || definition->written_in == journal.epoch)
        return;
    for (size_t i = 0; i < definition->need_count; i++)
        put_definition(definition->needs[i]);
    buffer_append_span(&journal.out, definition->encoded);
    definition->written_in = journal.epoch;
}

// A segment is sound without a checkpoint. So none is written if it would take more than half of
// the process's limit on the size of a file.
static void write_checkpoint(void)
{
    buffer_clear(&journal.out);
    for (const struct map_slot *slot = NULL;
         (slot = map_next(&journal.checkpoint_state.definitions, slot));)
        put_definition(slot->pointer);
    checkpoint_state_encode(&journal.checkpoint_state, session_now(), &journal.out);
    struct rlimit limit;
    bool fits = getrlimit(RLIMIT_FSIZE, &limit) != 0 || journal.out.size <= limit.rlim_cur / 2;
    if (journal.out.failed || !fits || writer_append(&journal.writer, buffer_span(&journal.out)))
        journal.epoch++;
    buffer_free(&journal.out);
}

static int start_segment(void)
{
    struct record opening = {.type = RECORD_PROCESS, .process = journal.process};
    opening.process.segment = journal.writer.segment + 1;
    buffer_clear(&journal.out);
    record_encode(&opening, &journal.out);
    int error = journal.out.failed
                    ? ENOMEM
                    : writer_start_segment(&journal.writer, buffer_span(&journal.out));
    if (!error) {
        journal.epoch++;
        if (journal.writer.segment > 1)
            write_checkpoint();
        size_cap_note_segment();
        journal.opening_bytes = journal.writer.size;
        journal.loss_unwritten = journal.loss.error != 0;
    }
    return error;
}

// A slot holds a body's hash plus the epoch in which it was written, so a new epoch voids them all.
static uint64_t *recent_body(uint64_t hash)
{
    return &journal.recent_bodies[hash % RECENT_BODIES];
}

static bool lacks_body(const struct record *record)
{
    uint64_t hash = record->type == RECORD_COMPILATION ? record->compilation.body : 0;
    return hash && *recent_body(hash) != hash + journal.epoch;
}

static void put_entry(const struct entry *entry)
{
    for (size_t i = 0; i < COUNT_OF(entry->needs->definitions); i++)
        put_definition(entry->needs->definitions[i]);
    if (lacks_body(entry->record)) {
        uint64_t hash = entry->record->compilation.body;
        buffer_append_span(&journal.out, entry->encoded_body);
        *recent_body(hash) = hash + journal.epoch;
    }
    buffer_append_span(&journal.out, entry->encoded);
}

static size_t batch_count(void)
{
    return journal.batch.size / sizeof(struct record);
}

static int append(const struct entry *entry)
{
    if (entry && lacks_body(entry->record) && !entry->needs->body)
        return BODY_MISSING;
    buffer_clear(&journal.out);
    if (journal.loss_unwritten)
        record_encode(&(struct record){.type = RECORD_LOSS, .loss = journal.loss}, &journal.out);
    for (size_t i = 0; i < batch_count(); i++)
        record_encode((const struct record *)journal.batch.data + i, &journal.out);
    if (entry)
        put_entry(entry);

    int error =
        journal.out.failed ? ENOMEM : writer_append(&journal.writer, buffer_span(&journal.out));
    if (error)
        journal.epoch++;
    else
        journal.loss_unwritten = false;
    if (journal.out.capacity > KEPT_BUFFER_BYTES)
        buffer_free(&journal.out);
    return error;
}

static int append_to_some_segment(const struct entry *entry)
{
    int error =
        writer_is_intact(&journal.writer, profiler_is_shutting_down()) ? 0 : start_segment();
    if (error)
        return error;
    // If the next segment cannot be started, this one grows, which is better than losing records. A
    // segment also takes at least as many bytes of records as it opened with, so that large
    // checkpoints never make up more than half of what is written.
    uint64_t filled = journal.writer.size - journal.opening_bytes;
    if (filled >= journal.segment_bytes && filled >= journal.opening_bytes)
        (void)start_segment();
    error = append(entry);
    if (error == EFBIG && journal.writer.size > journal.opening_bytes && start_segment() == 0)
        error = append(entry);
    return error;
}

// Call it after the write. The write may start a segment, whose checkpoint must not include the
// records that follow it.
static void update_checkpoint_state(const struct entry *entry)
{
    for (size_t i = 0; i < batch_count(); i++)
        checkpoint_state_apply(&journal.checkpoint_state,
                               (const struct record *)journal.batch.data + i, NULL);
    if (entry)
        checkpoint_state_apply(&journal.checkpoint_state, entry->record, entry->needs);
}

// Writes the batch and then the entry, if any. False if the entry needs its body.
static bool write_batch_and(const struct entry *entry)
{
    int error = journal.is_open && (entry || batch_count()) ? append_to_some_segment(entry) : 0;
    bool is_settled = error != BODY_MISSING;
    if (!is_settled) {
        entry = NULL;
        error = batch_count() ? append(NULL) : 0;
    }
    if (error) {
        bool is_compilation = entry && entry->record->type == RECORD_COMPILATION &&
                              entry->record->compilation.status != STATUS_UNFINISHED;
        count_loss(is_compilation, batch_count() + (entry && !is_compilation), error);
    } else if (journal.loss_unsent) {
        send_loss();
    }
    if (journal.is_open)
        update_checkpoint_state(entry);
    buffer_clear(&journal.batch);
    return is_settled;
}

// The deferred records go first, one batch in each write. The last batch shares a write with the
// entry.
static bool commit(const struct entry *entry)
{
    lock(&journal.lock);
    while (deferred_take(&journal.batch))
        (void)write_batch_and(NULL);
    uint64_t dropped = deferred_take_losses();
    if (dropped && journal.is_open)
        count_loss(0, dropped, ENOMEM);
    bool is_settled = write_batch_and(entry);
    unlock(&journal.lock);
    size_cap_catch_up();
    return is_settled;
}

bool journal_open(const struct journal_settings *settings, const struct record_process *process)
{
    uint64_t cap = settings->max_bytes < LEAST_MAX_BYTES ? LEAST_MAX_BYTES : settings->max_bytes;
    uint64_t segment_bytes =
        settings->segment_bytes < SMALLEST_SEGMENT ? SMALLEST_SEGMENT : settings->segment_bytes;
    if (segment_bytes > cap / SEGMENTS_PER_CAP)
        segment_bytes = cap / SEGMENTS_PER_CAP;
    // The limit leaves room for the open segment to grow, and for one more until it is trimmed.
    size_cap_set(settings->directory, cap - 2 * segment_bytes);

    lock(&journal.lock);
    journal.process = *process;
    journal.segment_bytes = segment_bytes;
    checkpoint_state_clear(&journal.checkpoint_state);
    journal.loss = (struct record_loss){0};
    journal.loss_unsent = false;
    deferred_forget();
    bool is_open =
        writer_init(&journal.writer, settings->directory, process->pid, process->started_unix_ns);
    journal.is_open = is_open;
    int error = is_open ? start_segment() : 0;
    if (error)
        count_loss(0, 0, error);
    unlock(&journal.lock);
    return is_open;
}

void journal_close(void)
{
    journal_flush();
    lock(&journal.lock);
    journal.is_open = false;
    writer_free(&journal.writer);
    buffer_free(&journal.out);
    checkpoint_state_clear(&journal.checkpoint_state);
    unlock(&journal.lock);
    size_cap_set(NULL, 0);
}

const char *journal_folder(void)
{
    return journal.is_open ? (const char *)journal.writer.folder.data : "";
}

// Asking first spares a record with a new body from being encoded twice. A new segment can still
// begin before the write, which therefore checks again.
static bool has_body_now(const struct record *record)
{
    lock(&journal.lock);
    bool has_body = !lacks_body(record);
    unlock(&journal.lock);
    return has_body;
}

bool journal_write_if_body_known(const struct record *record, const struct journal_needs *needs)
{
    static const struct journal_needs nothing;
    uint8_t storage[1024];
    struct buffer encoded = buffer_in(storage, sizeof storage);
    if (!needs)
        needs = &nothing;
    if (!needs->body && !has_body_now(record))
        return false;
    if (needs->body)
        record_encode(needs->body, &encoded);
    size_t body_size = encoded.size;
    record_encode(record, &encoded);

    bool is_settled = true;
    if (encoded.failed)
        journal_lose(record->type, ENOMEM);
    else
        is_settled = commit(&(struct entry){
            .record = record,
            .needs = needs,
            .encoded = {encoded.data + body_size, encoded.size - body_size},
            .encoded_body = {encoded.data, body_size},
        });
    buffer_free(&encoded);
    return is_settled;
}

void journal_write(const struct record *record, const struct journal_needs *needs)
{
    (void)journal_write_if_body_known(record, needs);
}

void journal_define(struct definition *definition)
{
    (void)commit(&(struct entry){.record = &(struct record){.type = RECORD_IMAGE},
                                 .needs = &(struct journal_needs){.definitions = {definition}}});
}

void journal_flush(void)
{
    (void)commit(NULL);
}

void journal_lose(enum record_type type, int error)
{
    lock(&journal.lock);
    if (journal.is_open)
        count_loss(type == RECORD_COMPILATION, type != RECORD_COMPILATION, error);
    unlock(&journal.lock);
}

void journal_notice(uint64_t features_off, const char *text)
{
    struct record_notice notice = {session_now(), features_off, span_of(text), false};
    journal_write(&(struct record){.type = RECORD_NOTICE, .notice = notice}, NULL);
}

void journal_minor_notice(const char *text)
{
    struct record_notice notice = {session_now(), 0, span_of(text), true};
    journal_write(&(struct record){.type = RECORD_NOTICE, .notice = notice}, NULL);
}

void journal_report_degradations(void)
{
    uint64_t session = session_number();
    for (enum degradation each = 0; session && each < DEGRADATION_COUNT; each++) {
        const struct degradation_notice *notice = degradation_take(each, session);
        if (notice && notice->is_minor)
            journal_minor_notice(notice->text);
        else if (notice)
            journal_notice(0, notice->text);
    }
}
