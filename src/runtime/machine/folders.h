/* The folders that StarPU writes into. It aborts where it cannot, so they are made first. */
#ifndef STARCELL_RUNTIME_MACHINE_FOLDERS_H
#define STARCELL_RUNTIME_MACHINE_FOLDERS_H

#include <stdbool.h>

/* With its parents. Leaves the cause of a failure in errno. */
bool folders_make_writable(const char *folder);

/* Makes the folder, and refuses one in which an earlier run's files would be taken for this one's. */
int folders_prepare_trace(const char *folder, int rank_count);

#endif
