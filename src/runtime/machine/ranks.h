/* The MPI ranks of a run. Without a launcher there is one, and MPI is never started. */
#ifndef STARCELL_RUNTIME_MACHINE_RANKS_H
#define STARCELL_RUNTIME_MACHINE_RANKS_H

#include <stdbool.h>
#include <stddef.h>

/* A communicator. One thread at a time may make collective calls on it. */
struct ranks;

/* Starts MPI under a launcher, or joins it if the caller has started it. A second call does nothing. */
int ranks_start(void);
/* Ends MPI if ranks_start began it. Collective. */
void ranks_stop(void);
/* For calls that have no context. Before ranks_start it has one rank. */
struct ranks *ranks_world(void);

int ranks_self(const struct ranks *ranks);
int ranks_count(const struct ranks *ranks);

/* Returns the status of the lowest rank that failed, and takes over its message. Collective. */
int ranks_agree(struct ranks *ranks, int status);
/* Whether any rank says yes. Collective. */
bool ranks_any(struct ranks *ranks, bool mine);
/* Gives every rank the bytes of rank 0, or of another. Collective. */
void ranks_broadcast(struct ranks *ranks, void *bytes, size_t size);
void ranks_broadcast_from(struct ranks *ranks, int from, void *bytes, size_t size);
/* Replaces each value by its sum over the ranks. For counters: the order of the sum is not fixed. Collective. */
void ranks_add(struct ranks *ranks, double *values, int count);
/* Copies `size` bytes from rank `from` to rank `to`. Both call it. */
void ranks_pass(struct ranks *ranks, void *bytes, size_t size, int from, int to);

#endif
