// A hardened build calls these checked functions, which only glibc has. The agent brings its own,
// so that one file serves musl too. `room` is the size of the destination, as the compiler knows
// it.
//
// glibc ends the process when the room is too small. These cut the result short instead.
#undef _FORTIFY_SOURCE
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>

// NOLINTBEGIN(bugprone-reserved-identifier)

// On arm64 the stack protector's secret is a variable of glibc's loader, a library that musl lacks.
// This one is as hard to guess as the agent's address.
const void *const __stack_chk_guard = &__stack_chk_guard;

// On arm64 the compiler's own library asks this which atomic instructions there are.
unsigned long __getauxval(unsigned long type)
{
    return getauxval(type);
}

static size_t at_most(size_t size, size_t room)
{
    return size < room ? size : room;
}

void *__memcpy_chk(void *to, const void *from, size_t size, size_t room)
{
    return memcpy(to, from, at_most(size, room));
}

void *__memmove_chk(void *to, const void *from, size_t size, size_t room)
{
    return memmove(to, from, at_most(size, room));
}

void *__memset_chk(void *to, int byte, size_t size, size_t room)
{
    return memset(to, byte, at_most(size, room));
}

int __vsnprintf_chk(char *to, size_t size, int level, size_t room, const char *format,
                    va_list arguments)
{
    (void)level;
    return vsnprintf(to, at_most(size, room), format, arguments);
}

int __snprintf_chk(char *to, size_t size, int level, size_t room, const char *format, ...)
{
    (void)level;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(to, at_most(size, room), format, arguments);
    va_end(arguments);
    return length;
}

// NOLINTEND(bugprone-reserved-identifier)
