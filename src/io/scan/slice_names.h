/* Which files of a folder are the slices of a scan, and in which order. */
#ifndef STARCELL_IO_SCAN_SLICE_NAMES_H
#define STARCELL_IO_SCAN_SLICE_NAMES_H

#include "io/scan/reader.h"

#include <dirent.h>

struct slice_names {
    struct dirent **entries;
    int count;
};

typedef int64_t slice_counter(const struct reader *folder, int file);

/* A series is the pictures whose names differ only in their numbers. `wanted` may name one, be a pattern with *, or be
 * "all"; the reader then has it as its array. Release the names also after a failure. */
int slice_names_find(struct slice_names *names, struct reader *folder, const char *wanted, slice_counter *count);
void slice_names_release(struct slice_names *names);

#endif
