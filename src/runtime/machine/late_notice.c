#include "runtime/machine/late_notice.h"

#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static _Thread_local struct kept {
    struct kept *next;
    char text[ERROR_MESSAGE_SIZE];
} * waiting;

void late_notice(const char *format, ...)
{
    struct kept **end = &waiting;
    while (*end)
        end = &(*end)->next;
    *end = calloc(1, sizeof **end);
    if (!*end)
        return;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf((*end)->text, sizeof(*end)->text, format, arguments);
    va_end(arguments);
}

void late_notices_deliver(void)
{
    char message[ERROR_MESSAGE_SIZE];
    (void)snprintf(message, sizeof message, "%s", error_message());
    while (waiting) {
        struct kept *first = waiting;
        waiting = first->next;
        notice("%s", first->text);
        free(first);
    }
    error_set("%s", message);
}
