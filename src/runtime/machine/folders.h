/* The folders that StarPU writes into. It aborts where it cannot, so they are made first. */
#ifndef STARCELL_RUNTIME_MACHINE_FOLDERS_H
#define STARCELL_RUNTIME_MACHINE_FOLDERS_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

struct path {
    char text[PATH_MAX];
};

/* FOLDER/NAME. Empty if the folder's name is or the whole would be too long, so that every use fails. */
struct path folders_path(const char *folder, const char *name);
/* Fails if the file exists. Leaves the cause of a failure in errno. */
bool folders_write_new_file(const char *path, const char *text, size_t size);

/* With its parents. Leaves the cause of a failure in errno. */
bool folders_make_writable(const char *folder);

/* Makes the folder, and refuses one in which an earlier run's files would be taken for this one's. */
int folders_prepare_trace(const char *folder, int rank_count);

#endif
