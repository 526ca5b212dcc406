// Binds the thread and loader calls to the versions that every glibc has. Without this, an agent
// built on a recent system does not load on an old one. Code that the agent links includes it in
// place of <pthread.h>.
#pragma once

#include <pthread.h>
#include <signal.h>

#if defined(__GLIBC__)
#if defined(__x86_64__)
#define FIRST_GLIBC "GLIBC_2.2.5"
#define FIRST_GLIBC_WITH_CLOCKS "GLIBC_2.3.3"
#else
#define FIRST_GLIBC "GLIBC_2.17"
#define FIRST_GLIBC_WITH_CLOCKS FIRST_GLIBC
#endif
#define OLDEST_VERSION_OF(name) __asm__(".symver " #name "," #name "@" FIRST_GLIBC)
OLDEST_VERSION_OF(dladdr);
OLDEST_VERSION_OF(dlclose);
OLDEST_VERSION_OF(dlopen);
OLDEST_VERSION_OF(dlsym);
OLDEST_VERSION_OF(pthread_attr_getstack);
OLDEST_VERSION_OF(pthread_attr_setstacksize);
OLDEST_VERSION_OF(pthread_create);
OLDEST_VERSION_OF(pthread_getattr_np);
OLDEST_VERSION_OF(pthread_getspecific);
OLDEST_VERSION_OF(pthread_key_create);
OLDEST_VERSION_OF(pthread_mutex_trylock);
OLDEST_VERSION_OF(pthread_setspecific);
OLDEST_VERSION_OF(pthread_sigmask);
__asm__(".symver pthread_condattr_setclock,pthread_condattr_setclock@" FIRST_GLIBC_WITH_CLOCKS);
#endif
