// SQLite refers to these functions for SQL that jitledger never runs. Linking libm for them would
// slow the start of every command, so each loads it when it is first called.
#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <math.h>
#include <stddef.h>

static void *find_in_libm(const char *name)
{
    void *libm = dlopen(LIBM_SO, RTLD_NOW | RTLD_LOCAL);
    return libm ? dlsym(libm, name) : NULL;
}

#define FORWARD(name, parameters, arguments)                     \
    __attribute__((visibility("hidden"))) double name parameters \
    {                                                            \
        static __typeof__(name) *real;                           \
        if (!real)                                               \
            real = (__typeof__(real))find_in_libm(#name);        \
        return real ? real arguments : NAN;                      \
    }
#define FORWARD_UNARY(name) FORWARD(name, (double x), (x))

FORWARD_UNARY(acos)
FORWARD_UNARY(acosh)
FORWARD_UNARY(asin)
FORWARD_UNARY(asinh)
FORWARD_UNARY(atan)
FORWARD_UNARY(atanh)
FORWARD_UNARY(cos)
FORWARD_UNARY(cosh)
FORWARD_UNARY(exp)
FORWARD_UNARY(log)
FORWARD_UNARY(log10)
FORWARD_UNARY(log2)
FORWARD_UNARY(sin)
FORWARD_UNARY(sinh)
FORWARD_UNARY(sqrt)
FORWARD_UNARY(tan)
FORWARD_UNARY(tanh)
FORWARD_UNARY(trunc)
FORWARD(atan2, (double y, double x), (y, x))
FORWARD(fmod, (double x, double y), (x, y))
FORWARD(pow, (double x, double y), (x, y))
