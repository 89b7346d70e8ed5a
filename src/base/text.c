#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void text_add(struct text *text, const char *format, ...)
{
    char *piece = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&piece, format, arguments);
    va_end(arguments);
    if (length < 0) {
        text->failed = true;
        return;
    }
    char *grown = realloc(text->bytes, text->length + (size_t)length + 1);
    if (grown) {
        memcpy(grown + text->length, piece, (size_t)length + 1);
        text->bytes = grown;
        text->length += (size_t)length;
    } else {
        text->failed = true;
    }
    free(piece);
}

int text_finish(struct text *text, char **bytes)
{
    text_add(text, "%s", "");
    if (text->failed)
        free(text->bytes);
    *bytes = text->failed ? NULL : text->bytes;
    *text = (struct text){0};
    return *bytes ? STARCELL_OK : fail_memory();
}

void text_to_error(struct text *text)
{
    char *message = NULL;
    if (text_finish(text, &message) == STARCELL_OK)
        error_set("%s", message);
    free(message);
}

int text_to_notice(struct text *text)
{
    char *line = NULL;
    TRY(text_finish(text, &line));
    notice("%s", line);
    free(line);
    return STARCELL_OK;
}
