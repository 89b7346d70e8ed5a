/* The folders that StarPU writes into. It aborts where it cannot, so they are made first. */
#ifndef STARCELL_RUNTIME_MACHINE_FOLDERS_H
#define STARCELL_RUNTIME_MACHINE_FOLDERS_H

/* Makes the folder, and refuses one in which an earlier run's files would be taken for this one's. */
int folders_prepare_trace(const char *folder, int rank_count);

/* Sets `substitute` to a private folder for the performance models if their usual one is unusable, and else to NULL.
 * The name lasts until the next call. */
int folders_prepare_models(const char **substitute);

#endif
