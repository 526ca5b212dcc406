#include "cli/attach/endings.h"

#include <poll.h>
#include <stddef.h>

enum {
    ECHO_MS = 20
};

volatile sig_atomic_t endings_have_come;
static void (*on_broken_pipe)(int);

static void note(int signal)
{
    (void)signal;
    endings_have_come = 1;
}

static void handle(void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler};
    struct sigaction hang_up;
    (void)sigaction(SIGINT, &action, NULL);
    (void)sigaction(SIGTERM, &action, NULL);
    // Under nohup, it is meant to outlast the terminal.
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN)
        (void)sigaction(SIGHUP, &action, NULL);
}

void endings_catch(void)
{
    handle(note);
    // Neither may end us while the process still holds something of ours.
    (void)signal(SIGXFSZ, SIG_IGN);
    on_broken_pipe = signal(SIGPIPE, SIG_IGN);
}

void endings_forget(void)
{
    // timeout(1) signals twice, the command and then its group. That is one interruption.
    if (endings_have_come)
        while (poll(NULL, 0, ECHO_MS) < 0)
            continue;
    endings_have_come = 0;
}

void endings_release(void)
{
    handle(SIG_DFL);
    (void)signal(SIGPIPE, on_broken_pipe);
}
