/* From a level-set function to a 0/1 cell that can be printed. Every call is collective. */
#ifndef STARCELL_DESIGN_REPAIR_H
#define STARCELL_DESIGN_REPAIR_H

#include "design/model.h"

/* What a repaired cell may still lack, from the least to the gravest. */
enum flaw { FLAW_NONE, FLAW_VOLUME, FLAW_PERCOLATION };

struct repair {
    double level; /* above which the function is solid; under a volume fraction, a guess that is improved */
    double volume_fraction;
    bool percolates[3];
    enum flaw flaw;
};

/* Thresholds `function`, closes and opens the solid with the feature's balls, keeps the largest piece and, for open
 * pores, fills the cavities. Overwrites `spare`. */
int repair_cell(const struct model *model, struct field *cell, const struct field *function, struct field *spare,
                struct repair *repair);

#endif
