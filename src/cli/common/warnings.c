#include "cli/common/warnings.h"

#include "cli/common/message.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void warnings_add(struct warnings *warnings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (warnings->count < MOST_WARNINGS &&
        vasprintf(&warnings->items[warnings->count], format, arguments) >= 0)
        warnings->count++;
    va_end(arguments);
}

void warnings_print(const struct warnings *warnings)
{
    for (size_t i = 0; i < warnings->count; i++)
        cli_warn("%s", warnings->items[i]);
}

void warnings_free(struct warnings *warnings)
{
    while (warnings->count)
        free(warnings->items[--warnings->count]);
}
