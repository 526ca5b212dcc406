#include "support/synthetic.h"

#include "record/layout.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

int synthetic_setup(void **state)
{
    struct synthetic *synthetic = calloc(1, sizeof *synthetic);
    *state = synthetic;
    if (!synthetic)
        return -1;
    (void)snprintf(synthetic->root, sizeof synthetic->root, "/tmp/jitledger-test-XXXXXX");
    return mkdtemp(synthetic->root) ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

int synthetic_teardown(void **state)
{
    struct synthetic *synthetic = *state;
    int result = nftw(synthetic->root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    buffer_free(&synthetic->bytes);
    free(synthetic);
    return result;
}

const char *synthetic_path(struct synthetic *synthetic, const char *name)
{
    (void)snprintf(synthetic->path, sizeof synthetic->path, "%s/%s", synthetic->process, name);
    return synthetic->path;
}

const char *synthetic_segment_path(struct synthetic *synthetic, uint64_t segment)
{
    char name[32];
    (void)snprintf(name, sizeof name, SEGMENT_FILE_FORMAT, (unsigned long long)segment);
    return synthetic_path(synthetic, name);
}

void synthetic_write_file(const char *path, struct span contents)
{
    int file = open(path, O_WRONLY | O_CREAT, 0600);
    assert_true(file >= 0);
    assert_int_equal(write(file, contents.data, contents.size), contents.size);
    assert_int_equal(ftruncate(file, (off_t)contents.size), 0);
    assert_int_equal(close(file), 0);
}

void synthetic_save_first(struct synthetic *synthetic, size_t size)
{
    assert_false(synthetic->bytes.failed);
    synthetic_write_file(synthetic_segment_path(synthetic, synthetic->segment),
                         (struct span){synthetic->bytes.data, size});
}

void synthetic_save(struct synthetic *synthetic)
{
    if (synthetic->segment)
        synthetic_save_first(synthetic, synthetic->bytes.size);
}

void synthetic_begin_segment(struct synthetic *synthetic)
{
    synthetic_save(synthetic);
    buffer_clear(&synthetic->bytes);
    buffer_append_text(&synthetic->bytes, SEGMENT_MAGIC);
    buffer_append_u32(&synthetic->bytes, FORMAT_VERSION);
    synthetic->segment++;
    ADD(synthetic, RECORD_PROCESS, process, .segment = synthetic->segment, .pid = synthetic->pid,
        .started_unix_ns = synthetic->started_unix_ns, .runtime = span_of("10.0.0"));
}

void synthetic_begin_process(struct synthetic *synthetic, uint64_t pid, uint64_t offset_ns)
{
    synthetic_save(synthetic);
    synthetic->segment = 0;
    synthetic->pid = pid;
    synthetic->started_unix_ns = SYNTHETIC_START_NS + offset_ns;
    (void)snprintf(synthetic->process, sizeof synthetic->process, "%s/" PROCESS_FOLDER_FORMAT,
                   synthetic->root, (unsigned long long)pid,
                   (unsigned long long)synthetic->started_unix_ns);
    assert_int_equal(mkdir(synthetic->process, 0700), 0);
    synthetic_begin_segment(synthetic);
}

uint64_t synthetic_random(uint64_t *seed)
{
    *seed ^= *seed << 13;
    *seed ^= *seed >> 7;
    *seed ^= *seed << 17;
    return *seed;
}
