// What a libstdc++ and a libgcc that were built for glibc need in order to run on musl.
// The stand-ins are hidden wherever they can be, so that the agent cannot come to lean on them.
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/random.h>
#include <time.h>

#define HIDDEN __attribute__((visibility("hidden")))

HIDDEN char __libc_single_threaded;
HIDDEN void *__dso_handle;

HIDDEN uint32_t arc4random(void)
{
    uint32_t number = 0;
    if (getrandom(&number, sizeof number, 0) != sizeof number)
        abort();
    return number;
}

HIDDEN size_t __strftime_l(char *out, size_t size, const char *format, const struct tm *time,
                           locale_t locale)
{
    return strftime_l(out, size, format, time, locale);
}

// Each thread has a stack of the destructors of its thread_local objects.
struct destructor {
    void (*function)(void *);
    void *object;
    struct destructor *earlier;
};

static pthread_key_t destructors;

static void run_destructors(void *latest)
{
    while (latest) {
        struct destructor destructor = *(struct destructor *)latest;
        free(latest);
        destructor.function(destructor.object);
        latest = destructor.earlier;
    }
}

__attribute__((constructor)) static void make_key(void)
{
    if (pthread_key_create(&destructors, run_destructors) != 0)
        abort();
}

HIDDEN int __cxa_thread_atexit_impl(void (*function)(void *), void *object, void *library)
{
    (void)library;
    struct destructor *destructor = malloc(sizeof *destructor);
    if (!destructor)
        return -1;
    *destructor = (struct destructor){function, object, pthread_getspecific(destructors)};
    return pthread_setspecific(destructors, destructor);
}

struct search {
    uintptr_t address;
    void *unwind_table;
};

static int search_object(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    int holds_address = 0;
    search->unwind_table = NULL;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_GNU_EH_FRAME)
            search->unwind_table = (void *)start;
        else if (segment->p_type == PT_LOAD && search->address - start < segment->p_memsz)
            holds_address = 1;
    }
    return holds_address;
}

// libgcc finds the unwind table of an address with this.
int _dl_find_object(void *address, struct dl_find_object *result)
{
    struct search search = {.address = (uintptr_t)address};
    if (!dl_iterate_phdr(search_object, &search))
        return -1;
    *result = (struct dl_find_object){.dlfo_eh_frame = search.unwind_table};
    return 0;
}

// libgcc exports these two only under an old symbol version, which musl's loader passes over.
unsigned __cpu_model[4];

int __cpu_indicator_init(void)
{
    return 0;
}
