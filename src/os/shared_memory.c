#include "os/shared_memory.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

enum {
    PRIVATE_MODE = 0600
};

static void *map(int id, int flags)
{
    void *memory = shmat(id, NULL, flags);
    return (intptr_t)memory == -1 ? NULL : memory;
}

void *shared_memory_create(size_t size, int *id)
{
    *id = shmget(IPC_PRIVATE, size, PRIVATE_MODE);
    void *memory = *id < 0 ? NULL : map(*id, 0);
    if (!memory && *id >= 0)
        shared_memory_remove(*id);
    return memory;
}

void shared_memory_remove(int id)
{
    (void)shmctl(id, IPC_RMID, NULL);
}

static struct shared_memory description(int id, const struct shmid_ds *status)
{
    time_t last_use = status->shm_dtime > status->shm_ctime ? status->shm_dtime : status->shm_ctime;
    return (struct shared_memory){.id = id,
                                  .size = status->shm_segsz,
                                  .creator = status->shm_perm.cuid,
                                  .is_in_use = status->shm_nattch > 0,
                                  .last_use_seconds = (uint64_t)last_use};
}

bool shared_memory_describe(int id, struct shared_memory *found)
{
    struct shmid_ds status;
    if (shmctl(id, IPC_STAT, &status) != 0)
        return false;
    *found = description(id, &status);
    return true;
}

bool shared_memory_next(int *position, struct shared_memory *found)
{
    union {
        struct shminfo system;
        struct shmid_ds segment;
    } status;
    for (int last = shmctl(0, IPC_INFO, &status.segment); *position <= last;) {
        int id = shmctl((*position)++, SHM_STAT, &status.segment);
        if (id >= 0) {
            *found = description(id, &status.segment);
            return true;
        }
    }
    return false;
}

void *shared_memory_map_to_read(int id)
{
    return map(id, SHM_RDONLY);
}

void shared_memory_unmap(void *memory)
{
    (void)shmdt(memory);
}

void shared_memory_discard(void *pages, size_t size)
{
    (void)madvise(pages, size, MADV_REMOVE);
}

int shared_memory_enter(int namespace)
{
    int own = namespace < 0 ? -1 : open("/proc/thread-self/ns/ipc", O_RDONLY | O_CLOEXEC);
    if (own < 0 || setns(namespace, CLONE_NEWIPC) == 0)
        return own;
    (void)close(own);
    return -1;
}

void shared_memory_leave(int own_namespace)
{
    if (own_namespace < 0)
        return;
    (void)setns(own_namespace, CLONE_NEWIPC);
    (void)close(own_namespace);
}
