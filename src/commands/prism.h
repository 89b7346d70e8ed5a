/* A 2D cell as the section of a long prism, whose 3D tensors a material card needs. */
#ifndef STARCELL_COMMANDS_PRISM_H
#define STARCELL_COMMANDS_PRISM_H

#include "commands/job.h"

/* Solves the job's view, extruded along z, in place of the job's model and design. Collective. */
int homogenize_prism(struct job *job, struct evaluation *prism);

#endif
