/* From a filtered design to the 0/1 cell that the surface stage starts from. Every call is collective. */
#ifndef STARCELL_DESIGN_REPAIR_H
#define STARCELL_DESIGN_REPAIR_H

#include "design/model.h"

/* Drains the cavities if pores must be open, and keeps the largest piece. */
int repair_pieces(const struct model *model, struct field *cell);
/* Thresholds `filtered`, closes and opens the solid with the feature's balls, and then does that. Overwrites `spare`.
 */
int repair_cell(const struct model *model, struct field *cell, const struct field *filtered, struct field *spare);

#endif
