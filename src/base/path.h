/* Questions about file names. None of them changes a file. */
#ifndef STARCELL_BASE_PATH_H
#define STARCELL_BASE_PATH_H

#include <limits.h>
#include <stdbool.h>

/* `extension` includes its dot, and matches in any letter case. */
bool path_has_extension(const char *path, const char *extension);
/* The part after the last slash. */
const char *path_base_name(const char *path);
/* `name` in the folder that holds `path`. False, with errno set, if that had to be cut short. */
bool path_beside(const char *path, const char *name, char joined[PATH_MAX]);
/* The absolute name without links; the file need not exist. False, with errno set, if its folder does not. */
bool path_resolve(const char *path, char resolved[PATH_MAX]);
/* Whether two names lead to one file, which need not exist yet. */
bool path_same_file(const char *a, const char *b);
/* Fails with STARCELL_ERR_ARGUMENT, naming the cause, if `path` cannot be written. So do npy_create, sink_create
 * and result_create; a failure after those is STARCELL_ERR_IO. */
int path_check_writable(const char *path);
/* The bytes that are free on the disk on which `path` would lie; INFINITY if the file system does not tell. */
double path_free_bytes(const char *path);

#endif
