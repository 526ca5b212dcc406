#include "cli/common/message.h"

#include "base/text.h"

#include <stdio.h>

__attribute__((format(printf, 1, 0))) static void print_message(const char *format,
                                                                va_list arguments)
{
    char storage[2][1024];
    struct buffer message = buffer_in(storage[0], sizeof storage[0]);
    struct buffer safe = buffer_in(storage[1], sizeof storage[1]);
    buffer_vprintf(&message, format, arguments);
    text_append_safe_lines(&safe, buffer_span(&message));
    (void)fprintf(stderr, "jitledger: %s\n",
                  message.failed || safe.failed ? "out of memory." : buffer_text(&safe));
    buffer_free(&message);
    buffer_free(&safe);
}

int cli_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_message(format, arguments);
    va_end(arguments);
    return EXIT_TROUBLE;
}

void cli_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_message(format, arguments);
    va_end(arguments);
}

bool cli_refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_message(format, arguments);
    va_end(arguments);
    return false;
}
