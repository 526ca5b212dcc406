#include "record/readahead.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    BATCHES = 8,
    BATCH_BYTES = 128 * 1024,
    BATCH_RECORDS = 4096
};

struct batch {
    uint8_t bytes[BATCH_BYTES];
    struct record records[BATCH_RECORDS];
    size_t count;
};

// The batches form a ring. Those from `used` up to `filled` belong to the caller's thread, and the
// rest to the second thread.
struct readahead {
    const struct record *next; // `next` and `end` point into the batch that the caller holds
    const struct record *end;
    struct batch batches[BATCHES];
    pthread_t thread;
    int file;
    record_mask unwanted;
    uint64_t offset;

    pthread_mutex_t lock; // guards the fields below
    pthread_cond_t change;
    size_t filled;
    size_t used;
    bool is_over;
};

struct readahead *readahead_new(void)
{
    struct readahead *ahead = calloc(1, sizeof *ahead);
    if (ahead) {
        (void)pthread_mutex_init(&ahead->lock, NULL);
        (void)pthread_cond_init(&ahead->change, NULL);
    }
    return ahead;
}

void readahead_free(struct readahead *ahead)
{
    if (!ahead)
        return;
    (void)pthread_mutex_destroy(&ahead->lock);
    (void)pthread_cond_destroy(&ahead->change);
    free(ahead);
}

// Returns false if no record could be decoded. A record that the end of the batch cuts off is read
// again for the next batch.
static bool fill(struct readahead *ahead, struct batch *batch)
{
    ssize_t length = pread(ahead->file, batch->bytes, BATCH_BYTES, (off_t)ahead->offset);
    size_t passed = 0;
    size_t count = 0;
    for (size_t size = 0; (ssize_t)passed < length && count < BATCH_RECORDS; passed += size) {
        struct span rest = {batch->bytes + passed, (size_t)length - passed};
        if (record_decode_unless(ahead->unwanted, rest, &batch->records[count], &size) != DECODED)
            break;
        count += !record_is_among(&batch->records[count], ahead->unwanted);
    }
    batch->count = count;
    ahead->offset += passed;
    return passed > 0;
}

static void *produce(void *state)
{
    struct readahead *ahead = state;
    for (bool is_over = false; !is_over;) {
        bool is_filled = fill(ahead, &ahead->batches[ahead->filled % BATCHES]);
        (void)pthread_mutex_lock(&ahead->lock);
        ahead->filled += is_filled;
        ahead->is_over |= !is_filled;
        (void)pthread_cond_signal(&ahead->change);
        while (ahead->filled - ahead->used == BATCHES && !ahead->is_over)
            (void)pthread_cond_wait(&ahead->change, &ahead->lock);
        is_over = ahead->is_over;
        (void)pthread_mutex_unlock(&ahead->lock);
    }
    return NULL;
}

bool readahead_start(struct readahead *ahead, int file, uint64_t offset, record_mask unwanted)
{
    ahead->next = ahead->end = NULL;
    ahead->file = file;
    ahead->unwanted = unwanted;
    ahead->offset = offset;
    ahead->filled = ahead->used = 0;
    ahead->is_over = false;

    // The new thread blocks every signal, so that signals still go to the threads that expect them.
    sigset_t all;
    sigset_t before;
    (void)sigfillset(&all);
    (void)pthread_sigmask(SIG_SETMASK, &all, &before);
    bool is_started = pthread_create(&ahead->thread, NULL, produce, ahead) == 0;
    (void)pthread_sigmask(SIG_SETMASK, &before, NULL);
    return is_started;
}

// Gives back the caller's batch, and waits for the next. Returns false if none will come.
static bool change_batch(struct readahead *ahead)
{
    (void)pthread_mutex_lock(&ahead->lock);
    ahead->used += ahead->end != NULL;
    // Waking a thread is slow, so it is woken for several batches at a time.
    if (ahead->filled - ahead->used <= BATCHES / 2)
        (void)pthread_cond_signal(&ahead->change);
    while (ahead->filled == ahead->used && !ahead->is_over)
        (void)pthread_cond_wait(&ahead->change, &ahead->lock);
    bool has_batch = ahead->filled != ahead->used;
    (void)pthread_mutex_unlock(&ahead->lock);

    const struct batch *batch = &ahead->batches[ahead->used % BATCHES];
    ahead->next = has_batch ? batch->records : NULL;
    ahead->end = has_batch ? batch->records + batch->count : NULL;
    return has_batch;
}

bool readahead_next(struct readahead *ahead, struct record *record)
{
    while (ahead->next == ahead->end)
        if (!change_batch(ahead))
            return false;
    *record = *ahead->next++;
    return true;
}

uint64_t readahead_stop(struct readahead *ahead)
{
    (void)pthread_mutex_lock(&ahead->lock);
    ahead->is_over = true;
    (void)pthread_cond_signal(&ahead->change);
    (void)pthread_mutex_unlock(&ahead->lock);
    (void)pthread_join(ahead->thread, NULL);
    return ahead->offset;
}
