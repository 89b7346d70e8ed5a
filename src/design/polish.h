/* The last stage, on 0/1 cells. It moves the surface by up to about a voxel, in random downhill steps of a level-set
 * function, and keeps a step if the repaired cell's own misfit falls. Every call is collective. */
#ifndef STARCELL_DESIGN_POLISH_H
#define STARCELL_DESIGN_POLISH_H

#include "design/progress.h"
#include "design/repair.h"

enum { POLISH_HOST_FIELDS = 6 };

struct verdict {
    struct evaluation value;
    bool percolates[3];
    enum flaw flaw;
};

/* A graver flaw outweighs any misfit. */
bool verdict_is_better(const struct verdict *verdict, const struct verdict *other);

/* Starts from the filtered `design`, and writes the best cell that it finds. */
int polish(struct model *model, struct progress *progress, const struct field *design, int last_iteration,
           struct field *cell, struct verdict *verdict);

#endif
