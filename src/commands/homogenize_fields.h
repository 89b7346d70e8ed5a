/* The option --fields of homogenize. */
#ifndef STARCELL_COMMANDS_HOMOGENIZE_FIELDS_H
#define STARCELL_COMMANDS_HOMOGENIZE_FIELDS_H

#include "commands/job.h"
#include "physics/local_fields.h"

/* Refuses a path that cannot take them. Not collective. */
int check_fields_path(const struct job *job, const char *design);
/* Writes the density, and for each load its strain, stress and von Mises stress. Collective. */
int write_fields(const struct job *job, struct local_fields *fields);

#endif
