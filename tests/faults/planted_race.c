// Makes readings of the clock race with each other, to show that ThreadSanitizer would tell.
#include <string.h>
#include <time.h>

int __real_clock_gettime(clockid_t clock, struct timespec *time);

static volatile unsigned planted_count;
static struct timespec planted_copy;

int __wrap_clock_gettime(clockid_t clock, struct timespec *time)
{
    int result = __real_clock_gettime(clock, time);
    static volatile size_t size = sizeof *time; // so that libc does the copying
    planted_count++;
    memcpy(&planted_copy, time, size);
    return result;
}
