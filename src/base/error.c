#include "base/error.h"

#include "base/c_locale.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char last_message[ERROR_MESSAGE_SIZE];

static struct listener {
    notice_handler *handler;
    void *closure;
} current_listener;
static pthread_mutex_t listener_lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local struct listener diversion;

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
    pthread_mutex_lock(&listener_lock);
    const struct listener listener = diversion.handler ? diversion : current_listener;
    pthread_mutex_unlock(&listener_lock);
    if (!listener.handler)
        return;
    char text[ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    USE_CALLERS_LOCALE();
    listener.handler(text, listener.closure);
}

void notice_set_handler(notice_handler *handler, void *closure)
{
    pthread_mutex_lock(&listener_lock);
    current_listener = (struct listener){handler, closure};
    pthread_mutex_unlock(&listener_lock);
}

void notice_divert(notice_handler *handler, void *closure)
{
    diversion = (struct listener){handler, closure};
}
