/* The options of homogenize and export that say how to read a stored design. Nothing here is collective. */
#ifndef STARCELL_COMMANDS_CELL_OPTIONS_H
#define STARCELL_COMMANDS_CELL_OPTIONS_H

#include "commands/job.h"

#define CELL_OPTIONS                                                                                                   \
    (OPTION_BIT(OPTION_THRESHOLD) | OPTION_BIT(OPTION_INVERT) | OPTION_BIT(OPTION_MIRROR) |                            \
     OPTION_BIT(OPTION_VOXEL_SIZE))

/* Plans a stored design under those options. If they change its values, the job gets a view. */
int plan_cell(struct job *job, const char *path);
/* Makes the job read its design through a view, as an element design. */
int cell_view(struct job *job, enum view_values values);
/* The same for the 0/1 cell, whose void is emptier than that of a grey design. */
int cell_make_solid(struct job *job);
/* --threshold, or else 0.5. Call it after plan_cell. */
double cell_threshold(const struct job *job);

#endif
