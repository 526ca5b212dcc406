#include "cli/attachment/endings.h"

#include "base/clock.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <stddef.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

// timeout(1) sends two signals, one to the command and one to its group. Signals this close
// together count as one interruption.
enum {
    ECHO_MS = 20
};

volatile sig_atomic_t endings_have_come;
static void (*on_broken_pipe)(int);

static _Atomic(const char *) answer;
static atomic_uint_fast64_t first_ns;
static volatile sig_atomic_t second_ending; // it came before the command had taken up the first

// The handler writes the answer itself, because the command may be deep in a wait or in a long
// read.
static void note(int signal)
{
    static const char opening[] = "jitledger: interrupted; ";
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    if (!endings_have_come)
        first_ns = now_ns;
    else if (now_ns - first_ns > ECHO_MS * NS_PER_MS)
        second_ending = signal;
    endings_have_come = signal;
    const char *text = signal == SIGINT ? atomic_exchange(&answer, NULL) : NULL;
    if (!text)
        return;
    int saved = errno;
    struct iovec parts[] = {
        {(char *)opening, sizeof opening - 1}, {(char *)text, strlen(text)}, {"\n", 1}};
    (void)!writev(STDERR_FILENO, parts, 3);
    errno = saved;
}

void endings_answer_with(const char *text)
{
    answer = text;
}

static void handle(void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler};
    struct sigaction hang_up;
    (void)sigaction(SIGINT, &action, NULL);
    (void)sigaction(SIGTERM, &action, NULL);
    // If SIGHUP is ignored, as under nohup, the command is meant to outlast its terminal.
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN)
        (void)sigaction(SIGHUP, &action, NULL);
}

void endings_catch(void)
{
    handle(note);
    // These two signals must not end the command while the target still holds something of ours.
    (void)signal(SIGXFSZ, SIG_IGN);
    on_broken_pipe = signal(SIGPIPE, SIG_IGN);
}

void endings_forget(void)
{
    if (endings_have_come)
        while (poll(NULL, 0, ECHO_MS) < 0)
            continue;
    endings_have_come = 0;
    if (second_ending)
        endings_have_come = second_ending;
    second_ending = 0;
}

void endings_release(void)
{
    handle(SIG_DFL);
    (void)signal(SIGPIPE, on_broken_pipe);
}
