#include "agent/housekeeping.h"

#include "agent/agent.h"
#include "agent/flights.h"
#include "agent/journal.h"
#include "agent/old_glibc.h"

#include <poll.h>
#include <sys/prctl.h>

enum {
    TICK_MS = 100
};

static void *keep_house(void *unused)
{
    (void)prctl(PR_SET_NAME, "jitledger");
    while (!agent.shutting_down) {
        (void)poll(NULL, 0, TICK_MS);
        flights_announce(TICK_MS * NS_PER_MS);
        journal_flush();
    }
    return unused;
}

void housekeeping_start(void)
{
    // The thread inherits this mask, so that the program's signals never land on it.
    sigset_t all, before;
    pthread_attr_t attributes;
    pthread_t thread;
    (void)sigfillset(&all);
    (void)pthread_attr_init(&attributes);
    (void)pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    (void)pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&thread, &attributes, keep_house, NULL);
    (void)pthread_sigmask(SIG_SETMASK, &before, NULL);
    (void)pthread_attr_destroy(&attributes);
    if (error)
        journal_notice(0, "The agent could not start its thread, so the last frees and collections "
                          "before a crash may be missing.");
}
