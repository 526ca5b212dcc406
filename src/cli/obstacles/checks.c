#include "cli/obstacles/checks.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool checks_add(struct checks *checks, const char *name, enum check_status status,
                const char *cause, ...)
{
    checks->count += checks->count < MOST_CHECKS;
    struct check *check = &checks->items[checks->count - 1];
    *check = (struct check){.name = name, .status = status};
    va_list arguments;
    va_start(arguments, cause);
    (void)vsnprintf(check->cause, sizeof check->cause, cause, arguments);
    va_end(arguments);
    return status != CHECK_PROBLEM;
}

bool checks_advise(struct checks *checks, const char *remedy, ...)
{
    struct check *check = &checks->items[checks->count - 1];
    va_list arguments;
    va_start(arguments, remedy);
    (void)vsnprintf(check->remedy, sizeof check->remedy, remedy, arguments);
    va_end(arguments);
    return check->status != CHECK_PROBLEM;
}

void checks_add_error(struct checks *checks, const char *name, const struct error *error)
{
    const char *text = error->message;
    size_t length = strcspn(text, "\n");
    checks_add(checks, name, CHECK_PROBLEM, "%.*s",
               (int)length - (length && text[length - 1] == '.'), text);
    checks_advise(checks, "%s", text + length + (text[length] != '\0'));
}

const struct check *checks_first_problem(const struct checks *checks)
{
    for (size_t i = 0; i < checks->count; i++)
        if (checks->items[i].status == CHECK_PROBLEM)
            return &checks->items[i];
    return NULL;
}
