/* The MPI ranks of a run. Without a launcher there is one, and MPI is never started. */
#ifndef STARCELL_RUNTIME_MACHINE_RANKS_H
#define STARCELL_RUNTIME_MACHINE_RANKS_H

#include <stdbool.h>
#include <stddef.h>

/* Starts MPI under a launcher, or joins it if the caller has started it. A second call does nothing. */
int ranks_start(void);
/* Ends MPI if ranks_start began it. Collective. */
void ranks_stop(void);

int ranks_self(void);
int ranks_count(void);

/* Returns the status of the lowest rank that failed, and takes over its message. Collective. */
int ranks_agree(int status);
/* For a failure that the other ranks cannot be told of; returns `status`. This rank is then out of step with them, so
 * it neither joins a collective call nor waits for a task again, and its caller has to end the job. */
int ranks_abandon(int status);
bool ranks_abandoned(void);
/* Gives every rank the bytes of rank 0. Collective. */
void ranks_broadcast(void *bytes, size_t size);
/* Replaces each value by its sum over the ranks. For counters: the order of the sum is not fixed. Collective. */
void ranks_add(double *values, int count);
/* Copies `size` bytes from rank `from` to rank `to`. Both call it. */
void ranks_pass(void *bytes, size_t size, int from, int to);

#endif
