/* Text that grows. Start from {0}; running out of memory is reported once, by text_finish. */
#ifndef STARCELL_BASE_TEXT_H
#define STARCELL_BASE_TEXT_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>

struct text {
    char *bytes;
    size_t length;
    bool failed;
};

static const char BASE64_DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

#define fail_memory() fail(STARCELL_ERR_RUNTIME, "out of memory")

void text_add(struct text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Hands the bytes to the caller, who frees them. */
int text_finish(struct text *text, char **bytes);
/* Makes the text this thread's error message, and frees it. */
void text_to_error(struct text *text);
/* Gives the text as a notice, and frees it. */
int text_to_notice(struct text *text);

#endif
