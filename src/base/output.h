/* An output file that is written beside its final name, as NAME.starcell-part, and takes that name in one step.
 * A lock on it keeps other runs, of this process too, from the same name until output_close or the process's end. */
#ifndef STARCELL_BASE_OUTPUT_H
#define STARCELL_BASE_OUTPUT_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct output {
    char name[PATH_MAX]; /* as the user wrote it */
    char final[PATH_MAX], part[PATH_MAX];
    int descriptor;
    int superseded; /* between output_renew and output_publish, the published file; otherwise -1 */
    bool published;
};

/* Call output_close whatever this returns. */
int output_open(struct output *output, const char *path);
/* The same for a file that is soon written. Waits for another such writer instead of failing. */
int output_open_in_turn(struct output *output, const char *path);
int output_write(struct output *output, const void *bytes, size_t size);
int output_write_at(struct output *output, uint64_t offset, const void *bytes, size_t size);
/* Waits until the content is on the disk. */
int output_sync(struct output *output);
/* Gives the file its final name. It stays open. */
int output_publish(struct output *output);
/* Goes on with a new, empty file. The published one stays until this is published. */
int output_renew(struct output *output);
/* Copies bytes from that published file to the new one. */
int output_carry_over(struct output *output, uint64_t from, uint64_t to, uint64_t size);
/* Removes the file unless it was published. */
void output_close(struct output *output);

/* Opens in turn, writes, publishes and closes. */
int output_write_text(const char *path, const char *text);

/* Refuses planes [first, first + count) unless they continue `written` of `total` planes. */
int output_check_planes(const struct output *output, int written, int total, int first, int count);
/* Refuses to end an array of which planes are missing. */
int output_check_complete(const struct output *output, int written, int total);

#endif
