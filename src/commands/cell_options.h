/* The options of homogenize and export that say how to read a stored design. Nothing here is collective. */
#ifndef STARCELL_COMMANDS_CELL_OPTIONS_H
#define STARCELL_COMMANDS_CELL_OPTIONS_H

#include "commands/scan_options.h"

#define CELL_OPTIONS (SCAN_OPTIONS | OPTION_BIT(OPTION_MIRROR) | OPTION_BIT(OPTION_VOXEL_SIZE))

/* Settles the job's open source under those options, and resolves the plan. If they change its values, the job gets a
 * view. */
int settle_cell(struct job *job);
/* Makes the job read its design through a view, with one value per voxel. */
int cell_view(struct job *job, enum view_values values);

#endif
