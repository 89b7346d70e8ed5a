/* Settles a job's settings, grid and source of the design, and refuses what does not fit. Nothing here is collective,
 * starts the runtime or changes a file. */
#ifndef STARCELL_COMMANDS_INPUTS_H
#define STARCELL_COMMANDS_INPUTS_H

#include "commands/checks.h"
#include "commands/job.h"

/* For the design that initial_density describes. An array sets the grid if the settings give none. */
int settle_initial_design(struct job *job);
/* For a command that knows only the objective of the tensors, before it settles anything: drops the keys of the
 * strength analysis, and refuses a maximum of strength. */
int leave_out_strength(struct job *job);
/* For the job's open source: a result brings its recorded settings, and an array has one value per voxel. */
int settle_stored_design(struct job *job);
/* On rank 0, which writes them: refuses outputs that cannot be written, or are inputs of the job or each other. */
int check_job_outputs(const struct job *job, const struct named_path *outputs, int count);

#endif
