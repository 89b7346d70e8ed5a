/* The option --fields of homogenize. */
#ifndef STARCELL_COMMANDS_HOMOGENIZE_FIELDS_H
#define STARCELL_COMMANDS_HOMOGENIZE_FIELDS_H

#include "commands/job.h"
#include "design/strength.h"

/* Refuses a path that cannot take them. Not collective. */
int check_fields_path(const struct job *job, const char *design);
/* Writes the density or the labels, and the response to each load, of the model's last evaluation. `strength` has
 * the results for the plan's stresses. Collective. */
int write_fields(const struct job *job, const struct evaluation *evaluation, const struct strength *strength);

#endif
