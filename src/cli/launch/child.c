#include "cli/launch/child.h"

#include "base/clock.h"
#include "base/span.h"
#include "cli/common/program_file.h"
#include "os/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SIGNAL_EXIT_BASE = 128
};

static volatile sig_atomic_t interrupted_exit_code;
static _Atomic uint64_t interruptible_from_ns;

// If standard error were closed, the next file that we open would take its number and receive our
// messages. The fillers close on exec, so the child still finds those descriptors closed.
static void fill_closed_standard_descriptors(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            (void)open("/dev/null", O_RDWR | O_CLOEXEC);
}

static bool has_children(void)
{
    siginfo_t info;
    return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

bool child_prepare(struct child *child, struct error *error)
{
    *child = (struct child){.had_children = has_children()};
    fill_closed_standard_descriptors();
    sigset_t all;
    (void)sigfillset(&all);
    (void)sigprocmask(SIG_BLOCK, &all, &child->original_mask);
    // While SIGCHLD is ignored, the kernel throws exit codes away.
    (void)sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &child->original_sigchld);
    // Adopting orphans is how we learn that the program left processes running.
    supervisor_adopt_orphans();
    child->signals = supervisor_open_signals(&all);
    return child->signals >= 0 ||
           error_set(error, "cannot watch for signals: %s.\nCheck the limit on open files.",
                     strerror(errno));
}

// Returns an errno if the program cannot be executed. execv is tried first, because execvp would
// hand a binary for another processor to the shell as a script.
static int execute(const struct child *child, char **command)
{
    char path[PATH_MAX];
    bool located = program_file_locate(command[0], path);
    (void)sigaction(SIGCHLD, &child->original_sigchld, NULL);
    (void)sigprocmask(SIG_SETMASK, &child->original_mask, NULL);
    if (located) {
        (void)execv(path, command);
        int cause = errno;
        if (cause != ENOEXEC || program_file_describe(path).kind != PROGRAM_SCRIPT)
            return cause;
    }
    (void)execvp(command[0], command);
    return errno;
}

// We drop our copies of the descriptors that the program inherited. Otherwise, when the program
// closes its end of a pipe, the other end would not see it closed.
static void release_inherited_descriptors(void)
{
    supervisor_close_inheritable(STDERR_FILENO);
    fill_closed_standard_descriptors();
}

int child_start(struct child *child, char **command)
{
    // The child writes an errno here if it cannot execute the program. Success closes the pipe.
    int failure_pipe[2];
    if (pipe2(failure_pipe, O_CLOEXEC) != 0)
        return errno;
    int slots = supervisor_descriptor_slots();
    child->pid = fork();
    int cause = child->pid < 0 ? errno : 0;
    if (child->pid == 0) {
        supervisor_keep_descriptor_slots(slots, failure_pipe[1]);
        cause = execute(child, command);
        (void)!write(failure_pipe[1], &cause, sizeof cause);
        _exit(EXIT_FAILURE);
    }
    (void)close(failure_pipe[1]);
    if (!cause && read(failure_pipe[0], &cause, sizeof cause) > 0)
        (void)waitpid(child->pid, NULL, 0);
    (void)close(failure_pipe[0]);
    if (cause)
        return cause;
    release_inherited_descriptors();
    signal_witness_start(&child->witness);
    return 0;
}

static bool is_stop_request(int number)
{
    return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

// A terminal sends its signals to the whole foreground group. The exception is a hang-up, whose
// SIGHUP and SIGCONT go to the session leader alone.
static bool is_from_terminal_to_group(const struct received_signal *info)
{
    int number = info->number;
    if (!info->is_from_kernel)
        return false;
    if (number == SIGHUP || number == SIGCONT)
        return getsid(0) != getpid();
    return number == SIGINT || number == SIGQUIT || number == SIGWINCH || is_stop_request(number);
}

// A signal that was sent to our process group has already reached the program, unless the program
// left the group. `witnessed` has the SIGNAL_BIT of each signal that the witness saw.
static void pass_on(struct child *child, const struct received_signal *info, uint64_t witnessed)
{
    int number = info->number;
    pid_t sender = info->sender;
    if (is_stop_request(number))
        child->asked_to_stop = number;
    else if (number == SIGCONT)
        child->asked_to_stop = 0;
    if (number == SIGCHLD || sender == child->pid || sender == getpid())
        return;
    bool to_group = (witnessed & SIGNAL_BIT(number)) || is_from_terminal_to_group(info);
    if (!to_group || getpgid(child->pid) != getpgrp())
        (void)kill(child->pid, number);
}

static void pass_on_signals(struct child *child)
{
    struct received_signal batch[SIGNALS_PER_READ];
    uint64_t witnessed = 0;
    for (size_t count = 0; (count = supervisor_read_signals(child->signals, batch)) > 0;) {
        if (count > 1 || batch[0].number != SIGCHLD)
            witnessed |= signal_witness_read(&child->witness);
        for (size_t i = 0; i < count; i++)
            pass_on(child, &batch[i], witnessed);
    }
    if (witnessed)
        signal_witness_renew(&child->witness);
}

static void reap(struct child *child)
{
    int status = 0;
    for (pid_t pid = 0; (pid = waitpid(-1, &status, WNOHANG | WUNTRACED | WCONTINUED)) > 0;) {
        bool ended = WIFEXITED(status) || WIFSIGNALED(status);
        if (ended)
            signal_witness_note_reaped(&child->witness, pid);
        if (pid != child->pid)
            continue;
        child->stopped = WIFSTOPPED(status);
        child->ended = ended;
        if (ended)
            child->exit_code =
                WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_EXIT_BASE + WTERMSIG(status);
    }
}

// The shell watches only this process, so when job control stops the program we must stop too.
static void stop_with_program(struct child *child)
{
    sigset_t request;
    (void)sigemptyset(&request);
    (void)sigaddset(&request, child->asked_to_stop);
    (void)raise(child->asked_to_stop);
    (void)sigprocmask(SIG_UNBLOCK, &request, NULL);
    (void)sigprocmask(SIG_BLOCK, &request, NULL);
    child->asked_to_stop = 0;
}

void child_attend(struct child *child)
{
    pass_on_signals(child);
    reap(child);
    if (child->ended) {
        signal_witness_stop(&child->witness);
        child->left_descendants = !child->had_children && has_children();
    } else if (child->stopped && child->asked_to_stop) {
        stop_with_program(child);
    }
}

static void on_interruption(int number)
{
    (void)number;
    if (clock_ns(CLOCK_MONOTONIC) >= interruptible_from_ns)
        _exit(interrupted_exit_code);
}

void child_allow_interruption(const struct child *child)
{
    static const int interruptions[] = {SIGINT, SIGTERM, SIGQUIT};
    interrupted_exit_code = child->exit_code;
    // A signal in the first second, such as a second Ctrl-C, was meant for the program and is
    // ignored.
    interruptible_from_ns = clock_ns(CLOCK_MONOTONIC) + NS_PER_SECOND;
    struct sigaction action = {.sa_handler = on_interruption, .sa_flags = SA_RESTART};
    sigset_t allowed;
    (void)sigemptyset(&allowed);
    for (size_t i = 0; i < COUNT_OF(interruptions); i++) {
        (void)sigaction(interruptions[i], &action, NULL);
        (void)sigaddset(&allowed, interruptions[i]);
    }
    (void)sigprocmask(SIG_UNBLOCK, &allowed, NULL);
}
