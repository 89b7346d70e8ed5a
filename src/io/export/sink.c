#include "io/export/sink.h"

#include "base/output.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct sink {
    struct output output;
    int status;
    size_t used;
    char buffer[1 << 18];
};

int sink_create(struct sink **sink, const char *path)
{
    *sink = NULL;
    struct sink *created = calloc(1, sizeof *created);
    if (!created)
        return fail_memory();
    const int status = output_open(&created->output, path);
    if (status == STARCELL_OK)
        *sink = created;
    else
        sink_discard(created);
    return status;
}

static void pass_on(struct sink *sink, const void *bytes, size_t size)
{
    if (sink->status == STARCELL_OK)
        sink->status = output_write(&sink->output, bytes, size);
}

void sink_write(struct sink *sink, const void *bytes, size_t size)
{
    if (size > sizeof sink->buffer - sink->used) {
        pass_on(sink, sink->buffer, sink->used);
        pass_on(sink, bytes, size);
        sink->used = 0;
    } else {
        memcpy(sink->buffer + sink->used, bytes, size);
        sink->used += size;
    }
}

void sink_print(struct sink *sink, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        sink->status = fail_memory();
        return;
    }
    sink_write(sink, text, (size_t)length);
    free(text);
}

void sink_base64(struct sink *sink, const void *bytes, size_t size)
{
    const unsigned char *from = bytes;
    for (size_t done = 0; done < size; done += 3) {
        unsigned group = 0;
        for (size_t b = done; b < done + 3; b++)
            group = group << 8 | (b < size ? from[b] : 0);
        char letters[4];
        for (size_t d = 0; d < 4; d++)
            letters[d] = (char)(d <= size - done ? BASE64_DIGITS[group >> (18 - 6 * d) & 63] : '=');
        sink_write(sink, letters, sizeof letters);
    }
}

void sink_overwrite(struct sink *sink, size_t offset, const void *bytes, size_t size)
{
    pass_on(sink, sink->buffer, sink->used);
    sink->used = 0;
    if (sink->status == STARCELL_OK)
        sink->status = output_write_at(&sink->output, offset, bytes, size);
}

int sink_status(const struct sink *sink)
{
    return sink->status;
}

int sink_finish(struct sink *sink)
{
    pass_on(sink, sink->buffer, sink->used);
    const int status = sink->status == STARCELL_OK ? output_publish(&sink->output) : sink->status;
    sink_discard(sink);
    return status;
}

void sink_discard(struct sink *sink)
{
    if (sink)
        output_close(&sink->output);
    free(sink);
}
