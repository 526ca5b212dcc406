// Stands between the agent and each function of libc that can fail. cmake/faults.cmake finds the
// names here, and gives them to the linker's --wrap.
#include "injector.h"

#include <errno.h>
#include <stdint.h>
#include <sys/syscall.h>

// On x86-64 all of these take at most six integers or pointers, and return one, in registers.
#define PARAMETERS intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f
#define ARGUMENTS a, b, c, d, e, f

#define WRAP_IF(name, condition, result, error)                                                   \
    intptr_t __real_##name(intptr_t, ...);                                                        \
    intptr_t __wrap_##name(PARAMETERS)                                                            \
    {                                                                                             \
        return (condition) && injector_fails(#name, error) ? (result) : __real_##name(ARGUMENTS); \
    }
#define WRAP(name, result, error) WRAP_IF(name, true, result, error)

// For the calls that os/glibc.h binds to a version, which is then a part of their names.
#define WRAP_OLD(name, result, error) \
    WRAP(name, result, error)         \
    __asm__(".symver __wrap_" #name ",__wrap_" #name "@GLIBC_2.2.5");

// Linux releases the descriptor even when it reports an error.
#define WRAP_RELEASE(name)                               \
    intptr_t __real_##name(intptr_t);                    \
    intptr_t __wrap_##name(intptr_t a)                   \
    {                                                    \
        intptr_t result = __real_##name(a);              \
        return injector_fails(#name, EIO) ? -1 : result; \
    }

// The agent wraps the allocator itself, to notice failures, so these take libc's place beneath
// that.
#define ALLOCATOR(name)                                                           \
    intptr_t __libc_##name(PARAMETERS);                                           \
    intptr_t failing_##name(PARAMETERS) __asm__(#name);                           \
    intptr_t failing_##name(PARAMETERS)                                           \
    {                                                                             \
        return injector_fails("allocate", ENOMEM) ? 0 : __libc_##name(ARGUMENTS); \
    }

ALLOCATOR(malloc)
ALLOCATOR(calloc)
ALLOCATOR(realloc)

WRAP(accept4, -1, EMFILE)
WRAP(access, -1, EIO)
WRAP(bind, -1, ENOSPC)
WRAP(connect, -1, ECONNREFUSED)
WRAP(faccessat, -1, EIO)
WRAP(fcntl, -1, ENOLCK)
WRAP(fdopendir, 0, ENOMEM)
WRAP(flock, -1, ENOLCK)
WRAP(ftruncate, -1, EIO)
WRAP(getrlimit, -1, EPERM)
WRAP(getsockopt, -1, ENOBUFS)
WRAP(listen, -1, EADDRINUSE)
WRAP(lseek, -1, EIO)
WRAP(madvise, -1, EINVAL)
WRAP(mkdir, -1, ENOSPC)
WRAP(mkdtemp, 0, ENOSPC)
WRAP(mmap, -1, ENOMEM)
WRAP(nanosleep, -1, EINTR)
WRAP(open, -1, EMFILE)
WRAP(openat, -1, EMFILE)
WRAP(prctl, -1, EPERM)
WRAP(pread, -1, ENOMEM)
WRAP(pwrite, -1, ENOSPC)
WRAP(read, -1, EIO)
WRAP(readdir, 0, EIO)
WRAP(recv, -1, ENOMEM)
WRAP(renameat, -1, ENOSPC)
WRAP(rmdir, -1, EIO)
WRAP(sched_getaffinity, -1, EINVAL)
WRAP(sched_getcpu, -1, ENOSYS)
WRAP(send, -1, ENOBUFS)
WRAP(sendmsg, -1, ENOBUFS)
WRAP(sendto, -1, ENOBUFS)
WRAP(shmat, -1, ENOMEM)
WRAP(shmctl, -1, EPERM)
WRAP(shmget, -1, ENOSPC)
WRAP(socket, -1, EMFILE)
WRAP(socketpair, -1, EMFILE)
WRAP(unlink, -1, EIO)
WRAP(unlinkat, -1, EIO)

// Without descriptors it only sleeps.
WRAP_IF(poll, b != 0, -1, ENOMEM)
WRAP_IF(syscall, a != SYS_gettid, -1, ENOMEM)

WRAP_RELEASE(close)
WRAP_RELEASE(closedir)

WRAP_OLD(dlopen, 0, ENOMEM)
WRAP_OLD(pthread_create, EAGAIN, EAGAIN)
WRAP_OLD(pthread_getattr_np, ENOMEM, ENOMEM)
WRAP_OLD(pthread_key_create, EAGAIN, EAGAIN)
WRAP_OLD(pthread_setspecific, ENOMEM, ENOMEM)
