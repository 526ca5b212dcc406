// Makes every reading of the clock race with every other, to show that ThreadSanitizer would tell.
#include <time.h>

int __real_clock_gettime(clockid_t clock, struct timespec *time);

static volatile unsigned planted_race;

int __wrap_clock_gettime(clockid_t clock, struct timespec *time)
{
    planted_race++;
    return __real_clock_gettime(clock, time);
}
