#include "cli/launch/trouble.h"

#include "base/clock.h"
#include "clr/versions.h"
#include "os/supervisor.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MOST_MESSAGES_KEPT = 4096,
    MOST_MESSAGES_PER_DRAIN = 4096, // so that a flood cannot hold up the program's signals
    LARGEST_ERRNO = 4095,
    COUNT_BITS = 48, // so that no sum of counts overflows
};

// The sums over the processes that report the same kind of trouble and the same error.
struct losses {
    size_t processes;
    uint64_t compilations;
    uint64_t other_records;
};

void trouble_listen(struct trouble *trouble)
{
    *trouble = (struct trouble){0};
    // The pid alone is not unique: containers with the same pids can share a network namespace, and
    // with it the names of sockets.
    (void)snprintf(trouble->name, sizeof trouble->name, "jitledger-%d-%" PRIx64, getpid(),
                   clock_ns(CLOCK_REALTIME));
    trouble->socket = supervisor_listen_abstract(trouble->name, SOCK_DGRAM);
}

void trouble_close(struct trouble *trouble)
{
    if (trouble->socket >= 0)
        (void)close(trouble->socket);
    trouble->socket = -1;
    buffer_free(&trouble->messages);
}

static size_t message_count(const struct trouble *trouble)
{
    return trouble->messages.size / sizeof(struct trouble_message);
}

static struct trouble_message *message_at(const struct trouble *trouble, size_t index)
{
    return (struct trouble_message *)trouble->messages.data + index;
}

static bool is_well_formed(const struct trouble_message *message)
{
    if (message->pid == 0 || message->pid > INT32_MAX ||
        (message->lost_compilations | message->lost_other_records) >> COUNT_BITS)
        return false;
    if (message->kind == TROUBLE_WRITING)
        return message->error <= LARGEST_ERRNO;
    return message->kind == TROUBLE_RUNTIME_TOO_OLD || message->kind == TROUBLE_RUNTIME_REFUSED;
}

static void keep(struct trouble *trouble, const struct trouble_message *message)
{
    for (size_t i = 0; i < message_count(trouble); i++) {
        struct trouble_message *known = message_at(trouble, i);
        if (known->pid != message->pid || known->kind != message->kind)
            continue;
        // An agent's threads may send out of order. The counts only grow, so the larger is later.
        if (message->lost_compilations + message->lost_other_records >=
            known->lost_compilations + known->lost_other_records)
            *known = *message;
        return;
    }
    if (message_count(trouble) < MOST_MESSAGES_KEPT)
        buffer_append(&trouble->messages, message, sizeof *message);
}

void trouble_drain(struct trouble *trouble)
{
    for (int i = 0; trouble->socket >= 0 && i < MOST_MESSAGES_PER_DRAIN; i++) {
        struct trouble_message message;
        ssize_t size = recv(trouble->socket, &message, sizeof message, MSG_TRUNC);
        if (size < 0)
            return;
        if (size == sizeof message && is_well_formed(&message))
            keep(trouble, &message);
    }
}

const struct trouble_message *trouble_find(const struct trouble *trouble, enum trouble_kind kind)
{
    for (size_t i = 0; i < message_count(trouble); i++)
        if (message_at(trouble, i)->kind == kind)
            return message_at(trouble, i);
    return NULL;
}

uint64_t trouble_lost_compilations(const struct trouble *trouble)
{
    uint64_t lost = 0;
    for (size_t i = 0; i < message_count(trouble); i++)
        if (message_at(trouble, i)->kind == TROUBLE_WRITING)
            lost += message_at(trouble, i)->lost_compilations;
    return lost;
}

static const char *writing_remedy(int cause)
{
    switch (cause) {
    case ENOSPC:
    case EDQUOT:
        return "The disk is full: make room, or record to another with -o DIR.";
    case ENOENT:
    case ENOTDIR:
    case ESTALE:
        return "The folder was deleted, or the process cannot see it: record to one that stays.";
    case EACCES:
    case EPERM:
    case EROFS:
        return "It had no permission: record to a folder that the program's user can write to.";
    case EFBIG:
        return "It reached its file size limit: raise that with 'ulimit -f'.";
    case EMFILE:
    case ENFILE:
        return "It ran out of file descriptors: raise the limit with 'ulimit -n'.";
    case ENOBUFS:
        return "The disk was blocked or too slow: record to another with -o DIR.";
    case ENOMEM:
        return "It ran out of memory: give it more.";
    default:
        return "Record to another folder with -o DIR.";
    }
}

static void describe_cause(const struct trouble_message *first, struct losses losses,
                           struct warnings *warnings)
{
    char who[80];
    int length = snprintf(who, sizeof who, "process %" PRIu64, first->pid);
    if (losses.processes > 1)
        (void)snprintf(who + length, sizeof who - (size_t)length, " (and %zu more)",
                       losses.processes - 1);
    char version[24] = "an older one";
    if (first->error)
        (void)snprintf(version, sizeof version, ".NET %" PRIu32, first->error);

    if (first->kind == TROUBLE_WRITING)
        warnings_add(warnings,
                     "%s could not write to the recording (%s), and lost at least %" PRIu64
                     " compilations and %" PRIu64 " other records. %s",
                     who, strerror((int)first->error), losses.compilations, losses.other_records,
                     writing_remedy((int)first->error));
    else if (first->kind == TROUBLE_RUNTIME_TOO_OLD)
        warnings_add(warnings,
                     "the runtime of %s is too old to be recorded: jitledger needs .NET %u or "
                     "later, and that is %s. Retarget the program, or install a newer runtime "
                     "and set DOTNET_ROLL_FORWARD=LatestMajor.",
                     who, runtime_version_oldest()->major, version);
    else
        warnings_add(warnings,
                     "the runtime of %s refused to report its compilations (status 0x%08" PRIX32
                     "). If another profiler is loaded, try without it.",
                     who, first->error);
}

void trouble_describe(const struct trouble *trouble, struct warnings *warnings)
{
    for (size_t i = 0; i < message_count(trouble); i++) {
        const struct trouble_message *first = message_at(trouble, i);
        struct losses losses = {0};
        for (size_t j = 0; j < message_count(trouble); j++) {
            const struct trouble_message *other = message_at(trouble, j);
            if (other->kind != first->kind || other->error != first->error)
                continue;
            if (j < i)
                break; // already described
            losses.processes++;
            losses.compilations += other->lost_compilations;
            losses.other_records += other->lost_other_records;
        }
        if (losses.processes)
            describe_cause(first, losses, warnings);
    }
}
