/* Looks at a cell that is to be homogenised, and warns of what would make its stiffness mislead. */
#ifndef STARCELL_COMMANDS_SURVEY_H
#define STARCELL_COMMANDS_SURVEY_H

#include "commands/job.h"

/* Gives notice of grey values under SIMP, and of opposite faces that differ. The design is loaded. Collective. */
int survey_design(const struct job *job);

#endif
