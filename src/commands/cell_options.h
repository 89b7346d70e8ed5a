/* The options of homogenize and export that say how to read a stored design. Nothing here is collective. */
#ifndef STARCELL_COMMANDS_CELL_OPTIONS_H
#define STARCELL_COMMANDS_CELL_OPTIONS_H

#include "commands/job.h"

#define CELL_OPTIONS                                                                                                   \
    (OPTION_BIT(OPTION_THRESHOLD) | OPTION_BIT(OPTION_INVERT) | OPTION_BIT(OPTION_MIRROR) |                            \
     OPTION_BIT(OPTION_VOXEL_SIZE))

/* Settles a stored design under those options, and resolves the plan. If they change its values, the job gets a view.
 */
int settle_cell(struct job *job, const char *path);
/* The same for a caller's array, which must outlive the job. */
int settle_array_cell(struct job *job, const struct starcell_array *array);
/* Makes the job read its design through a view, with one value per voxel. */
int cell_view(struct job *job, enum view_values values);
/* --threshold, or else 0.5. Call it after settle_cell. */
double cell_threshold(const struct job *job);

#endif
