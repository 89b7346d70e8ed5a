/* Slurm's variables describe a parallel step even in processes that have no counterpart in its other tasks. */
#ifndef STARCELL_RUNTIME_MACHINE_SLURM_TASK_H
#define STARCELL_RUNTIME_MACHINE_SLURM_TASK_H

#include <stdbool.h>

/* Whether this process was started from the prompt of `srun --pty bash`, or by a batch script that has inherited a
 * step's variables from such a prompt. */
bool slurm_runs_one_copy(void);

#endif
