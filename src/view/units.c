#include "view/units.h"

#include "base/span.h"

#include <inttypes.h>
#include <stdio.h>

struct unit {
    const char *name;
    double size;
};

struct figure units_count(uint64_t count)
{
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    struct figure figure = {{0}};
    char *out = figure.text;
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return figure;
}

// Takes the smallest unit in which the rounded value has at most three digits.
static struct figure scale(uint64_t amount, const struct unit *units, size_t unit_count)
{
    size_t unit = 0;
    while (unit + 1 < unit_count && (double)amount / units[unit].size >= 999.5)
        unit++;
    double value = (double)amount / units[unit].size;
    struct figure figure;
    (void)snprintf(figure.text, sizeof figure.text, "%.*f %s", unit && value < 9.95, value,
                   units[unit].name);
    return figure;
}

struct figure units_bytes(uint64_t bytes)
{
    static const struct unit units[] = {
        {"B", 1}, {"KB", 1e3}, {"MB", 1e6}, {"GB", 1e9}, {"TB", 1e12},
    };
    return scale(bytes, units, COUNT_OF(units));
}

struct figure units_duration(uint64_t ns)
{
    static const struct unit units[] = {
        {"ns", 1}, {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"min", 60e9}, {"h", 3600e9},
    };
    return ns ? scale(ns, units, COUNT_OF(units)) : (struct figure){"0"};
}

const char *units_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
