/* The note on a sample that does not fill its scan. */
#ifndef STARCELL_COMMANDS_SURVEY_AIR_H
#define STARCELL_COMMANDS_SURVEY_AIR_H

#include "commands/job.h"

/* `lines` are those of the scan's census, as densities before they are inverted. Not collective. */
int survey_air(const struct job *job, const struct lines lines[3]);

#endif
