/* The part that homogenize or export was given. The job has one, and its runtime runs. Every call is collective. */
#ifndef STARCELL_COMMANDS_PART_INPUT_H
#define STARCELL_COMMANDS_PART_INPUT_H

#include "commands/job.h"
#include "design/part.h"
#include "geometry/measure.h"

int part_input_homogenize(struct job *job, struct evaluation *evaluation, struct geometry *geometry);
/* Makes the job's design the shares that the part fills of its voxels. */
int part_input_shares(struct job *job);
/* The part refers to the job's own level set or mesh. */
int part_input_load(struct job *job, struct part *part);

#endif
