/* Walks through a graded block, and holds the margins of one cell at a time. */
#ifndef STARCELL_GEOMETRY_GRADED_CELL_H
#define STARCELL_GEOMETRY_GRADED_CELL_H

#include "geometry/block.h"

struct graded_cell {
    const struct block *whole;
    int at[3];          /* in the whole */
    struct block block; /* of this cell alone, with its rim */
    /* The walk is fastest along the axes on which the values do not change, so that equal cells follow each other. A
     * cell comes after its lower neighbours, which are this many steps back. */
    size_t strides[3];
    double around[27]; /* the values of the cell and its neighbours, which fix its shape */
};

/* The caller releases the cell, also after a failure. */
int graded_cell_create(struct graded_cell *cell, const struct block *whole);
void graded_cell_release(struct graded_cell *cell);
/* Goes to a step below the number of cells. Returns whether the cell has another shape than before. */
bool graded_cell_move(struct graded_cell *cell, size_t step);

#endif
