/* The regions that constraints.solid and constraints.void fix. */
#ifndef STARCELL_COMMANDS_MASKS_H
#define STARCELL_COMMANDS_MASKS_H

#include "commands/job.h"

/* Refuses a mask that cannot be read or does not match the grid. Needs no runtime, and is not collective. */
int masks_open(struct job *job);
/* Makes the job's masks from those files, if there are any, and refuses those that contradict each other or another
 * constraint. Overwrites the job's design. Collective. */
int masks_load(struct job *job);

#endif
