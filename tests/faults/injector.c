#include "injector.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    DEEPEST_CHAIN = 48,
    MOST_CHAINS = 1 << 16
};

struct chain {
    uintptr_t offsets[DEEPEST_CHAIN];
    size_t count;
};

extern const char __ehdr_start[], __etext[];
int __real_open(const char *path, int flags, ...);

static int log_file = -1;
static char site_name[32];
static struct chain site;
static bool lasts;
static atomic_bool has_failed;

__attribute__((constructor)) static void read_settings(void)
{
    const char *path = getenv("FAULT_LOG");
    char *text = getenv("FAULT_SITE");
    lasts = getenv("FAULT_LASTS") != NULL;
    if (path)
        log_file = __real_open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (!text)
        return;
    (void)snprintf(site_name, sizeof site_name, "%.*s", (int)strcspn(text, " "), text);
    for (text += strlen(site_name); *text == ' ' && site.count < DEEPEST_CHAIN;)
        site.offsets[site.count++] = strtoul(text, &text, 16);
}

// All of the agent keeps frame pointers, so the chain is sound for as long as it stays inside.
static void read_chain(void *const *frame, struct chain *chain)
{
    for (chain->count = 0; chain->count < DEEPEST_CHAIN; frame = frame[0]) {
        uintptr_t offset = (uintptr_t)frame[1] - (uintptr_t)__ehdr_start;
        if (offset >= (uintptr_t)__etext - (uintptr_t)__ehdr_start)
            return;
        chain->offsets[chain->count++] = offset;
    }
}

static bool is_new(const struct chain *chain)
{
    static _Atomic uint64_t seen[MOST_CHAINS];
    uint64_t hash = 0;
    for (size_t i = 0; i < chain->count; i++)
        hash = (hash ^ hash >> 29 ^ chain->offsets[i]) * 0x9E3779B97F4A7C15U;
    return atomic_exchange(&seen[(hash >> 32) % MOST_CHAINS], hash) != hash;
}

static void log_call(const char *name, const struct chain *chain)
{
    char line[sizeof site_name + DEEPEST_CHAIN * 10];
    int size = snprintf(line, sizeof line, "%s", name);
    for (size_t i = 0; i < chain->count; i++)
        size += snprintf(line + size, sizeof line - size, " %x", (unsigned)chain->offsets[i]);
    line[size++] = '\n';
    if (log_file >= 0 && write(log_file, line, size) != size)
        abort();
}

static bool is_at_site(const struct chain *chain)
{
    size_t matched = 0;
    for (size_t i = 0; i < chain->count && matched < site.count; i++)
        matched += chain->offsets[i] == site.offsets[matched];
    return matched == site.count;
}

bool injector_fails(const char *name, int error)
{
    struct chain chain;
    read_chain(__builtin_frame_address(0), &chain);
    if (!site_name[0] && is_new(&chain))
        log_call(name, &chain);
    if (strcmp(name, site_name) != 0)
        return false;
    bool is_first = is_at_site(&chain) && !atomic_exchange(&has_failed, true);
    if (is_first)
        log_call(name, &chain);
    if (!is_first && !(lasts && has_failed))
        return false;
    errno = error;
    return true;
}
