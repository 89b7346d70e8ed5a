/* Looks at the design that a command has opened, and warns of what would make its result mislead. */
#ifndef STARCELL_COMMANDS_SURVEY_H
#define STARCELL_COMMANDS_SURVEY_H

#include "commands/job.h"

/* What becomes of grey values. */
enum greys { GREYS_ARE_SOLVED, GREYS_ARE_COPIED, GREYS_ARE_CUT, GREYS_ARE_A_START };

/* Gives notice of grey or uniform values, a guessed spacing, air around a sample, and opposite faces that differ. The
 * plan is resolved. Not collective. */
int survey_design(const struct job *job, enum greys greys);

#endif
