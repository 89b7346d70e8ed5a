/* The strength of a cell on one grid. Every call is collective. */
#ifndef STARCELL_DESIGN_STRENGTH_GRID_H
#define STARCELL_DESIGN_STRENGTH_GRID_H

#include "design/strength.h"

enum buckling_work { BUCKLING_NONE, BUCKLING_SEARCH, BUCKLING_REFINE };

struct grid_analysis {
    const struct strength_request *request;
    bool smooth; /* the densities are the shares of a part */
    bool peaks;
    enum buckling_work buckling;
};

/* Evaluates the model, and overwrites the results that are asked for, as if no other grid existed. */
int analyse_grid(struct strength *strength, const struct grid_analysis *analysis, struct model *model,
                 const struct field *design);
/* For a dry run: creates what that adds to the model, and destroys it again. */
int analyse_grid_allocate(const struct grid_analysis *analysis, const struct model *model);

#endif
