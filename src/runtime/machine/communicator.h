/* The communicators behind ranks.h, for the files of the runtime that call MPI. */
#ifndef STARCELL_RUNTIME_MACHINE_COMMUNICATOR_H
#define STARCELL_RUNTIME_MACHINE_COMMUNICATOR_H

#include "runtime/machine/ranks.h"

#include <mpi.h>

/* StarPU-MPI's own, apart from the one that the submitting thread uses. Only with more than one rank. */
MPI_Comm ranks_task_communicator(void);

/* The ranks that share this machine. */
int node_self(void);
int node_count(void);
/* Fills `all` with `size` bytes from each rank of this machine, in order. Collective. */
void node_gather(const void *mine, size_t size, void *all);

/* Collective. */
int ranks_minimum(int value);

#endif
