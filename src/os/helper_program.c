#include "os/helper_program.h"

#include "base/clock.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t start(const char *const *words, int input, int output)
{
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    if (posix_spawn_file_actions_init(&actions) != 0)
        return 0;
    bool is_started =
        posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO) == 0 &&
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) == 0 &&
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0) == 0 &&
        posix_spawn(&child, words[0], &actions, NULL, (char *const *)words, environ) == 0;
    (void)posix_spawn_file_actions_destroy(&actions);
    return is_started ? child : 0;
}

static bool read_to_end(int pipe, int limit_ms, size_t most_bytes, struct buffer *output)
{
    uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
    while (output->size <= most_bytes && !output->failed) {
        int left_ms = limit_ms - (int)((clock_ns(CLOCK_MONOTONIC) - start_ns) / NS_PER_MS);
        uint8_t chunk[4096];
        ssize_t size = left_ms > 0 && poll(&(struct pollfd){pipe, POLLIN, 0}, 1, left_ms) > 0
                           ? read(pipe, chunk, sizeof chunk)
                           : -1;
        if (size <= 0)
            return size == 0;
        buffer_append(output, chunk, (size_t)size);
    }
    return false;
}

bool helper_program_run(const char *const *words, struct span input, int limit_ms,
                        size_t most_bytes, struct buffer *output)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    int file = memfd_create("input", MFD_CLOEXEC);
    bool is_stored = file >= 0 && pwrite(file, input.data, input.size, 0) == (ssize_t)input.size;
    pid_t child = is_stored ? start(words, file, ends[1]) : 0;
    if (file >= 0)
        (void)close(file);
    (void)close(ends[1]);
    bool is_read = child && read_to_end(ends[0], limit_ms, most_bytes, output);
    (void)close(ends[0]);
    if (child && !is_read)
        (void)kill(child, SIGKILL);
    int status = 0;
    return child && waitpid(child, &status, 0) == child && is_read && status == 0;
}
