#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char last_message[ERROR_MESSAGE_SIZE];
static notice_handler *current_handler;
static void *current_closure;

void error_set(const char *format, ...)
{
    char text[ERROR_MESSAGE_SIZE] = "";
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(last_message, text, sizeof text);
}

const char *error_message(void)
{
    return last_message;
}

void notice(const char *format, ...)
{
    if (!current_handler)
        return;
    char text[ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    current_handler(text, current_closure);
}

void notice_set_handler(notice_handler *handler, void *closure)
{
    current_handler = handler;
    current_closure = closure;
}
