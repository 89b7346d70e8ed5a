/* How a command's options and source go with material.phases. Nothing here is collective. */
#ifndef STARCELL_COMMANDS_PHASE_INPUT_H
#define STARCELL_COMMANDS_PHASE_INPUT_H

#include "commands/job.h"

/* For the commands that work on one solid. */
int refuse_phases(const struct job *job);
/* Before the source is opened. Where --label or --threshold say what is solid, a job that only draws or copies it drops
 * the phases, and one that `solves` is refused. */
int choose_phases(struct job *job, bool solves);
/* Once the job has its grid: refuses a source that has no labels, or settings that would blend them. */
int check_phases(const struct job *job);
/* Refuses to make `output` of a composite whose voxels are all of empty phases. */
int check_some_solid(const struct job *job, const char *output);

/* In place. */
void codes_to_labels(const struct phases *phases, double *values, size_t count);

#endif
