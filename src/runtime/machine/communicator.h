/* What ranks.h leaves to the files of the runtime. */
#ifndef STARCELL_RUNTIME_MACHINE_COMMUNICATOR_H
#define STARCELL_RUNTIME_MACHINE_COMMUNICATOR_H

#include "runtime/machine/ranks.h"

#include <mpi.h>
#include <pthread.h>

/* The world's ranks under the same numbers, whose collective calls never meet the world's. Both are collective. */
int ranks_duplicate_world(struct ranks **ranks);
void ranks_destroy(struct ranks *ranks);
/* This rank, as if there were no other. */
int ranks_create_alone(struct ranks **ranks);

/* StarPU-MPI's own, apart from those that the submitting threads use. Only with more than one rank. */
MPI_Comm ranks_task_communicator(void);

/* For a failure that the other ranks cannot be told of; returns `status`. This rank is then out of step with them, so
 * it neither joins a collective call nor waits for a task again, and its caller has to end the job. */
int ranks_abandon(struct ranks *ranks, int status);
bool ranks_abandoned(const struct ranks *ranks);

/* Collective. */
long ranks_minimum(struct ranks *ranks, long value);
long ranks_maximum(struct ranks *ranks, long value);
/* Takes each process's `mutex`. Threads that compete for it get it in the same order on all ranks. Collective. */
void ranks_lock(struct ranks *ranks, pthread_mutex_t *mutex);

/* Those of the ranks that share this machine. */
int node_self(const struct ranks *ranks);
int node_count(const struct ranks *ranks);
/* Fills `all` with `size` bytes from each rank of this machine, in order. Collective. */
void node_gather(struct ranks *ranks, const void *mine, size_t size, void *all);

#endif
