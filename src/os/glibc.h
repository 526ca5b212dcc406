// Binds the thread and loader calls to the versions that every glibc has. Without this, an agent
// built on a recent system does not load on an old one. Code that the agent links includes it in
// place of <pthread.h>.
#pragma once

#include <pthread.h>
#include <signal.h>

#if defined(__x86_64__) && defined(__GLIBC__)
#define OLDEST_VERSION_OF(name) __asm__(".symver " #name "," #name "@GLIBC_2.2.5")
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
__asm__(".symver pthread_condattr_setclock,pthread_condattr_setclock@GLIBC_2.3.3");
#endif
