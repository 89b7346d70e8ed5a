/* One stage of the search for a shape: L-BFGS on the grey objective. Collective. */
#ifndef STARCELL_DESIGN_SHAPING_H
#define STARCELL_DESIGN_SHAPING_H

#include "design/objective.h"
#include "design/progress.h"

struct shaping {
    struct grey_terms terms;
    int last_iteration;
    bool welds; /* first */
};

/* Improves `design`, and writes its physical density. progress->step receives the evaluation of that. */
int shape_design(struct model *model, struct progress *progress, struct shaping shaping, struct field *design,
                 struct field *density);

#endif
