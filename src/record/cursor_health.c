#include "record/cursor_health.h"

#include "record/layout.h"
#include "record/seal.h"

#include <errno.h>
#include <unistd.h>

void cursor_health_note_loss(struct cursor_health *health, const struct record_loss *seen)
{
    struct record_loss *whole = &health->loss;
    if (seen->compilations > whole->compilations)
        whole->compilations = seen->compilations;
    if (seen->other_records > whole->other_records)
        whole->other_records = seen->other_records;
    if (seen->time_ns >= whole->time_ns && seen->error) {
        whole->time_ns = seen->time_ns;
        whole->error = seen->error;
    }
}

void cursor_health_read_status(struct cursor_health *health, const char *folder)
{
    int file = folder_open_file(folder, STATUS_FILE);
    if (file < 0)
        return;
    uint8_t bytes[STATUS_FILE_SIZE];
    ssize_t length = TEMP_FAILURE_RETRY(read(file, bytes, sizeof bytes));
    (void)close(file);
    struct record record;
    size_t size = 0;
    if (length > 0 &&
        record_decode((struct span){bytes, (size_t)length}, &record, &size) == DECODED &&
        record.type == RECORD_LOSS)
        cursor_health_note_loss(health, &record.loss);
}

uint64_t cursor_health_read_seal(struct cursor_health *health, const char *folder,
                                 struct process_id owner)
{
    struct seal_verdict seal;
    if (!seal_check(folder, &seal) || !process_id_equals(seal.process, owner))
        return 0;
    health->is_sealed = true;
    health->is_cut = seal.has_cut_segment;
    health->has_hole |= seal.has_removed_segment;
    return seal.last_segment;
}
