/* Errors and notices. The library neither prints nor exits: it stores a message and returns a code. */
#ifndef STARCELL_BASE_ERROR_H
#define STARCELL_BASE_ERROR_H

#include "starcell.h"

enum { ERROR_MESSAGE_SIZE = 2048 };

/* Stores this thread's error message. Arguments may point into the current one. */
void error_set(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *error_message(void);

/* Stores a message and yields `code`. A macro, so that static analysis sees the value. */
#define fail(code, ...) (error_set(__VA_ARGS__), (code))

#define TRY(call)                                                                                                      \
    do {                                                                                                               \
        const int try_status_ = (call);                                                                                \
        if (try_status_ != STARCELL_OK)                                                                                \
            return try_status_;                                                                                        \
    } while (0)

/* Hands one line, without its newline, to the caller's handler, on this thread. Without one it is dropped. */
void notice(const char *format, ...) __attribute__((format(printf, 1, 2)));

typedef void notice_handler(const char *text, void *closure);
void notice_set_handler(notice_handler *handler, void *closure);
/* Sends this thread's notices to a handler of the library's own, until it is called with NULL. */
void notice_divert(notice_handler *handler, void *closure);

#endif
