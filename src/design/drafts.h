/* The attempts of a plan that drafts. They are made on the coarser grid, and only the best part is interpolated to the
 * finest and measured there. It takes steps there only if it falls short and memory allows. Collective. */
#ifndef STARCELL_DESIGN_DRAFTS_H
#define STARCELL_DESIGN_DRAFTS_H

#include "design/printable_attempts.h"

/* In place of make_attempts. */
int attempt_by_drafts(struct attempts *attempts);

#endif
