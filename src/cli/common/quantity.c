#include "cli/common/quantity.h"

#include "base/clock.h"

#include <inttypes.h>
#include <strings.h>

#define DIGITS "0123456789"
#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)
#define TIB (UINT64_C(1) << 40)

enum {
    SIZES = QUANTITY_FILE_SIZE | QUANTITY_CODE_SIZE,
    // In these kinds, a fraction of the smallest unit is refused rather than dropped.
    INDIVISIBLE = QUANTITY_COUNT | QUANTITY_CODE_SIZE
};

// The durations come first, from the largest down, for quantity_append_duration.
static const struct unit {
    const char *name;
    uint64_t size;
    unsigned kinds;
} units[] = {
    {"h", 3600 * NS_PER_SECOND, QUANTITY_DURATION},
    {"m", 60 * NS_PER_SECOND, QUANTITY_DURATION},
    {"min", 60 * NS_PER_SECOND, QUANTITY_DURATION},
    {"s", NS_PER_SECOND, QUANTITY_DURATION},
    {"ms", NS_PER_MS, QUANTITY_DURATION},
    {"us", 1000, QUANTITY_DURATION},
    {"µs", 1000, QUANTITY_DURATION},
    {"ns", 1, QUANTITY_DURATION},

    {"", 1, QUANTITY_NUMBER | QUANTITY_COUNT | SIZES},
    {"%", 10000, QUANTITY_PERCENT},
    {"B", 1, SIZES},
    {"KiB", KIB, SIZES},
    {"MiB", MIB, SIZES},
    {"GiB", GIB, SIZES},
    {"TiB", TIB, QUANTITY_FILE_SIZE},

    {"K", 1000, QUANTITY_COUNT | QUANTITY_CODE_SIZE},
    {"M", 1000000, QUANTITY_COUNT | QUANTITY_CODE_SIZE},
    {"G", 1000000000, QUANTITY_CODE_SIZE},
    {"KB", 1000, QUANTITY_CODE_SIZE},
    {"MB", 1000000, QUANTITY_CODE_SIZE},
    {"GB", 1000000000, QUANTITY_CODE_SIZE},

    {"K", KIB, QUANTITY_FILE_SIZE},
    {"M", MIB, QUANTITY_FILE_SIZE},
    {"G", GIB, QUANTITY_FILE_SIZE},
    {"T", TIB, QUANTITY_FILE_SIZE},
    {"KB", KIB, QUANTITY_FILE_SIZE},
    {"MB", MIB, QUANTITY_FILE_SIZE},
    {"GB", GIB, QUANTITY_FILE_SIZE},
    {"TB", TIB, QUANTITY_FILE_SIZE},
};

// Returns 0 if that kind of quantity has no such unit.
static uint64_t unit_size(const char *name, enum quantity_kind kind)
{
    name += strspn(name, " ");
    size_t length = strlen(name);
    while (length && name[length - 1] == ' ')
        length--;
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (units[i].kinds & kind && strlen(units[i].name) == length &&
            strncasecmp(name, units[i].name, length) == 0)
            return units[i].size;
    return 0;
}

bool quantity_parse(const char *text, enum quantity_kind kind, uint64_t *value)
{
    size_t whole_digits = strspn(text, DIGITS);
    if (kind == QUANTITY_NUMBER && text[whole_digits])
        return false;
    const char *fraction = text + whole_digits + (text[whole_digits] == '.');
    size_t fraction_digits = strspn(fraction, DIGITS);
    bool is_bare_zero = kind == QUANTITY_DURATION && strcmp(text, "0") == 0;
    uint64_t size = is_bare_zero ? 1 : unit_size(fraction + fraction_digits, kind);
    if (!size || whole_digits + fraction_digits == 0 ||
        (size == 1 && fraction_digits && kind & INDIVISIBLE))
        return false;

    uint64_t part = 0;
    for (size_t i = fraction_digits; i > 0; i--)
        part = (part + (uint64_t)(fraction[i - 1] - '0') * size) / 10;
    uint64_t whole = 0;
    for (size_t i = 0; i < whole_digits; i++)
        if (__builtin_mul_overflow(whole, 10, &whole) ||
            __builtin_add_overflow(whole, text[i] - '0', &whole))
            return false;
    return !__builtin_mul_overflow(whole, size, &whole) &&
           !__builtin_add_overflow(whole, part, value);
}

void quantity_append_duration(struct buffer *out, uint64_t ns)
{
    const struct unit *unit = units;
    while (ns % unit->size)
        unit++;
    buffer_printf(out, "%" PRIu64 "%s", ns / unit->size, unit->name);
}
