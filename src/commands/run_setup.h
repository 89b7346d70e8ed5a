/* What comes before a design run, in this order. Every call is collective. */
#ifndef STARCELL_COMMANDS_RUN_SETUP_H
#define STARCELL_COMMANDS_RUN_SETUP_H

#include "commands/job.h"
#include "design/design.h"

/* Settles the start and the settings, checks the output, and resolves the plan. */
int run_setup_plan(struct job *job);
/* Starts the runtime, refuses a run that would not fit in memory, and loads the masks. */
int run_setup_start(struct job *job, struct design_request *request);
/* Writes the start into the job's design, and gives a printable run its level set. */
int run_setup_load(struct job *job, struct design_request *request);

#endif
