#include "cli/launch/signal_witness.h"

#include "os/supervisor.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

// The witness is `cat`, and not a fork of jitledger. `kill $(pidof jitledger)` would reach a fork
// too, and so look like a signal to the group.
static pid_t spawn_reader(int input)
{
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0)
        return 0;
    char *arguments[] = {"cat", NULL};
    char *environment[] = {NULL};
    pid_t pid = 0;
    // The witness inherits our signal mask, which blocks every signal.
    if (posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO) != 0 ||
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0) != 0 ||
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO) != 0 ||
        posix_spawn(&pid, "/bin/cat", &actions, NULL, arguments, environment) != 0)
        pid = 0;
    (void)posix_spawn_file_actions_destroy(&actions);
    return pid;
}

void signal_witness_start(struct signal_witness *witness)
{
    *witness = (struct signal_witness){0};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    *witness = (struct signal_witness){.pid = spawn_reader(ends[0]), .input = ends[1]};
    (void)close(ends[0]);
    if (!witness->pid)
        (void)close(ends[1]);
}

uint64_t signal_witness_read(const struct signal_witness *witness)
{
    return witness->pid ? supervisor_pending_signals(witness->pid) : 0;
}

void signal_witness_renew(struct signal_witness *witness)
{
    struct signal_witness old = *witness;
    signal_witness_start(witness);
    signal_witness_stop(&old);
}

void signal_witness_stop(struct signal_witness *witness)
{
    if (!witness->pid)
        return;
    (void)kill(witness->pid, SIGKILL);
    (void)waitpid(witness->pid, NULL, 0);
    signal_witness_note_reaped(witness, witness->pid);
}

void signal_witness_note_reaped(struct signal_witness *witness, pid_t pid)
{
    if (pid != witness->pid)
        return;
    (void)close(witness->input);
    *witness = (struct signal_witness){0};
}
