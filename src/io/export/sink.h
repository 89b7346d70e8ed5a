/* Buffered bytes on their way to an output file. The first failure is kept, and reported by sink_finish. */
#ifndef STARCELL_IO_EXPORT_SINK_H
#define STARCELL_IO_EXPORT_SINK_H

#include <stddef.h>

struct sink;

/* An earlier file at `path` stays until sink_finish succeeds. */
int sink_create(struct sink **sink, const char *path);
void sink_write(struct sink *sink, const void *bytes, size_t size);
void sink_print(struct sink *sink, const char *format, ...) __attribute__((format(printf, 2, 3)));
void sink_base64(struct sink *sink, const void *bytes, size_t size);
/* Replaces bytes that were written before. */
void sink_overwrite(struct sink *sink, size_t offset, const void *bytes, size_t size);
/* The first failure so far, for a writer that should not go on for long after it. */
int sink_status(const struct sink *sink);
/* Publishes the file unless a write failed, and destroys the sink. */
int sink_finish(struct sink *sink);
/* Destroys the sink without publishing. NULL is allowed. */
void sink_discard(struct sink *sink);

#endif
